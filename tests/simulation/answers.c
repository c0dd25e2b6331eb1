#include "tests/simulation/answers.h"

#include "storage/receipt_file.h"
#include "tests/simulation/faults.h"
#include "tests/simulation/node.h"
#include "tests/simulation/plugin.h"
#include "tests/simulation/relay.h"

enum {
    PAGE_MAX = 500,
    VALUES_MAX = 20 /* real relays allow 100, and real games are longer */
};

bool client_suffers(const struct client *client, int fault, int64_t odds)
{
    return !client->elsewhere && fault_now(fault, RELAY) && between(1, odds) == 1;
}

static bool has(const struct client *client, enum fault_type fault)
{
    return !client->elsewhere && fault_now(fault, RELAY);
}

static void say(struct client *client, const char *verb, const char *name, struct text rest)
{
    static struct buffer text;
    buffer_clear(&text);
    buffer_printf(&text, "[\"%s\",\"%s\"%s", verb, name, rest.size ? "," : "");
    buffer_add(&text, rest.bytes, rest.size);
    buffer_add_char(&text, ']');
    client->hear(client, buffer_text(&text));
}

static void notify(struct client *client, const char *notice)
{
    say(client, "NOTICE", notice, text_of(""));
}

static bool may_show(const struct client *client, const struct post *post)
{
    return client->elsewhere ||
           (!post->vanished_ms && !(post->kind == PLY && has(client, HIDES_PLIES)));
}

static void push(struct client *client, const char *name, const struct post *post)
{
    struct text json = buffer_text(&post->json);
    if (client_suffers(client, ERRATIC, 30)) {
        char *digit = post->json.bytes + json.size - 3;
        char genuine = *digit;
        *digit = genuine == '0' ? '1' : '0';
        say(client, "EVENT", name, json);
        *digit = genuine;
    }
    /* One push that is skipped, of an event that is then deleted, is a lie that leaves no trace. */
    if (world.deployment != DELETING && client_suffers(client, ERRATIC, 15))
        return;
    say(client, "EVENT", name, json);
    if (client_suffers(client, ERRATIC, 10))
        say(client, "EVENT", name, json);
}

void client_push(struct client *client, const struct post *post)
{
    if (!may_show(client, post) || (!client->elsewhere && fault_now(UNPUSHED, client->node)))
        return;
    for (size_t i = 0; i < SUBSCRIPTIONS_MAX; i++) {
        const struct subscription *subscription = &client->subscriptions[i];
        bool wanted = false;
        for (size_t j = 0; j < subscription->filter_count; j++)
            wanted |= filter_matches(&subscription->filters[j], &post->event);
        if (wanted)
            push(client, subscription->name, post);
    }
}

static void unsubscribe(struct subscription *subscription)
{
    while (subscription->filter_count > 0)
        filter_finish(&subscription->filters[--subscription->filter_count]);
    subscription->name[0] = '\0';
}

static struct subscription *subscription_named(struct client *client, const char *name)
{
    for (size_t i = 0; i < (has(client, MESSAGE_RATE) ? 10 : SUBSCRIPTIONS_MAX); i++)
        if (strcmp(client->subscriptions[i].name, name) == 0)
            return &client->subscriptions[i];
    return NULL;
}

static int newest_first(const void *one, const void *other)
{
    const struct post *a = *(const struct post *const *)one;
    const struct post *b = *(const struct post *const *)other;
    if (a->stamp != b->stamp)
        return a->stamp > b->stamp ? -1 : 1;
    return id_compare(&a->event.id, &b->event.id);
}

