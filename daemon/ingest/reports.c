/* What we learn of a relay: from its follower, from our own clock, and from the operator. */
#include "base/log.h"
#include "base/sha256.h"
#include "base/time_text.h"
#include "daemon/ingest/transaction.h"
#include "storage/agenda.h"
#include "storage/closings.h"
#include "storage/deletions.h"
#include "storage/inquiries.h"
#include "storage/ledger.h"
#include "storage/receipts.h"
#include "storage/subjects.h"

enum {
    /* How far a relay's clock may run backwards before we distrust its earlier reading. */
    CLOCK_SLACK = 5,
    /* An inquiry's next try, in case its session is not judged before then. */
    INQUIRY_PAUSE = 60,
    /* No event is late sooner than this after its date, so most need no look at the ledger. */
    LATE_AFTER_MIN = 2,
    LATE_WARNING_INTERVAL = 60
};

static void advise_once(struct ingest *ingest, const struct relay_record *relay)
{
    struct declared declared = store_standing(ingest->store, relay->no).declared;
    struct id key = sha256(&relay->no, sizeof relay->no);
    uint64_t standing = 1 + (declared.tolerance > 0) + 2 * declared.keeps_evidence;
    /* A plugin runs, and a probe is about to show whose it is. */
    if (store_unassigned_run(ingest->store, ingest->now.wall_ms - 4 * BEAT_INTERVAL_MS))
        return;
    if (id_map_get(&ingest->advised, &key) == standing ||
        !id_map_put(&ingest->advised, &key, standing))
        return;
    if (declared.tolerance == 0)
        log_line(
            LOG_WARNING,
            "%s is not a clock, so its games are loose_relay. On strfry, run the plugin "
            "sankid-strfry, which makes it one from the next event that it gets. Otherwise "
            "make it refuse Sanki events stamped over 1 s ago, then advertise "
            "created_at_lower_limit 1 in its NIP-11 or set past_tolerance = 1 in its [relay] "
            "section%s",
            relay->name,
            declared.keeps_evidence
                ? ""
                : "; once it also refuses to delete or expire them, set keeps_evidence = true");
    else if (!declared.keeps_evidence)
        log_line(LOG_WARNING,
                 "%s may delete or expire moves, so games that we did not follow live are "
                 "unwatched. On strfry, run the plugin sankid-strfry. Otherwise make it keep them, "
                 "then set keeps_evidence = true in its [relay] section%s",
                 relay->name,
                 relay->trusted_since < 0 ? "" : ", and move trusted_since to after that change");
}

/* A cache may show us a document from before a restore, which must not bring that past back. */
static struct advertised with_latest_start(struct store *store, int64_t relay,
                                           struct advertised said, int64_t now)
{
    struct buffer entries = {0};
    struct ledger ledger = store_ledger(store, relay, (struct span){NEVER, NEVER}, &entries);
    for (size_t i = 0; said.names_start && i < ledger.count; i++) {
        const struct ledger_entry *entry = &ledger.entries[i];
        if (entry->fact == FACT_KEEPS && entry->source == SOURCE_NIP11 &&
            entry->span.from <= now + LONG_ABSENCE)
            said.since = later(said.since, entry->span.from);
    }
    buffer_finish(&entries);
    return said;
}

void take_nip11(struct ingest *ingest, const struct request *request)
{
    struct store *store = ingest->store;
    struct relay_record relay;
    int64_t now = request->nip11.read_at;
    if (!store_relay(store, request->nip11.relay, &relay))
        return;
    if (later(relay.nip11_read_at, relay.scanned_at) > now + CLOCK_SLACK) {
        store_forget_future(store, relay.no, now + CLOCK_SLACK);
        relay.scanned_at = relay.scanned_at > now + CLOCK_SLACK ? -1 : relay.scanned_at;
    }
    /* While we watched we would have seen a backdated event; while we were away we would not. */
    int64_t held_until =
        later(relay.nip11_read_at, store_last_span(store, relay.no, FACT_WATCHED).until);
    struct advertised said = with_latest_start(store, relay.no, request->nip11.advertised, now);
    bool changed = relay.nip11_read_at < 0;
    changed |= declare_relay(ingest, relay.no, SOURCE_NIP11, &said,
                             (struct span){earlier(held_until, now), now});
    changed |= declare_vouched(ingest, &relay, now);
    relay.nip11_read_at = now;
    store_save_relay(store, &relay);
    if (changed)
        store_schedule_unsettled(store);
    advise_once(ingest, &relay);
}

void take_outage(struct ingest *ingest, const struct request *request)
{
    store_add_span(ingest->store, request->outage.relay, FACT_OUTAGE, SOURCE_SEEN,
                   request->outage.span);
}

void take_watch(struct ingest *ingest, const struct request *request)
{
    /* Only now is it known how long the gap before it was. */
    if (store_set_watch(ingest->store, request->watch.relay, request->watch.key,
                        request->watch.span))
        store_schedule_pending(ingest->store);
}

