/* What a follower tells us of its relay. */
#include "base/log.h"
#include "base/sha256.h"
#include "daemon/ingest/steps.h"
#include "storage/agenda.h"
#include "storage/inquiries.h"
#include "storage/subjects.h"

#include <stdio.h>

enum {
    /* How far a relay's clock may run backwards before we distrust its earlier reading. */
    CLOCK_SLACK = 5,
    /* An inquiry's next try, in case its session is not judged before then. */
    INQUIRY_PAUSE = 60
};

static void advise_once(struct ingest *ingest, const struct relay_record *relay)
{
    struct witness witness;
    relay_as_witness(relay, INT64_MAX, &witness);
    struct id key = sha256(&relay->no, sizeof relay->no);
    uint64_t standing = 1 + (witness.tolerance > 0) + 2 * witness.keeps_evidence;
    if (id_map_get(&ingest->advised, &key) == standing ||
        !id_map_put(&ingest->advised, &key, standing))
        return;
    if (witness.tolerance == 0)
        log_line(
            LOG_WARNING,
            "%s is not a clock, so its games are loose_relay: make it refuse Sanki events "
            "stamped over 1 s ago (for strfry, run sankid-strfry), then advertise "
            "created_at_lower_limit 1 in its NIP-11 or set past_tolerance = 1 in its [relay] "
            "section%s",
            relay->name,
            witness.keeps_evidence
                ? ""
                : "; once it also refuses to delete or expire them, set keeps_evidence = true");
    else if (!witness.keeps_evidence)
        log_line(LOG_WARNING,
                 "%s may delete or expire moves, so games that we did not follow live are "
                 "unwatched: make it keep them (for strfry, run sankid-strfry), then set "
                 "keeps_evidence = true in its [relay] section",
                 relay->name);
}

void take_nip11(struct ingest *ingest, const struct request *request)
{
    const struct advertised *meeting = &request->nip11.advertised;
    struct relay_record relay;
    if (!store_relay(ingest->store, request->nip11.relay, &relay))
        return;
    bool first = relay.met_at < 0;
    bool changed = first || relay.advertised_tolerance != meeting->tolerance ||
                   relay.advertised_keeps != meeting->keeps_evidence;
    int64_t latest = request->nip11.read_at + CLOCK_SLACK;
    if (relay.met_at > latest || relay.scanned_at > latest) {
        store_forget_future(ingest->store, relay.no, latest);
        relay.scanned_at = relay.scanned_at > latest ? -1 : relay.scanned_at;
        relay.vouched_since = relay.vouched_since > latest ? -1 : relay.vouched_since;
    }
    /* What a relay says of itself covers its past only if we never saw it say otherwise. */
    if (meeting->tolerance && !relay.advertised_tolerance)
        relay.advertised_since = first ? 0 : request->nip11.read_at;
    if (meeting->keeps_evidence && !relay.advertised_keeps)
        relay.keeps_since = first ? 0 : request->nip11.read_at;
    if (relay.past_tolerance && relay.vouched_since < 0)
        relay.vouched_since = request->nip11.read_at;
    relay.advertised_tolerance = meeting->tolerance;
    relay.advertised_keeps = meeting->keeps_evidence;
    relay.met_at = request->nip11.read_at;
    store_save_relay(ingest->store, &relay);
    if (changed)
        store_schedule_unsettled(ingest->store);
    advise_once(ingest, &relay);
}

void take_watch(struct ingest *ingest, const struct request *request)
{
    if (store_add_watch(ingest->store, request->watch.relay, request->watch.span))
        store_schedule_unsettled(ingest->store);
}

void take_cursor(struct ingest *ingest, const struct request *request)
{
    struct relay_record relay;
    if (store_relay(ingest->store, request->cursor.relay, &relay)) {
        memcpy(relay.position, request->cursor.position, sizeof relay.position);
        store_save_relay(ingest->store, &relay);
    }
}

void take_scan(struct ingest *ingest, const struct request *request)
{
    struct relay_record relay;
    if (!store_relay(ingest->store, request->scan.relay, &relay))
        return;
    /* A scan of which we kept only part proves nothing; inquiries will, session by session. */
    if (!relay.built_in && store_counter(ingest->store, "refused_for_space") > 0)
        return;
    if (request->scan.begun_at > relay.scanned_at) {
        relay.scanned_at = request->scan.begun_at;
        store_save_relay(ingest->store, &relay);
    }
    store_schedule_due(ingest->store, relay.no, request->scan.begun_at,
                       (struct appointment){ingest->now.monotonic_ms, !relay.built_in});
    if (!relay.built_in)
        store_hasten_agenda(ingest->store);
}

void take_answers(struct ingest *ingest, const struct item *item)
{
    const struct request *request = item->request;
    const struct session_answer *answers = (const struct session_answer *)item_tail(item).bytes;
    for (const struct session_answer *asked = answers; asked < answers + request->answers.count;
         asked++) {
        int64_t session = store_subject(ingest->store, &asked->session).no;
        if (!session)
            continue;
        if (request->answers.proved && asked->conclusive)
            store_add_proof(ingest->store, session, request->answers.relay,
                            request->answers.begun_at);
        store_add_attempt(ingest->store, session, request->answers.relay, request->answers.begun_at,
                          request->answers.begun_at + INQUIRY_PAUSE);
        store_schedule(ingest->store, session,
                       (struct appointment){ingest->now.monotonic_ms, !item->urgent});
    }
}
