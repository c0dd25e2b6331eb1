/*
 * Reads the strfry plugin's receipts. The plugin writes one before strfry stores the event, so
 * reading them as a transaction begins finds that of every event in it.
 */
#include "storage/receipts.h"

#include "base/log.h"
#include "daemon/ingest/transaction.h"
#include "kernel/sanki.h"
#include "storage/agenda.h"
#include "storage/id_index.h"
#include "storage/ledger.h"

#include <ctype.h>

enum {
    READ_AT_ONCE = 256,
    /* The plugin may be writing over the oldest records as we read. */
    RING_MARGIN = 16384,
    /* With nothing else to do, we read this often, so that an idle daemon seldom syncs. */
    IDLE_INTERVAL_MS = 10000,
    /* A process that writes nothing for longer was frozen, or has ended. */
    SILENCE_MAX_MS = 3 * BEAT_INTERVAL_MS,
    /* For an event that `sync`, `stream` or `router` admitted. */
    AWAITED_MAX_MS = 60000,
    KEPT_DAYS = 30,
    /* Seconds from a receipt to the push of its event that show the relay's writer to have stalled.
     */
    STALL_MIN = 2
};

static int64_t seconds(int64_t ms)
{
    return ms / 1000;
}

static void note_outage(struct ingest *ingest, int64_t relay, struct span span)
{
    store_add_span(ingest->store, relay, FACT_OUTAGE, SOURCE_PLUGIN, span);
}

/* If we can't tell yet whose plugin it is, it may be that of any relay that we follow. */
static void note_held_up(struct ingest *ingest, const struct plugin_run *run,
                         const struct receipt *receipt)
{
    const struct outlet *outlets;
    size_t count = ingest_outlets(ingest, &outlets);
    struct span span = {seconds(later(run->since_ms, receipt->held_up_since_ms)),
                        seconds(receipt->at_ms)};
    for (size_t i = 0; i < count && span.from <= span.until; i++)
        if (run->relay ? run->relay == outlets[i].relay : outlets[i].followed)
            note_outage(ingest, outlets[i].relay, span);
}

static void read_beat(struct plugin_run *run, const struct receipt *receipt)
{
    run->past = later(1, earlier(receipt->beat.past, STAMP_AHEAD));
    run->future = receipt->beat.future;
    memset(run->version, 0, sizeof run->version);
    for (size_t i = 0; i + 1 < sizeof run->version && isgraph((uint8_t)receipt->beat.version[i]);
         i++)
        run->version[i] = receipt->beat.version[i];
}

/* Makes `run` the one that the receipt belongs to, and saves the one that it was. */
static void find_run(struct ingest *ingest, struct plugin_run *run, const struct receipt *receipt)
{
    struct store *store = ingest->store;
    if (run->no && run->process != receipt->process)
        store_save_run(store, run);
    if ((!run->no || run->process != receipt->process) &&
        !store_last_run(store, receipt->process, run))
        *run = (struct plugin_run){.process = receipt->process,
                                   .serves_clients = receipt->serves_clients != 0};
    if (run->no && (uint16_t)(run->count + 1) == receipt->count &&
        receipt->at_ms >= run->until_ms && receipt->at_ms - run->until_ms <= SILENCE_MAX_MS)
        return;
    if (run->no)
        store_save_run(store, run);
    run->no = 0;
    run->since_ms = run->until_ms = receipt->at_ms;
    store_save_run(store, run);
    ingest->news.work = true;
}

static void take_receipt(struct ingest *ingest, struct plugin_run *run,
                         const struct receipt *receipt)
{
    if (receipt->type < RECEIPT_BEAT || receipt->type > RECEIPT_HELD_UP || receipt->at_ms <= 0 ||
        seconds(receipt->at_ms) >= (int64_t)SANKI_TIME_LIMIT)
        return;
    find_run(ingest, run, receipt);
    run->until_ms = receipt->at_ms;
    run->count = receipt->count;
    if (receipt->type == RECEIPT_BEAT)
        read_beat(run, receipt);
    else if (receipt->type == RECEIPT_HELD_UP && run->serves_clients)
        note_held_up(ingest, run, receipt);
    /* A router may be offered one event by several relays. */
    else if (receipt->type == RECEIPT_ADMITTED &&
             (run->serves_clients || !store_find_event(ingest->store, &receipt->admitted)))
        store_add_receipt(ingest->store, receipt, run);
}

static void read_ring(struct ingest *ingest, const struct receipt_header *header)
{
    struct store *store = ingest->store;
    struct plugin_run run = {0};
    struct receipt receipts[READ_AT_ONCE];
    int64_t from = store_counter(store, "receipt_file") == header->identity
                       ? earlier(store_counter(store, "receipts_read"), header->next)
                       : 0;
    if (header->next - from > RECEIPTS_MAX - RING_MARGIN) {
        from = header->next - (RECEIPTS_MAX - RING_MARGIN);
        log_line(LOG_WARNING, "the plugin wrote more receipts than its file holds while we were "
                              "away, so the earliest games of that time cannot be judged");
    }
    for (size_t count = 1; from < header->next && count > 0; from += (int64_t)count) {
        count = receipt_file_read(ingest->receipt_file, from, receipts,
                                  (size_t)earlier(header->next - from, READ_AT_ONCE));
        for (size_t i = 0; i < count; i++)
            take_receipt(ingest, &run, &receipts[i]);
    }
    if (run.no)
        store_save_run(store, &run);
    store_set_counter(store, "receipt_file", header->identity);
    store_set_counter(store, "receipts_read", header->next);
}