void note_no_clock(struct ingest *ingest, int64_t no, struct span span)
{
    struct relay_record relay;
    struct span last = store_last_span(ingest->store, no, FACT_NO_CLOCK);
    if (!store_add_span(ingest->store, no, FACT_NO_CLOCK, SOURCE_SEEN, span) ||
        span.until - last.until < LATE_WARNING_INTERVAL || !store_relay(ingest->store, no, &relay))
        return;
    if (store_receipts_since(ingest->store, no) != NEVER)
        log_line(LOG_WARNING,
                 "%s delivered an event dated %s with no receipt from its plugin: games played "
                 "since then that have no verdict yet are loose_relay",
                 relay.name, time_text(span.from).text);
    else
        log_line(LOG_WARNING,
                 "%s delivered an event %s after its date, so it backdates or stalls: games played "
                 "since %s that have no verdict yet are loose_relay",
                 relay.name, duration_text(span.until - span.from).text, time_text(span.from).text);
}

void check_push(struct ingest *ingest, const struct item *item)
{
    const struct arrival *arrival = &item->row.arrival;
    struct relay_record relay;
    if (arrival->way != WAY_PUSHED || item->row.served || !kind_is_timed(item->row.kind) ||
        item->created_at >= (uint64_t)later(0, arrival->sent_after - LATE_AFTER_MIN) ||
        !store_relay(ingest->store, arrival->relay, &relay))
        return;
    int64_t date = (int64_t)item->created_at;
    int64_t late_by = arrival->sent_after - (date + 1 + relay.settle);
    int64_t tolerance =
        late_by > 1 ? store_standing(ingest->store, relay.no).declared.tolerance : 0;
    if (tolerance > 0 && late_by > tolerance)
        note_no_clock(ingest, relay.no, (struct span){date, later(date, arrival->received_at)});
}

static void prove_all(struct ingest *ingest, int64_t no, int64_t at)
{
    struct relay_record relay;
    if (!store_relay(ingest->store, no, &relay))
        return;
    if (at > relay.scanned_at) {
        relay.scanned_at = at;
        store_save_relay(ingest->store, &relay);
    }
    store_schedule_due(ingest->store, no, at,
                       (struct appointment){ingest->now.monotonic_ms, !relay.built_in});
}

void take_scan(struct ingest *ingest, const struct request *request)
{
    prove_all(ingest, request->scan.relay, request->scan.begun_at);
    store_hasten_agenda(ingest->store);
}

void take_tick(struct ingest *ingest, const struct request *request)
{
    int64_t relay = request->tick.relay;
    if (request->tick.outage.from != NEVER)
        store_add_span(ingest->store, relay, FACT_OUTAGE, SOURCE_OWN_RELAY, request->tick.outage);
    /* Most ticks write nothing, and so cost no sync. */
    int64_t due = store_next_inquiry(ingest->store, relay, -1);
    ingest->verdicts_due = due >= 0 && due <= request->tick.now;
    if (ingest->verdicts_due)
        prove_all(ingest, relay, request->tick.now);
    ingest->alive.served_until = request->tick.now;
}

static void take_proof(struct ingest *ingest, const struct request *request, int64_t session,
                       const struct session_answer *answer, const struct id_map *returned)
{
    struct proof proof = {request->answers.begun_at, answer->crowded ? answer->crowded_at : NEVER,
                          answer->deletions_asked, 0, request->answers.flushed};
    for (unsigned seat = 0; seat < 2; seat++)
        proof.unlisted |= (unsigned)!answer->deletions_listed[seat] << seat;
    store_add_proof(ingest->store, session, request->answers.relay, proof);
    store_note_vanished(ingest->store, session, request->answers.relay, proof, returned);
}

void take_answers(struct ingest *ingest, const struct item *item)
{
    const struct request *request = item->request;
    struct text tail = item_tail(item);
    const struct session_answer *answers = (const struct session_answer *)tail.bytes;
    const struct session_answer *end = answers + request->answers.count;
    struct id_map returned = {.seed = ingest->in_flight.seed};
    for (const struct id *id = (const struct id *)end; (const char *)id < tail.bytes + tail.size;
         id++)
        ingest_had_memory(ingest, id_map_put(&returned, id, true));

    for (const struct session_answer *answer = answers; answer < end; answer++) {
        int64_t session = store_subject(ingest->store, &answer->session).no;
        if (!session)
            continue;
        if (request->answers.proved && answer->conclusive)
            take_proof(ingest, request, session, answer, &returned);
        store_add_attempt(ingest->store, session, request->answers.relay, request->answers.begun_at,
                          request->answers.begun_at + INQUIRY_PAUSE);
        store_schedule(ingest->store, session,
                       (struct appointment){ingest->now.monotonic_ms, !item->urgent});
    }
    id_map_finish(&returned);
}

void take_distrust(struct ingest *ingest, struct request *request)
{
    struct store *store = ingest->store;
    int64_t relay = request->distrust.relay;
    struct span span = request->distrust.span;
    request->distrust.changed =
        request->distrust.undo
            ? store_remove_span(store, relay, FACT_DISTRUSTED, span)
            : store_add_span(store, relay, FACT_DISTRUSTED, SOURCE_OPERATOR, span);
    store_schedule_played(store, relay, span);
    store_schedule_unsettled(store);
}
