#include "daemon/ingest/steps.h"
#include "storage/agenda.h"
#include "validator/admission.h"
#include "validator/library.h"

#include <stdio.h>

enum {
    /* Seconds from admitting an event to its commit, which a backup may fall between. */
    COMMIT_DELAY_MAX = 5
};

static struct relay_record record_named(struct ingest *ingest, const char *name)
{
    struct relay_record relay = {
        .trusted_since = -1, .met_at = -1, .vouched_since = -1, .scanned_at = -1};
    if (!store_relay_named(ingest->store, name, &relay))
        snprintf(relay.name, sizeof relay.name, "%s", name);
    return relay;
}

static bool trust_differs(const struct relay_record *a, const struct relay_record *b)
{
    return a->past_tolerance != b->past_tolerance || a->trusted_since != b->trusted_since ||
           a->keeps_evidence != b->keeps_evidence;
}

/* Returns whether sessions that are not settled may now be. */
static bool configure_followed(struct ingest *ingest, const struct config *config,
                               const struct relay_config *settings)
{
    const struct relay_record old = record_named(ingest, settings->public_url.name);
    struct relay_record relay = old;
    relay.followed = true;
    relay.built_in = false;
    relay.past_tolerance = settings->past_tolerance;
    relay.trusted_since = settings->trusted_since;
    relay.keeps_evidence = settings->keeps_evidence;
    relay.settle = config->settle;
    relay.grace = config->grace;
    relay.publish_notices = settings->publish_notices;
    relay.publish_results = settings->publish_results;
    if (!relay.past_tolerance || old.built_in)
        relay.vouched_since = -1;
    else if (!old.past_tolerance && old.met_at >= 0)
        relay.vouched_since = ingest_seconds(ingest);
    if (old.built_in)
        relay.met_at = relay.scanned_at = -1;
    store_save_relay(ingest->store, &relay);

    /* The last scan did not ask for a new timestamper's attestations. */
    bool new_timestampers = store_set_timestampers(ingest->store, relay.no, settings->timestampers,
                                                   settings->timestamper_count);
    if (new_timestampers) {
        relay.scanned_at = -1;
        store_save_relay(ingest->store, &relay);
    }
    if (new_timestampers || trust_differs(&old, &relay))
        store_reopen_relay(ingest->store, relay.no);

    struct outlet outlet = {relay.no, settings->publish_notices, settings->publish_results};
    buffer_add(&ingest->outlets, &outlet, sizeof outlet);
    return !old.followed || new_timestampers || trust_differs(&old, &relay) ||
           old.settle != relay.settle || old.grace != relay.grace;
}

/* The last moment at which games could have been played on a record other than this one. */
static int64_t end_of_other_records(struct ingest *ingest, const struct relay_record *relay)
{
    int64_t end = relay->no && !relay->built_in ? ingest_seconds(ingest) : 0;
    for (struct relay_record other = {0}; store_relay_after(ingest->store, other.no, &other);) {
        int64_t received = store_last_received(ingest->store, other.no);
        if (other.built_in && other.no != relay->no && received > end)
            end = received;
    }
    return end;
}

static bool configure_built_in(struct ingest *ingest, const char *name)
{
    struct relay_record relay = record_named(ingest, name);
    if (relay.built_in && relay.followed)
        return false;
    int64_t end = end_of_other_records(ingest, &relay);
    if (end > 0)
        relay.trusted_since = end + STRICT_WINDOW.ahead + STRICT_WINDOW.back + 1;
    relay.followed = relay.built_in = relay.keeps_evidence = true;
    relay.advertised_tolerance = STRICT_WINDOW.back;
    relay.past_tolerance = relay.advertised_since = relay.settle = relay.grace = 0;
    relay.met_at = ingest_seconds(ingest);
    relay.position[0] = '\0';
    store_save_relay(ingest->store, &relay);
    store_set_timestampers(ingest->store, relay.no, NULL, 0);
    return true;
}

/* A restored backup lacks the built-in relay's later moves, and nobody else has them. */
static bool mark_restoration(struct ingest *ingest)
{
    int64_t taken_at = store_counter(ingest->store, "backup_taken_at");
    struct relay_record relay = {0};
    store_add_to_counter(ingest->store, "backup_taken_at", -taken_at);
    while (taken_at && store_relay_after(ingest->store, relay.no, &relay)) {
        struct span hole = {taken_at - COMMIT_DELAY_MAX, ingest_seconds(ingest)};
        if (hole.from < relay.scanned_at)
            hole.from = relay.scanned_at;
        if (relay.built_in)
            store_add_hole(ingest->store, relay.no, hole);
    }
    return taken_at;
}

static bool is_configured(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->relay_count; i++)
        if (strcmp(config->relays[i].public_url.name, name) == 0)
            return true;
    return config->relay_count == 0 && strcmp(config->public_url.name, name) == 0;
}

void ingest_configure(struct ingest *ingest, const struct config *config, struct library *library)
{
    bool changed = mark_restoration(ingest);
    buffer_clear(&ingest->outlets);
    for (size_t i = 0; i < config->relay_count; i++)
        changed |= configure_followed(ingest, config, &config->relays[i]);
    if (config->relay_count == 0)
        changed |= configure_built_in(ingest, config->public_url.name);
    ingest_had_memory(ingest, !ingest->outlets.failed);

    for (struct relay_record relay = {0}; store_relay_after(ingest->store, relay.no, &relay);) {
        if (relay.followed && !is_configured(config, relay.name)) {
            relay.followed = false;
            store_save_relay(ingest->store, &relay);
            changed = true;
        }
    }
    if (changed)
        store_schedule_unsettled(ingest->store);
    else
        store_schedule_awaiting_rules(ingest->store);
    store_hasten_agenda(ingest->store);

    library_retain(library);
    library_release(ingest->library);
    ingest->library = library;
    ingest->outbox_size = config->outbox_size;
}
