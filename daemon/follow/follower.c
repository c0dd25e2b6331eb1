/* Makes a follower of its parts, gives each its turn, and takes each message to the one that waits.
 */
#include "daemon/follow/follower.h"

#include "base/log.h"
#include "daemon/follow/auth.h"
#include "daemon/follow/backfill.h"
#include "daemon/follow/bounds.h"
#include "daemon/follow/inquirer.h"
#include "daemon/follow/outbox.h"
#include "daemon/follow/probe.h"
#include "daemon/follow/relay_info.h"
#include "storage/ledger.h"
#include "storage/relays.h"

#include <stdlib.h>

struct follower {
    struct follower_hooks hooks;
    struct relay_url url, public_url;
    struct buffer timestampers; /* a pool with one slice */
    bool publish_only, keeps_evidence;
    int64_t first_connected_ms;
    int64_t report_ms; /* when a pong next has the watch reported */
    bool ever_connected;
    struct event event; /* the one just read */

    /* Each part uses only parts above it. */
    struct timers timers;
    struct complaints complaints;
    struct relay_limits limits;
    struct submitter submitter;
    struct upstream *upstream;
    struct relay_info *info;
    struct auth *auth;
    struct live *live;
    struct queries *queries;
    struct backfill *backfill;
    struct probe *probe;
    struct inquirer *inquirer;
    struct outbox *outbox;
};

static bool pool_timestampers(struct buffer *pool, const struct relay_config *config)
{
    buffer_add(pool, config->timestampers, config->timestamper_count * sizeof(struct id));
    slice_close(pool, 0);
    return !pool->failed;
}

static bool create_parts(struct follower *follower, struct store *store,
                         const struct signer *signer)
{
    struct relay_record record;
    struct relay_cursor cursor;
    struct relay_past past = {.read = follower->publish_only};
    store_begin_reading(store);
    bool known = store_relay_named(store, follower->public_url.name, &record);
    bool resumed = known && store_cursor(store, record.no, &cursor);
    if (known && !follower->publish_only) {
        struct declared declared = store_standing(store, record.no).declared;
        past = (struct relay_past){record.nip11_read_at >= 0, declared.advertised,
                                   declared.is_sankid, record.nip11_read_at};
    }
    if (!store_commit(store) || !known)
        return false;

    struct timers *timers = &follower->timers;
    struct complaints *complaints = &follower->complaints;
    struct relay_limits *limits = &follower->limits;
    struct submitter *submitter = &follower->submitter;
    *complaints = (struct complaints){.timers = timers, .url = follower->url.name};
    *limits = (struct relay_limits){.timers = timers};
    *submitter = (struct submitter){&follower->hooks, timers, .relay = record.no};
    limits_advertise(limits, &(struct nip11){0});

    struct upstream *upstream = follower->upstream =
        upstream_create(&follower->hooks, timers, complaints);
    follower->info = relay_info_create(&follower->hooks, timers, complaints, limits,
                                       follower->publish_only ? NULL : submitter, past);
    follower->auth =
        auth_create(upstream, timers, complaints, signer, &follower->url, &follower->public_url);
    struct live *live = follower->live =
        live_create(upstream, timers, complaints, limits, submitter, &follower->timestampers);
    struct queries *queries = follower->queries =
        queries_create(upstream, timers, complaints, limits, submitter, live);
    follower->backfill = backfill_create(timers, complaints, submitter, live, queries,
                                         &follower->timestampers, resumed ? &cursor : NULL);
    follower->probe = probe_create(upstream, timers, complaints, submitter, store, signer);
    follower->inquirer = inquirer_create(timers, complaints, limits, submitter, live, queries,
                                         follower->probe, follower->info, store);
    follower->outbox =
        outbox_create(upstream, timers, complaints, limits, submitter, queries, store, signer);
    return upstream && follower->info && follower->auth && live && queries && follower->backfill &&
           follower->probe && follower->inquirer && follower->outbox;
}

struct follower *follower_create(const struct relay_config *config, struct store *store,
                                 const struct signer *signer, const struct follower_hooks *hooks,
                                 uint64_t seed)
{
    struct follower *follower = malloc(sizeof *follower);
    if (!follower)
        return NULL;
    *follower = (struct follower){
        .hooks = *hooks,
        .url = config->url,
        .public_url = config->public_url,
        .publish_only = config->publish_only,
        .keeps_evidence = config->keeps_evidence,
        .timers = {.dice = {seed}, .wake = hooks->wake, .context = hooks->context},
    };
    if (pool_timestampers(&follower->timestampers, config) && create_parts(follower, store, signer))
        return follower;
    follower_destroy(follower);
    return NULL;
}

