#include "daemon/admin/status.h"

#include "daemon/admin/verbs.h"
#include "daemon/feed/feed.h"
#include "daemon/follow/followers.h"
#include "modules/rules.h"
#include "nostr/nip19.h"
#include "storage/listings.h"
#include "storage/outbox.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WRITER_SLOW_MS = 30000
};

static void add_number(cJSON *object, const char *name, int64_t value)
{
    cJSON_AddNumberToObject(object, name, (double)value);
}

static bool has_state(const cJSON *relay, const char *state)
{
    const char *actual = cJSON_GetStringValue(cJSON_GetObjectItem(relay, "state"));
    return actual && strcmp(actual, state) == 0;
}

bool relay_is_live(const struct daemon *daemon, size_t index)
{
    cJSON *relay = cJSON_CreateObject();
    if (relay && daemon->followers)
        followers_describe(daemon->followers, index, relay);
    bool live = has_state(relay, "live");
    cJSON_Delete(relay);
    return live;
}

static const char *why_clock(const struct relay_record *record)
{
    if (record->built_in)
        return "it is the built-in relay";
    if (record->past_tolerance > 0)
        return "the operator vouches for it with past_tolerance";
    if (record->advertised_tolerance > 0)
        return "its NIP-11 gives a strict created_at_lower_limit";
    return record->met_at < 0 ? "its NIP-11 has not been read yet"
                              : "its NIP-11 gives no strict time window for Sanki's kinds, and "
                                "past_tolerance is not set";
}

static void add_record(cJSON *relay, struct store *store, const char *name)
{
    struct relay_record record = {.met_at = -1, .trusted_since = -1, .vouched_since = -1};
    struct witness witness;
    store_relay_named(store, name, &record);
    relay_as_witness(&record, INT64_MAX, &witness);
    bool clock = witness.tolerance > 0;
    cJSON_AddStringToObject(relay, "public_url", name);
    cJSON_AddBoolToObject(relay, "clock", clock);
    cJSON_AddStringToObject(relay, "clock_reason", why_clock(&record));
    add_number(relay, "tolerance", witness.tolerance);
    if (clock && witness.clock_since < INT64_MAX)
        add_number(relay, "clock_since", witness.clock_since);
    else
        cJSON_AddNullToObject(relay, "clock_since");
    cJSON_AddBoolToObject(relay, "keeps_evidence", witness.keeps_evidence);
    add_number(relay, "outbox", store_outbox_size(store, record.no));
}

static cJSON *add_relay(cJSON *relays, const char *label, const char *url)
{
    cJSON *relay = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(relays, relay)) {
        cJSON_Delete(relay);
        return NULL;
    }
    cJSON_AddStringToObject(relay, "name", label);
    cJSON_AddStringToObject(relay, "url", url);
    return relay;
}

static void add_relays(cJSON *status, struct daemon *daemon, int64_t now)
{
    const struct config *config = daemon->config;
    cJSON *relays = cJSON_AddArrayToObject(status, "relays");
    if (daemon->club) {
        cJSON *relay = add_relay(relays, "built-in", config->public_url.name);
        cJSON_AddStringToObject(relay, "state", "live");
        cJSON_AddNullToObject(relay, "last_error");
        add_number(relay, "clock_lag", 0);
        add_number(relay, "complete_to", now);
        add_number(relay, "reconnections", 0);
        add_record(relay, daemon->store, config->public_url.name);
    }
    for (size_t i = 0; i < config->relay_count; i++) {
        cJSON *relay = add_relay(relays, config->relays[i].label, config->relays[i].url.name);
        if (relay)
            followers_describe(daemon->followers, i, relay);
        add_record(relay, daemon->store, config->relays[i].public_url.name);
    }
}

/* How far the slowest relay's complete record is behind; null while one has none. */
static void add_lag(cJSON *status, int64_t now)
{
    double lag = 0;
    bool known = true;
    const cJSON *relay;
    cJSON_ArrayForEach(relay, cJSON_GetObjectItem(status, "relays"))
    {
        double complete_to = cJSON_GetNumberValue(cJSON_GetObjectItem(relay, "complete_to"));
        known &= complete_to > 0;
        if ((double)now - complete_to > lag)
            lag = (double)now - complete_to;
    }
    if (known)
        cJSON_AddNumberToObject(status, "lag", lag);
    else
        cJSON_AddNullToObject(status, "lag");
}

static void add_counts(cJSON *status, const struct totals *totals,
                       const struct pipeline_status *pipeline)
{
    add_number(status, "events", totals->events);
    add_number(status, "sessions", totals->sessions);
    cJSON *judgements = cJSON_AddObjectToObject(status, "judgements");
    for (int state = 0; state < STATE_COUNT; state++)
        add_number(judgements, state_name(state), totals->judgements[state]);
    add_number(status, "published", totals->published);

    add_number(status, "stored", (int64_t)pipeline->outcomes[OUTCOME_STORED]);
    add_number(status, "duplicates", (int64_t)pipeline->outcomes[OUTCOME_DUPLICATE]);
    cJSON *refused = cJSON_AddObjectToObject(status, "refused");
    for (int outcome = OUTCOME_MALFORMED; outcome < OUTCOME_COUNT; outcome++)
        add_number(refused, outcome_name(outcome), (int64_t)pipeline->outcomes[outcome]);
    add_number(status, "signature_checks", (int64_t)pipeline->signature_checks);
    add_number(status, "commits", (int64_t)pipeline->commits);

    cJSON *queues = cJSON_AddObjectToObject(status, "queues");
    add_number(queues, "pipeline", (int64_t)pipeline->in_flight);
    add_number(queues, "agenda", totals->agenda);
    add_number(queues, "inquiries", totals->inquiries);
    add_number(status, "outbox", totals->outbox);
    add_number(status, "outbox_dropped", totals->outbox_dropped);

    cJSON *retention = cJSON_AddObjectToObject(status, "retention");
    add_number(retention, "strays", totals->strays);
    add_number(retention, "stray_bytes", totals->stray_bytes);
    add_number(retention, "strays_removed", totals->strays_removed);
    add_number(retention, "sessions_pruned", totals->sessions_pruned);
    add_number(status, "database_bytes", totals->database_bytes);

    struct module_counts counts = rules_module_counts();
    cJSON *modules = cJSON_AddObjectToObject(status, "modules");
    add_number(modules, "failures", (int64_t)counts.failures);
    add_number(modules, "disagreements", (int64_t)counts.disagreements);
}

