#include "nostr/nip11.h"

#include "base/json.h"

/* These two look at the next value without passing it, so that a wrong type is no fault. */

static uint64_t peek_number(struct json json)
{
    uint64_t value;
    return json_uint(&json, &value) ? value : 0;
}

/* Relays list numbers as strings too, and some NIPs have letters in their names. */
static void peek_list(struct nip11_list *list, struct json json, bool strings_count)
{
    *list = (struct nip11_list){.present = json_peek(&json) == JSON_ARRAY};
    for (bool more = json_array(&json); more; more = json_next_element(&json)) {
        struct json element = json;
        struct json_string string;
        if (strings_count && json_peek(&element) == JSON_STRING && json_string(&element, &string))
            element = json_of(text_without(string.raw, "0"));
        uint64_t value = peek_number(element);
        if (value > 0 && value <= UINT16_MAX && !nip11_lists(list, (unsigned)value)) {
            if (list->count == NIP11_LIST_MAX)
                return;
            list->values[list->count++] = (uint16_t)value;
        }
        json_skip(&json, JSON_SKIP_DEPTH_MAX);
    }
}

static void peek_limitation(struct nip11 *nip11, struct json json)
{
    const struct {
        const char *name;
        uint64_t *value;
    } numbers[] = {
        {"created_at_lower_limit", &nip11->created_at_lower_limit},
        {"min_pow_difficulty", &nip11->min_pow_difficulty},
        {"max_limit", &nip11->max_limit},
        {"max_filters", &nip11->max_filters},
        {"max_subscriptions", &nip11->max_subscriptions},
        {"max_message_length", &nip11->max_message_length},
    };
    struct json_string key;
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) {
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            if (json_string_is(key, numbers[i].name))
                *numbers[i].value = peek_number(json);
        if (json_string_is(key, "created_at_window_kinds"))
            peek_list(&nip11->created_at_window_kinds, json, false);
        json_skip(&json, JSON_SKIP_DEPTH_MAX);
    }
}

static void peek_outages(struct nip11 *nip11, struct json json)
{
    uint64_t from, until;
    nip11->outage_count = 0;
    for (bool more = json_array(&json); more && nip11->outage_count < NIP11_OUTAGES_MAX;
         more = json_next_element(&json)) {
        struct json pair = json;
        if (json_array(&pair) && json_uint(&pair, &from) && json_next_element(&pair) &&
            json_uint(&pair, &until) && from <= until && until <= UINT32_MAX)
            nip11->outages[nip11->outage_count++] =
                (struct nip11_outage){(int64_t)from, (int64_t)until};
        json_skip(&json, JSON_SKIP_DEPTH_MAX);
    }
}

static void peek_sankid(struct nip11 *nip11, struct json json)
{
    struct json_string key;
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) {
        struct json value = json;
        if (json_string_is(key, "keeps_evidence") && !json_bool(&value, &nip11->keeps_evidence))
            nip11->keeps_evidence = false;
        else if (json_string_is(key, "clock_since"))
            nip11->clock_since = peek_number(json);
        else if (json_string_is(key, "outages_until"))
            nip11->outages_until = peek_number(json);
        else if (json_string_is(key, "outages"))
            peek_outages(nip11, json);
        json_skip(&json, JSON_SKIP_DEPTH_MAX);
    }
}

bool nip11_read(struct nip11 *nip11, struct text text)
{
    struct json json = json_of(text_without(text, BYTE_ORDER_MARK));
    struct json_string key;
    *nip11 = (struct nip11){0};
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) {
        if (json_string_is(key, "supported_nips"))
            peek_list(&nip11->supported_nips, json, true);
        else if (json_string_is(key, "limitation"))
            peek_limitation(nip11, json);
        else if (json_string_is(key, "sankid"))
            peek_sankid(nip11, json);
        json_skip(&json, JSON_SKIP_DEPTH_MAX);
    }
    if (json_end(&json))
        return true;
    *nip11 = (struct nip11){0};
    return false;
}

bool nip11_lists(const struct nip11_list *list, unsigned value)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->values[i] == value)
            return true;
    return false;
}