/* Sends `percent` of the filter's answer. Returns whether it said less than it could. */
static bool answer_filter(struct client *client, const char *name, struct filter filter,
                          int64_t percent)
{
    static const struct post *matches[COUNT_OF(((struct stock *)0)->posts)];
    const struct stock *stock = relay_stock(client->elsewhere);
    const struct fault *small = client->elsewhere ? NULL : fault_now(SMALL_PAGES, RELAY);
    int64_t count = 0;
    filter.until -= filter.until > 0 && has(client, EXCLUSIVE_UNTIL);
    for (size_t i = 0; i < stock->count; i++)
        if (may_show(client, stock->posts[i]) && filter_matches(&filter, &stock->posts[i]->event))
            matches[count++] = stock->posts[i];
    qsort(matches, (size_t)count, sizeof *matches, newest_first);
    int64_t sent = earlier_of(count, small ? small->amount : PAGE_MAX);
    sent = filter.limit < (uint64_t)sent ? (int64_t)filter.limit : sent;
    if (sent > 1 && client_suffers(client, SHORT_PAGES, 3))
        sent = between(1, sent);
    for (int64_t i = 0; i < sent * percent / 100; i++)
        say(client, "EVENT", name, buffer_text(&matches[i]->json));
    return sent < count;
}

static bool allows(struct allowance *allowance, int64_t a_minute, int64_t burst)
{
    int64_t cost_ms = 60000 / a_minute;
    int64_t paid_ms = later_of(allowance->paid_ms, now_ms()) + cost_ms;
    if (paid_ms > now_ms() + burst * cost_ms)
        return false;
    allowance->paid_ms = paid_ms;
    return true;
}

/* Returns whether it has given its whole answer, which is a refusal, open or not. */
static bool refuses(struct client *client, const char *name, const struct filter *filter)
{
    bool is_broad = !filter->ids.given && !filter->authors.given && filter->tag_count == 0;
    size_t values = 0;
    for (size_t i = 0; i < filter->tag_count; i++)
        values += filter->tags[i].count;
    if (has(client, THREE_KINDS) && filter->kinds.count > 3) {
        say(client, "CLOSED", name,
            text_of("\"ERROR: bad req: filter validation failed: too many kinds in filter\""));
    } else if (has(client, FILTER_RATE) && !allows(&client->filters, 20, 100)) {
        say(client, "CLOSED", name, text_of("\"rate-limited: there is a bug in the client\""));
    } else if (has(client, FEW_VALUES) && values > VALUES_MAX) {
        notify(client, "too many tag values");
        say(client, "EOSE", name, text_of(""));
    } else if ((has(client, IGNORES_BROAD_FILTERS) && is_broad) ||
               client->member_from_ms > now_ms()) {
        say(client, "EOSE", name, text_of(""));
    } else {
        return false;
    }
    return true;
}

static void answer_filters(struct client *client, struct subscription *subscription)
{
    const char *name = subscription->name;
    bool cut = client_suffers(client, ERRATIC, 15);
    bool fails = client_suffers(client, FAILED_READS, 4);
    bool more = false;
    /*
     * A read that fails spoils one filter, or all from there on, and may break off midway. One that
     * answers in part just after another failure is a lie that no control can show.
     */
    bool in_part = now_ms() > client->failed_ms + 3000;
    int64_t spoilt = in_part ? between(0, (int64_t)subscription->filter_count - 1) : 0;
    int64_t spoilt_to = in_part && chance(40) ? spoilt : FILTERS_MAX;
    if (cut || fails)
        client->failed_ms = now_ms();
    for (int64_t i = 0; i < (int64_t)subscription->filter_count; i++) {
        int64_t percent = 100;
        if ((cut || fails) && i >= spoilt && i <= spoilt_to)
            percent = in_part && i == spoilt && chance(60) ? between(0, 99) : 0;
        more |= answer_filter(client, name, subscription->filters[i], percent);
    }
    if (!cut)
        say(client, "EOSE", name, text_of(more && has(client, SHORT_PAGES) ? "[\"more\"]" : ""));
    else if (chance(50))
        say(client, "CLOSED", name, text_of("\"error: try later\""));
    else if (chance(50))
        notify(client, "ERROR: try later");
    if (cut)
        unsubscribe(subscription);
}

static void answer_request(struct client *client, const char *name, struct json *json)
{
    struct subscription *subscription = subscription_named(client, name);
    subscription = subscription ? subscription : subscription_named(client, "");
    if (!subscription) {
        notify(client, "Subscription rejected: too many subscriptions: at most 10 are allowed");
        return;
    }
    unsubscribe(subscription);
    snprintf(subscription->name, sizeof subscription->name, "%s", name);
    while (json_next_element(json)) {
        REQUIRE(subscription->filter_count < FILTERS_MAX);
        struct filter *filter = &subscription->filters[subscription->filter_count++];
        REQUIRE(filter_read(filter, json));
        if (refuses(client, name, filter)) {
            unsubscribe(subscription);
            return;
        }
    }
    answer_filters(client, subscription);
}