static void add_identity(cJSON *status, struct daemon *daemon, struct moment now)
{
    const struct id *pubkey = signer_pubkey(daemon->signer);
    const char *host = daemon->config->listen_host;
    char address[80];
    snprintf(address, sizeof address, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host,
             feed_port(daemon->feed));
    cJSON_AddStringToObject(status, "version", SANKID_VERSION);
    add_number(status, "uptime", (now.monotonic_ms - daemon->started.monotonic_ms) / 1000);
    cJSON_AddStringToObject(status, "pubkey", id_hex(pubkey).text);
    cJSON_AddStringToObject(status, "npub", nip19_npub(pubkey).text);
    cJSON *feed = cJSON_AddObjectToObject(status, "feed");
    cJSON_AddStringToObject(feed, "address", address);
    add_number(feed, "port", feed_port(daemon->feed));
    cJSON_AddStringToObject(feed, "url", daemon->config->public_url.name);
    if (feed)
        feed_describe(daemon->feed, feed);
}

static void add_problem(cJSON *problems, const char *summary, const char *detail)
{
    char problem[RELAY_URL_MAX + 100];
    snprintf(problem, sizeof problem, "%s%s", summary, detail);
    cJSON *string = cJSON_CreateString(problem);
    if (!cJSON_AddItemToArray(problems, string))
        cJSON_Delete(string);
}

static void add_health(cJSON *status, const struct admin *admin,
                       const struct pipeline_status *pipeline, bool readable)
{
    cJSON *problems = cJSON_AddArrayToObject(status, "problems");
    if (!readable)
        add_problem(problems, "the database cannot be read: ", store_error(admin->daemon->store));
    if (pipeline->failure[0])
        add_problem(problems, "the database cannot be written: ", pipeline->failure);
    else if (pipeline->busy_ms > WRITER_SLOW_MS)
        add_problem(problems, "a write to the database is taking too long", "");
    if (admin->daemon->retention.state.short_of_space)
        add_problem(problems, "free disk space is under min_free, so new sessions are refused", "");
    const cJSON *relay;
    cJSON_ArrayForEach(relay, cJSON_GetObjectItem(status, "relays"))
    {
        /* Anyone can read the health, and a private URL may hold a token. */
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(relay, "public_url"));
        if (name && !has_state(relay, "live") && !has_state(relay, "catching_up"))
            add_problem(problems, "not connected to ", name);
    }
    cJSON_AddBoolToObject(status, "healthy", problems && !problems->child);
}

cJSON *status_gather(struct admin *admin)
{
    struct daemon *daemon = admin->daemon;
    struct moment now = clock_now();
    struct pipeline_status pipeline = pipeline_status(daemon->pipeline);
    cJSON *status = cJSON_CreateObject();
    if (!status)
        return NULL;
    add_identity(status, daemon, now);
    store_begin_reading(daemon->store);
    struct totals totals = store_totals(daemon->store);
    add_relays(status, daemon, now.wall_ms / 1000);
    bool readable = store_commit(daemon->store);
    add_counts(status, &totals, &pipeline);
    add_number(status, "free_bytes", admin->daemon->retention.state.free_bytes);
    add_lag(status, now.wall_ms / 1000);
    add_health(status, admin, &pipeline, readable);
    return status;
}

/* Appends the members of the status that are named, or with no names all, without braces. */
static bool write_status(struct admin *admin, const char *const *names, struct buffer *out)
{
    cJSON *status = status_gather(admin);
    bool healthy = cJSON_IsTrue(cJSON_GetObjectItem(status, "healthy"));
    cJSON *chosen = names ? cJSON_CreateObject() : NULL;
    for (; names && *names; names++)
        cJSON_AddItemReferenceToObject(chosen, *names, cJSON_GetObjectItem(status, *names));
    char *printed = status ? cJSON_PrintUnformatted(names ? chosen : status) : NULL;
    if (printed)
        buffer_add(out, printed + 1, strlen(printed) - 2);
    out->failed |= !printed;
    free(printed);
    cJSON_Delete(chosen);
    cJSON_Delete(status);
    return healthy;
}

void admin_status(struct call *call)
{
    write_status(call->admin, NULL, &call->answer);
    call_end(call);
}

void admin_relays(struct call *call)
{
    write_status(call->admin, (const char *const[]){"relays", NULL}, &call->answer);
    call_end(call);
}

bool admin_write_health(struct admin *admin, struct buffer *out)
{
    buffer_add_char(out, '{');
    bool healthy = write_status(admin, (const char *const[]){"healthy", "problems", NULL}, out);
    buffer_add_char(out, '}');
    return healthy;
}