static bool needs_receipts(const struct item *item)
{
    return item->request
               ? item->request->type == REQUEST_PROBE || item->request->type == REQUEST_ANSWERS
               : item->row.arrival.relay > 0 && !item->row.served;
}

static void read_file(struct ingest *ingest)
{
    struct receipt_header header;
    int64_t now = ingest->now.wall_ms;
    if (!receipt_file_header(ingest->receipt_file, &header) ||
        (header.next == 0 && !store_counter(ingest->store, "receipts_read")))
        return;
    if (now / 86400000 != ingest->receipts_expired_on)
        store_expire_receipts(ingest->store, now - KEPT_DAYS * INT64_C(86400000));
    ingest->receipts_expired_on = now / 86400000;
    ingest->has_receipts = true;
    ingest->receipts_read_ms = ingest->now.monotonic_ms;
    read_ring(ingest, &header);
    store_void_receipts(ingest->store, now - AWAITED_MAX_MS, now - SILENCE_MAX_MS, seconds(now));
}

void read_receipts(struct ingest *ingest, const struct item *items)
{
    while (items && !needs_receipts(items))
        items = items->next;
    if (ingest->receipt_file < 0 ||
        (!items && ingest->has_receipts &&
         ingest->now.monotonic_ms - ingest->receipts_read_ms < IDLE_INTERVAL_MS))
        return;
    read_file(ingest);
    if (receipt_file_renew(ingest->receipt_file, ingest->state_dir)) {
        log_line(LOG_WARNING,
                 "%s was removed or replaced: games that were in play while the plugin"
                 " could not write to it are unverifiable",
                 RECEIPT_FILE);
        read_file(ingest);
    }
}

bool check_receipt(struct ingest *ingest, const struct item *item, int64_t event)
{
    const struct arrival *arrival = &item->row.arrival;
    if (!ingest->has_receipts || item->row.served || arrival->relay <= RELAY_UNKNOWN ||
        !kind_is_evidence(item->row.kind))
        return false;
    struct receipt_match match = store_match_receipt(ingest->store, arrival->relay, &item->id,
                                                     event, ingest_seconds(ingest));
    if (match.found && match.from_client && arrival->way == WAY_PUSHED &&
        arrival->sent_after - seconds(match.at_ms) >= STALL_MIN &&
        store_receipts_since(ingest->store, arrival->relay) != NEVER)
        note_outage(ingest, arrival->relay,
                    (struct span){seconds(match.at_ms), arrival->sent_after});
    if (match.found || store_is_receipted(ingest->store, event))
        return true;

    int64_t since = store_receipts_since(ingest->store, arrival->relay);
    int64_t date = item->created_at < (uint64_t)arrival->received_at ? (int64_t)item->created_at
                                                                     : arrival->received_at;
    if (since != NEVER && kind_is_timed(item->row.kind) && arrival->way != WAY_IMPORTED &&
        (arrival->way == WAY_PUSHED ? arrival->received_at : date) > since + STAMP_AHEAD)
        note_no_clock(ingest, arrival->relay, (struct span){date, arrival->received_at});
    return false;
}

/* Puts in the ledger what the relay's runs say that it doesn't have yet. Between them was an
 * outage. */
static bool credit_runs(struct ingest *ingest, int64_t relay)
{
    struct store *store = ingest->store;
    int64_t ran_until = store_plugin_ran_until(store, relay);
    bool changed = false;
    for (struct plugin_run run = {0};
         store_next_run_at(store, relay, later(0, ran_until) * 1000, &run);) {
        struct span span = {seconds(run.since_ms), seconds(run.until_ms)};
        if (run.past > 0)
            changed |= store_declare(store, relay,
                                     (struct declaration){FACT_CLOCK, SOURCE_PLUGIN, run.past,
                                                          span.from, false, span.from});
        if (store_set_plugin_run(store, relay, span) && ran_until >= 0 && span.from >= ran_until)
            note_outage(ingest, relay, (struct span){ran_until, span.from});
        ran_until = later(ran_until, span.until);
    }
    return changed;
}

void take_probe(struct ingest *ingest, const struct request *request)
{
    struct store *store = ingest->store;
    int64_t relay = request->probe.relay;
    struct plugin_run run;
    bool ours = request->probe.by_plugin && store_last_run(store, request->probe.process, &run) &&
                (run.relay == 0 || run.relay == relay);
    if (ours) {
        store_assign_process(store, request->probe.process, relay);
        store_assign_ended_runs(store, relay,
                                earlier(run.since_ms + 1, ingest->now.wall_ms - SILENCE_MAX_MS));
    }
    if (credit_runs(ingest, relay)) {
        log_line(LOG_INFO, "a relay's plugin gives receipts: its games are timed by them");
        store_schedule_unsettled(store);
        ingest->news.work = true;
    }
    /* The relay takes events, and no plugin that can write receipts is seeing them. */
    int64_t ran_until = store_plugin_ran_until(store, relay);
    if (ran_until >= 0 && ran_until < request->probe.sent_at)
        note_outage(ingest, relay, (struct span){ran_until, request->probe.sent_at});
}