static void answer_probe(void *subject)
{
    struct client *client = subject;
    char answer[100] = "true,\"\"";
    if (client->is_probing && plugin_writer_free_ms() > now_ms() + 100) {
        run_at(plugin_writer_free_ms(), answer_probe, client);
    } else if (client->is_probing) {
        if (plugin_runs())
            snprintf(answer, sizeof answer, "false,\"" PROBE_ANSWER "%08x\"", plugin_process());
        say(client, "OK", id_hex(&client->probe).text, text_of(answer));
        client->is_probing = false;
    }
}

static void answer_write(struct client *client, struct json *json, bool is_auth)
{
    struct event event = {0};
    REQUIRE(event_read(&event, json));
    if (is_auth)
        client->member_from_ms = earlier_of(client->member_from_ms, now_ms() + between(50, 400));
    if (event.kind == KIND_PROBE && !client->elsewhere) {
        client->probe = event.id;
        client->is_probing = true;
        run_at(plugin_writer_free_ms(), answer_probe, client);
    } else if (!client_suffers(client, ERRATIC, 10))
        say(client, "OK", id_hex(&event.id).text,
            text_of(!is_auth && client_suffers(client, ERRATIC, 5)
                        ? "false,\"rate-limited: slow down\""
                        : "true,\"\""));
    event_finish(&event);
}

void client_answer(struct client *client, struct text message)
{
    struct json json = json_of(message);
    struct json_string verb;
    struct json_string spelled;
    char name[65];
    REQUIRE(json_array(&json) && json_string(&json, &verb) && json_next_element(&json));
    if (has(client, MESSAGE_RATE) && !allows(&client->messages, 240, 40)) {
        notify(client, "rate-limited: too many messages");
        return;
    }
    if (json_string_is(verb, "EVENT") || json_string_is(verb, "AUTH")) {
        answer_write(client, &json, json_string_is(verb, "AUTH"));
        return;
    }
    REQUIRE(json_string(&json, &spelled) && spelled.raw.size < sizeof name);
    name[json_unescape(name, spelled)] = '\0';
    if (json_string_is(verb, "REQ"))
        answer_request(client, name, &json);
    else if (!json_string_is(verb, "CLOSE"))
        notify(client, "ERROR: bad msg: unknown cmd");
    else if (subscription_named(client, name))
        unsubscribe(subscription_named(client, name));
}

void client_greet(struct client *client)
{
    client->member_from_ms = has(client, SLOW_AUTH) ? INT64_MAX : 0;
    if (client->member_from_ms)
        say(client, "AUTH", "challenge", text_of(""));
}

void client_forget(struct client *client)
{
    client->is_probing = false;
    for (size_t i = 0; i < SUBSCRIPTIONS_MAX; i++)
        unsubscribe(&client->subscriptions[i]);
}

int client_describe(const struct client *client, struct buffer *document)
{
    /* What a relay lists says nothing of whether it deletes. */
    static const char *const nips[] = {"1,9,11,40", "", "1,11,70"};
    static const int failures[] = {404, 404, 502, 0};
    if (!client->elsewhere && fault_now(NIP11_BLIP, client->node))
        return failures[between(0, COUNT_OF(failures) - 1)];
    buffer_printf(document, "{\"supported_nips\":[%s]", nips[world.seed % COUNT_OF(nips)]);
    if (!client->elsewhere && (!world.attested || world.deployment == BUILT_IN) && !world.vouched &&
        world.deployment != GUARDED)
        buffer_printf(
            document,
            ",\"limitation\":{\"created_at_lower_limit\":%d,\"created_at_upper_limit\":%d}",
            WINDOW_BACK, WINDOW_AHEAD);
    if (!client->elsewhere && world.deployment == BUILT_IN)
        club_describe(document);
    buffer_add_char(document, '}');
    return 200;
}
