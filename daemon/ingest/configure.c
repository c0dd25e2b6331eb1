/* Brings the stored relays, and what the ledger says of them, into line with the configuration. */
#include "base/log.h"
#include "daemon/ingest/transaction.h"
#include "storage/agenda.h"
#include "storage/ledger.h"
#include "storage/names.h"
#include "validator/admission.h"
#include "validator/library.h"

#include <stdio.h>

enum {
    /* Seconds from admitting an event to its commit, which a backup may fall between. */
    COMMIT_DELAY_MAX = 5
};

/* The relay with that number; or for 0, the one that last had the name, if any. */
static struct relay_record record_of(struct ingest *ingest, int64_t no, const char *name)
{
    struct relay_record relay = {.trusted_since = -1, .nip11_read_at = -1, .scanned_at = -1};
    if (!store_relay(ingest->store, no, &relay))
        store_relay_named(ingest->store, name, &relay);
    snprintf(relay.name, sizeof relay.name, "%s", name);
    return relay;
}

bool declare_relay(struct ingest *ingest, int64_t relay, enum ledger_source source,
                   const struct advertised *said, struct span change)
{
    int64_t since = said->names_start ? said->since : change.until;
    struct declaration clock = {FACT_CLOCK,        source,     said->tolerance, since,
                                said->names_start, change.from};
    struct declaration keeps = clock;
    keeps.fact = FACT_KEEPS;
    keeps.value = said->keeps_evidence;
    bool changed = store_declare(ingest->store, relay, clock);
    return store_declare(ingest->store, relay, keeps) || changed;
}

static void declare_own(struct ingest *ingest, int64_t relay, bool ours)
{
    int64_t now = ingest_seconds(ingest);
    struct advertised own = {.tolerance = ours ? STRICT_WINDOW.back : 0, .keeps_evidence = ours};
    declare_relay(ingest, relay, SOURCE_OWN_RELAY, &own, (struct span){now, now});
}

bool declare_vouched(struct ingest *ingest, const struct relay_record *relay, int64_t now)
{
    struct advertised vouched = {.tolerance = relay->past_tolerance,
                                 .keeps_evidence = relay->keeps_evidence};
    return declare_relay(ingest, relay->no, SOURCE_OPERATOR, &vouched, (struct span){now, now});
}

/* These return whether sessions that are not settled may now be. */
static bool configure_other(struct ingest *ingest, const struct config *config,
                            const struct relay_config *settings)
{
    struct relay_names names = {&settings->public_url, settings->aliases, settings->alias_count};
    const struct relay_record old = record_of(
        ingest, store_relay_with_any_name(ingest->store, names, false), names.first->name);
    struct relay_record relay = old;
    relay.followed = !settings->publish_only;
    relay.built_in = false;
    relay.past_tolerance = settings->past_tolerance;
    relay.trusted_since = settings->trusted_since;
    relay.keeps_evidence = settings->keeps_evidence;
    relay.settle = config->settle;
    relay.grace = config->grace;
    if (old.built_in) {
        relay.nip11_read_at = relay.scanned_at = -1;
        declare_own(ingest, relay.no, false);
    }
    store_save_relay(ingest->store, &relay);

    /* The last scan did not ask for a new timestamper's attestations. */
    bool changed = store_set_timestampers(ingest->store, relay.no, settings->timestampers,
                                          settings->timestamper_count);
    if (changed) {
        relay.scanned_at = -1;
        store_save_relay(ingest->store, &relay);
    }
    changed |= store_name_relay(ingest->store, relay.no, names, !old.no, ingest_seconds(ingest));
    /* Until we have read the relay's clock, we can't say from when the operator's word counts. */
    if (relay.nip11_read_at >= 0)
        changed |= declare_vouched(ingest, &relay, ingest_seconds(ingest));

    struct outlet outlet = {relay.no, relay.followed, settings->publish_notices,
                            settings->publish_results};
    buffer_add(&ingest->outlets, &outlet, sizeof outlet);
    return changed || old.followed != relay.followed || old.trusted_since != relay.trusted_since ||
           old.settle != relay.settle || old.grace != relay.grace;
}

