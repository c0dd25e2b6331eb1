#include "daemon/follow/probe.h"

#include "storage/receipts.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* In milliseconds. The writer reads receipts every ten seconds at least. */
    LOOK_INTERVAL = 5000,
    RUN_RECENT = 15000,
    REFUSED_PAUSE = 1000,
    PROBE_TIMEOUT = 10000,
    /* strfry refuses an event before it stores those ahead of it in its batch. The next is in
     * another. */
    PROBES_TO_FLUSH = 2
};

struct probe {
    struct upstream *upstream;
    struct timers *timers;
    struct complaints *complaints;
    struct submitter *submitter;
    struct store *store;
    const struct signer *signer;

    bool has_plugin;
    bool stale; /* the store must be read again */
    int64_t look_ms, send_ms;
    int64_t unassigned_run; /* the last that we probed for */

    unsigned wanted; /* answers in a row */
    bool sent;
    struct id id;
    int64_t sent_at, answer_by;
    int64_t flush_began, flushed_at;
};

struct probe *probe_create(struct upstream *upstream, struct timers *timers,
                           struct complaints *complaints, struct submitter *submitter,
                           struct store *store, const struct signer *signer)
{
    struct probe *probe = malloc(sizeof *probe);
    if (probe)
        *probe = (struct probe){upstream, timers, complaints,      submitter,
                                store,    signer, .flushed_at = -1};
    return probe;
}

void probe_destroy(struct probe *probe)
{
    free(probe);
}

void probe_wake(struct probe *probe)
{
    probe->stale = true;
}

void probe_close(struct probe *probe)
{
    probe->sent = false;
    probe->wanted = 0;
    probe->look_ms = probe->unassigned_run = 0;
    probe->flushed_at = -1;
}

bool probe_has_plugin(const struct probe *probe)
{
    return probe->has_plugin;
}

int64_t probe_flushed_at(const struct probe *probe)
{
    return probe->flushed_at;
}

void probe_flush(struct probe *probe)
{
    if (probe->wanted == 0) {
        probe->wanted = PROBES_TO_FLUSH;
        probe->flush_began = timers_relay_time(probe->timers);
        timers_wake(probe->timers);
    }
}

/* strfry starts its plugin only when it has an event, so a probe also brings back one that died. */
static void look(struct probe *probe, bool periodic)
{
    struct store *store = probe->store;
    struct plugin_run run = {0};
    int64_t relay = probe->submitter->relay;
    int64_t recent_ms = probe->timers->now.wall_ms - RUN_RECENT;
    store_begin_reading(store);
    bool has_plugin = store_receipts_since(store, relay) != NEVER;
    int64_t unassigned = store_unassigned_run(store, recent_ms);
    bool silent =
        has_plugin && (!store_last_run_at(store, relay, &run) || run.until_ms < recent_ms);
    if (!store_commit(store))
        return;
    if ((periodic && silent) || (has_plugin && probe->flushed_at < 0) ||
        unassigned > probe->unassigned_run) {
        probe->unassigned_run = probe->wanted ? probe->unassigned_run : unassigned;
        probe_flush(probe);
    }
    probe->has_plugin = has_plugin;
}

static void send_probe(struct probe *probe)
{
    char content[64];
    probe->sent_at = timers_relay_time(probe->timers);
    struct event event = {.kind = KIND_PROBE, .created_at = (uint64_t)probe->sent_at};
    snprintf(content, sizeof content, "sankid looks for its plugin %llx",
             (unsigned long long)dice_roll(&probe->timers->dice));
    event_begin(&event);
    probe->id = upstream_send_signed(probe->upstream, "EVENT", &event, content, probe->signer);
    probe->sent = true;
    probe->answer_by = timers_attentive_ms(probe->timers) + PROBE_TIMEOUT;
}

static void fail(struct probe *probe, const char *what, struct text said)
{
    probe->sent = false;
    probe->send_ms = probe->timers->now.monotonic_ms + REFUSED_PAUSE;
    if (probe->has_plugin)
        complain(probe->complaints, HINDERS_FLUSHING, what, said);
    else
        probe->wanted = 0;
}

bool probe_take_ok(struct probe *probe, const struct id *id, const struct relay_message *message)
{
    if (!probe->sent || !id_equal(id, &probe->id))
        return false;
    struct request request = {
        REQUEST_PROBE, .probe = {.relay = probe->submitter->relay, .sent_at = probe->sent_at}};
    struct text said = message->text.raw;
    const char *answer = memmem(said.bytes, said.size, PROBE_ANSWER, strlen(PROBE_ANSWER));
    const char *number = answer ? answer + strlen(PROBE_ANSWER) : NULL;
    uint8_t bytes[4];
    request.probe.by_plugin =
        number &&
        hex_decode_any_case(bytes, sizeof bytes,
                            (struct text){number, (size_t)(said.bytes + said.size - number)});
    for (size_t i = 0; request.probe.by_plugin && i < sizeof bytes; i++)
        request.probe.process = request.probe.process << 8 | bytes[i];
    timers_wake(probe->timers);
    /* Any other refusal may have come without the event reaching the writer. */
    if (!request.probe.by_plugin && !message->accepted) {
        fail(probe,
             "it refuses the event with which we test its plugin, so no verdict can be final",
             said);
        return true;
    }
    probe->sent = false;
    complaints_withdraw(probe->complaints, HINDERS_FLUSHING);
    if (--probe->wanted == 0 && submit_request(probe->submitter, &request, text_of(""), true))
        probe->flushed_at = probe->flush_began;
    return true;
}

void probe_tick(struct probe *probe)
{
    struct timers *timers = probe->timers;
    bool periodic = timers_reached(timers, probe->look_ms);
    if (periodic || probe->stale)
        look(probe, periodic);
    probe->stale = false;
    if (periodic)
        timers_wake_at(timers, probe->look_ms = timers->now.monotonic_ms + LOOK_INTERVAL);
    if (probe->sent && timers_overdue(timers, probe->answer_by))
        fail(probe, "its writer does not answer, so it has stalled and verdicts wait", text_of(""));
    if (probe->wanted > 0 && !probe->sent && timers_reached(timers, probe->send_ms))
        send_probe(probe);
    if (probe->sent)
        timers_overdue(timers, probe->answer_by);
}
