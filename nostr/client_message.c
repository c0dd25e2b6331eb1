#include "nostr/client_message.h"

#include <stdlib.h>

void filters_finish(struct filters *filters)
{
    for (size_t i = 0; i < filters->count; i++)
        filter_finish(&filters->each[i]);
    free(filters->each);
    *filters = (struct filters){0};
}

static enum client_verb read_verb(struct json *json)
{
    static const char *const names[] = {
        [CLIENT_EVENT] = "EVENT",     [CLIENT_REQ] = "REQ",
        [CLIENT_COUNT] = "COUNT",     [CLIENT_CLOSE] = "CLOSE",
        [CLIENT_AUTH] = "AUTH",       [CLIENT_NEG_OPEN] = "NEG-OPEN",
        [CLIENT_NEG_MSG] = "NEG-MSG", [CLIENT_NEG_CLOSE] = "NEG-CLOSE",
    };
    struct json_string name;
    if (json_peek(json) == JSON_ARRAY && json_array(json) && json_string(json, &name))
        for (size_t verb = CLIENT_EVENT; verb < COUNT_OF(names); verb++)
            if (json_string_is(name, names[verb]))
                return (enum client_verb)verb;
    json_fail(json,
              "a message is an array that starts with EVENT, REQ, COUNT, CLOSE, AUTH or NEG-");
    return CLIENT_UNKNOWN;
}

static void read_name(struct client_message *message, struct json *json)
{
    struct json_string string;
    if (!json_string(json, &string))
        return;
    struct text name = json_value(string, message->name_bytes, sizeof message->name_bytes);
    if (name.bytes && name.size <= sizeof message->name_bytes)
        message->name =
            (struct text){memmove(message->name_bytes, name.bytes, name.size), name.size};
}

static void read_event(struct client_message *message, struct json *json)
{
    struct json again = *json;
    if (event_read(&message->event, json)) {
        message->event_size = (size_t)(json->at - again.at);
        if (!json_next_element(json) && json_end(json))
            return;
        json_fail(json, "the message takes one event");
    }
    /* The sender waits for an OK with this id, whatever else is wrong. */
    struct json_string key;
    for (bool more = json_object(&again, &key); more; more = json_next_member(&again, &key)) {
        if (json_string_is(key, "id")) {
            read_name(message, &again);
            return;
        }
        json_skip(&again, JSON_SKIP_DEPTH_MAX);
    }
}

static void read_subscription_id(struct client_message *message, struct json *json)
{
    read_name(message, json);
    size_t characters = 0;
    for (size_t i = 0; i < message->name.size; i++)
        characters += (message->name.bytes[i] & 0xc0) != 0x80;
    if (characters == 0 || characters > SUBSCRIPTION_ID_MAX)
        json_fail(json, "a subscription id has 1 to 64 characters");
}

static void read_filter(struct filters *filters, struct json *json)
{
    struct filter *each = realloc(filters->each, (filters->count + 1) * sizeof *each);
    if (!each) {
        json_fail(json, event_out_of_memory);
        return;
    }
    filters->each = each;
    filters->count += filter_read(&each[filters->count], json);
}

static void read_filters(struct filters *filters, struct json *json)
{
    while (json_next_element(json)) {
        if (filters->count == FILTERS_MAX)
            json_fail(json, "a request may have at most 32 filters");
        else
            read_filter(filters, json);
    }
    if (filters->count == 0)
        json_fail(json, "a request needs a filter");
}

static void read_negentropy(struct client_message *message, struct json *json)
{
    struct json_string hex;
    bool more = json_next_element(json);
    if (more && message->verb == CLIENT_NEG_OPEN) {
        read_filter(&message->filters, json);
        more = json_next_element(json);
    }
    if (more && json_string(json, &hex) && !json_next_element(json))
        message->negentropy = hex.raw;
    else
        json_fail(json, "the negentropy message must come last, in hex");
}

bool client_message_read(struct client_message *message, struct text text)
{
    struct json json = json_of(text);
    filters_finish(&message->filters);
    message->name = (struct text){0};
    message->verb = read_verb(&json);
    if (!json_next_element(&json)) {
        json_fail(&json, "the message has nothing after its first word");
    } else if (message->verb == CLIENT_EVENT || message->verb == CLIENT_AUTH) {
        read_event(message, &json);
    } else {
        read_subscription_id(message, &json);
        if (message->verb == CLIENT_REQ || message->verb == CLIENT_COUNT)
            read_filters(&message->filters, &json);
        else if (message->verb == CLIENT_NEG_OPEN || message->verb == CLIENT_NEG_MSG)
            read_negentropy(message, &json);
        else if (json_next_element(&json))
            json_fail(&json, "CLOSE takes only a subscription id");
        json_end(&json);
    }
    message->error = json.error;
    return !json.error;
}

void client_message_finish(struct client_message *message)
{
    event_finish(&message->event);
    filters_finish(&message->filters);
}