void follower_destroy(struct follower *follower)
{
    if (!follower)
        return;
    /* So that nothing calls a hook. */
    timers_begin_tick(&follower->timers);
    if (follower->upstream)
        upstream_stop(follower->upstream);
    outbox_destroy(follower->outbox);
    inquirer_destroy(follower->inquirer);
    probe_destroy(follower->probe);
    backfill_destroy(follower->backfill);
    queries_destroy(follower->queries);
    live_destroy(follower->live);
    auth_destroy(follower->auth);
    relay_info_destroy(follower->info);
    upstream_destroy(follower->upstream);
    buffer_finish(&follower->timestampers);
    event_finish(&follower->event);
    free(follower);
}

static bool is_up(const struct follower *follower)
{
    return upstream_state(follower->upstream) == UPSTREAM_UP;
}

static void set_time(struct follower *follower, struct moment now)
{
    if (timers_set(&follower->timers, now))
        upstream_fall_behind(follower->upstream);
    if (relay_clock_stepped(&follower->timers.clock, now)) {
        log_line(LOG_WARNING, "%s: the system clock stepped, so its clock is read again",
                 follower->url.name);
        relay_info_refresh(follower->info);
    }
}

static void close_parts(struct follower *follower, bool lost)
{
    live_close(follower->live);
    backfill_close(follower->backfill);
    inquirer_close(follower->inquirer, lost);
    probe_close(follower->probe);
    outbox_close(follower->outbox);
    auth_reset(follower->auth);
    relay_info_reset(follower->info);
}

static void go_down(struct follower *follower, const char *why)
{
    upstream_lose(follower->upstream, why);
    close_parts(follower, true);
}

void follower_disconnected(struct follower *follower, const char *why, struct moment now)
{
    set_time(follower, now);
    if (is_up(follower) || upstream_state(follower->upstream) == UPSTREAM_OPENING)
        go_down(follower, why);
}

void follower_connected(struct follower *follower, struct moment now)
{
    set_time(follower, now);
    if (upstream_state(follower->upstream) != UPSTREAM_OPENING)
        return;
    upstream_establish(follower->upstream);
    if (!follower->ever_connected)
        follower->first_connected_ms = now.monotonic_ms;
    follower->ever_connected = true;
    follower_wake(follower);
}

void follower_described(struct follower *follower, const struct description *description,
                        struct moment now)
{
    set_time(follower, now);
    relay_info_take(follower->info, description);
}

/* Before anything that the relay says afterwards can close a record. */
static void report_stall(struct follower *follower)
{
    struct request request = {REQUEST_OUTAGE, .outage = {follower->submitter.relay,
                                                         upstream_take_stall(follower->upstream)}};
    if (request.outage.span.from != NEVER)
        submit_request(&follower->submitter, &request, text_of(""), true);
}

void follower_pong(struct follower *follower, struct moment now)
{
    set_time(follower, now);
    live_confirm(follower->live, upstream_take_pong(follower->upstream));
    report_stall(follower);
    /* Each report is a write, and a relay with the plugin is pinged every second. */
    if (probe_has_plugin(follower->probe) && now.monotonic_ms < follower->report_ms)
        return;
    follower->report_ms = now.monotonic_ms + PING_INTERVAL;
    live_report(follower->live);
}

/* The relay said something without saying of which subscription. */
static void doubt_everything(struct follower *follower, const struct relay_message *message)
{
    if (message->verb == RELAY_NOTICE && relay_says_slow_down(message)) {
        limits_slow_down(&follower->limits);
        outbox_slow_down(follower->outbox);
    }
    if (!queries_doubt(follower->queries, message))
        live_doubt(follower->live, message);
}

static bool deliver(struct follower *follower, const struct relay_message *message)
{
    return queries_receive(follower->queries, message) || live_receive(follower->live, message);
}

void follower_receive(struct follower *follower, struct text text, bool whole, struct moment now)
{
    struct id id;
    set_time(follower, now);
    if (!is_up(follower))
        return;
    struct relay_message message = relay_message_read(text, &follower->event);
    if (!whole || message.verb == RELAY_UNREADABLE) {
        message.verb = RELAY_UNREADABLE;
        complain(&follower->complaints, HINDERS_NOTHING,
                 whole ? "it sent an unreadable message" : "a message was too long", text_of(""));
        submit_refusal(&follower->submitter, whole ? OUTCOME_MALFORMED : OUTCOME_OVERSIZED);
        if (!deliver(follower, &message) && message.subject.size == 0)
            doubt_everything(follower, &message);
    } else if (message.verb == RELAY_NOTICE) {
        doubt_everything(follower, &message);
    } else if (message.verb == RELAY_AUTH) {
        auth_take_challenge(follower->auth, &message);
    } else if (message.verb != RELAY_OK) {
        deliver(follower, &message);
    } else if (hex_decode_any_case(id.bytes, sizeof id, message.subject) &&
               !auth_take_ok(follower->auth, &id, &message) &&
               !probe_take_ok(follower->probe, &id, &message)) {
        outbox_take_ok(follower->outbox, &id, &message);
    }
    upstream_hear(follower->upstream, text.size);
    upstream_pause(follower->upstream, submitter_is_full(&follower->submitter));
}