static bool has_had_a_club(struct ingest *ingest)
{
    struct relay_record relay = {0};
    while (store_relay_after(ingest->store, relay.no, &relay))
        if (relay.built_in)
            return true;
    return false;
}

/* It is the same relay, whatever it is called now. */
static int64_t running_club(struct ingest *ingest)
{
    struct relay_record relay = {0};
    while (store_relay_after(ingest->store, relay.no, &relay))
        if (relay.built_in && relay.followed)
            return relay.no;
    return 0;
}

static bool configure_built_in(struct ingest *ingest, const struct config *config)
{
    struct relay_names names = {&config->public_url, config->aliases, config->alias_count};
    const struct relay_record old = record_of(ingest, running_club(ingest), names.first->name);
    struct relay_record relay = old;
    int64_t now = ingest_seconds(ingest);
    bool begins = !(old.built_in && old.followed);
    bool first = !old.no && !has_had_a_club(ingest);
    relay.followed = relay.built_in = true;
    relay.past_tolerance = relay.settle = relay.keeps_evidence = 0;
    relay.grace = config->grace;
    relay.nip11_read_at = now;
    /* All that a new relay holds of the past is what its operator imports and vouches for. */
    if (!old.built_in)
        relay.trusted_since = first ? 0 : -1;
    store_save_relay(ingest->store, &relay);
    if (begins) {
        declare_relay(ingest, relay.no, SOURCE_NIP11, &(struct advertised){0},
                      (struct span){old.nip11_read_at, now});
        declare_vouched(ingest, &relay, now);
        declare_own(ingest, relay.no, true);
    }
    /* Games that had begun were played under another name, or on another relay. */
    if (begins && !first)
        store_add_loss(ingest->store, relay.no, (struct span){now, now});
    bool renamed = store_name_relay(ingest->store, relay.no, names, !old.no, now);
    return store_set_timestampers(ingest->store, relay.no, config->club_timestampers,
                                  config->club_timestamper_count) ||
           begins || renamed || old.grace != relay.grace;
}

/* A backup or an old copy lacks the built-in relay's later moves, and nobody else has them. */
static bool note_rollback(struct ingest *ingest)
{
    struct store *store = ingest->store;
    int64_t taken_at = store_counter(store, "backup_taken_at");
    int64_t missing = later(0, ingest->alive.last_event - store_last_event(store));
    if (!taken_at && !missing)
        return false;
    store_set_counter(store, "backup_taken_at", 0);
    /* Clients may have seen the lost numbers, so they are not given again. */
    store_skip_events(store, missing);
    for (struct relay_record relay = {0}; store_relay_after(store, relay.no, &relay);) {
        if (!relay.built_in)
            continue;
        int64_t from = later(relay.scanned_at, taken_at ? taken_at - COMMIT_DELAY_MAX : 0);
        store_add_loss(store, relay.no, (struct span){from, ingest_seconds(ingest)});
        if (relay.followed)
            log_line(LOG_WARNING, "the database is an earlier copy, which may lack moves: games "
                                  "that had begun in it and had no verdict yet are unwatched");
    }
    return true;
}

static bool is_configured(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->relay_count; i++)
        if (strcmp(config->relays[i].public_url.name, name) == 0)
            return true;
    return config->club && strcmp(config->public_url.name, name) == 0;
}

void ingest_configure(struct ingest *ingest, const struct config *config, struct library *library)
{
    bool changed = note_rollback(ingest);
    buffer_clear(&ingest->outlets);
    /* First, so that it lets go of any name that passes to another relay. */
    if (config->club)
        changed |= configure_built_in(ingest, config);
    for (size_t i = 0; i < config->relay_count; i++)
        changed |= configure_other(ingest, config, &config->relays[i]);
    ingest_had_memory(ingest, !ingest->outlets.failed);

    for (struct relay_record relay = {0}; store_relay_after(ingest->store, relay.no, &relay);) {
        if (relay.followed && !is_configured(config, relay.name)) {
            relay.followed = false;
            store_save_relay(ingest->store, &relay);
            declare_own(ingest, relay.no, false);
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
    draft_announcements(ingest, config);
}