static void tick_parts(struct follower *follower)
{
    enum access access = auth_tick(follower->auth);
    if (access == ACCESS_CHANGING)
        return;
    if (access == ACCESS_CHANGED) {
        live_close(follower->live);
        live_expect_late_access(follower->live);
        backfill_start_over(follower->backfill);
        inquirer_close(follower->inquirer, false);
    }
    if (!follower->publish_only)
        probe_tick(follower->probe);
    upstream_watch_closely(follower->upstream, probe_has_plugin(follower->probe));
    report_stall(follower);
    bool keeps_evidence = follower->keeps_evidence || relay_info_keeps_evidence(follower->info);
    if (!follower->publish_only)
        live_tick(follower->live, !keeps_evidence && !probe_has_plugin(follower->probe));
    if (!follower->publish_only && relay_info_is_current(follower->info)) {
        backfill_tick(follower->backfill, keeps_evidence);
        inquirer_tick(follower->inquirer, backfill_will_prove(follower->backfill));
    }
    outbox_tick(follower->outbox);
    if (!queries_tick(follower->queries))
        go_down(follower, "it has stopped answering queries");
}

int64_t follower_tick(struct follower *follower, struct moment now)
{
    set_time(follower, now);
    timers_begin_tick(&follower->timers);
    upstream_pause(follower->upstream, submitter_is_full(&follower->submitter));
    const char *failure = upstream_tick(follower->upstream);
    if (failure)
        go_down(follower, failure);
    if (is_up(follower))
        relay_info_tick(follower->info);
    if (is_up(follower) && relay_info_is_known(follower->info))
        tick_parts(follower);
    return timers_end_tick(&follower->timers);
}

void follower_wake(struct follower *follower)
{
    inquirer_wake(follower->inquirer);
    probe_wake(follower->probe);
    outbox_wake(follower->outbox);
    timers_wake(&follower->timers);
}

bool follower_reconfigure(struct follower *follower, const struct relay_config *config)
{
    struct buffer timestampers = {0};
    bool same = pool_timestampers(&timestampers, config) &&
                text_equal(buffer_text(&timestampers), buffer_text(&follower->timestampers)) &&
                strcmp(config->url.name, follower->url.name) == 0 &&
                strcmp(config->public_url.name, follower->public_url.name) == 0 &&
                config->publish_only == follower->publish_only;
    buffer_finish(&timestampers);
    if (same) {
        /* The operator may have changed the relay too, and what he vouches for counts from now. */
        follower->keeps_evidence = config->keeps_evidence;
        limits_forget(&follower->limits);
        upstream_hurry(follower->upstream);
        relay_info_refresh(follower->info);
        follower_wake(follower);
    }
    return same;
}

void follower_stop(struct follower *follower)
{
    if (upstream_state(follower->upstream) == UPSTREAM_STOPPED)
        return;
    upstream_stop(follower->upstream);
    follower->hooks.drop(follower->hooks.context);
    close_parts(follower, false);
}

static enum follower_state follower_state(const struct follower *follower)
{
    if (upstream_state(follower->upstream) == UPSTREAM_OPENING)
        return FOLLOWER_CONNECTING;
    if (!is_up(follower))
        return FOLLOWER_DOWN;
    if (!relay_info_is_known(follower->info))
        return FOLLOWER_CONNECTING;
    return follower->publish_only ||
                   (backfill_has_caught_up(follower->backfill) && live_is_open(follower->live))
               ? FOLLOWER_LIVE
               : FOLLOWER_CATCHING_UP;
}

struct follower_status follower_status(const struct follower *follower)
{
    struct moment now = follower->timers.now;
    bool shows_nothing = follower->ever_connected && !follower->publish_only &&
                         !live_has_delivered(follower->live) &&
                         !(queries_all_kinds(follower->queries) & KINDS_SANKI);
    return (struct follower_status){
        .state = follower_state(follower),
        .has_plugin = probe_has_plugin(follower->probe),
        .last_error = follower->complaints.last,
        .problem = complaints_problem(&follower->complaints),
        .no_event_for =
            shows_nothing ? (now.monotonic_ms - follower->first_connected_ms) / 1000 : -1,
        .clock_lag = (now.wall_ms - relay_clock_ms(&follower->timers.clock, now)) / 1000,
        .complete_to = backfill_complete_to(follower->backfill),
        .reconnections = upstream_reconnections(follower->upstream),
        .items_in_flight = follower->submitter.submitted - follower->submitter.stored,
    };
}
