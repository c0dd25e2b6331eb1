#include "daemon/core/reports.h"

#include "base/sha256.h"
#include "daemon/core/steps.h"
#include "daemon/log.h"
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

struct meeting {
    int64_t relay, now, tolerance;
    bool keeps_evidence;
};

static void advise_once(struct core *core, const struct relay_record *relay)
{
    struct witness witness;
    relay_as_witness(relay, INT64_MAX, &witness);
    struct id key = sha256(&relay->no, sizeof relay->no);
    uint64_t standing = 1 + (witness.tolerance > 0) + 2 * witness.keeps_evidence;
    if (id_map_get(&core->advised, &key) == standing || !id_map_put(&core->advised, &key, standing))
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

static void apply_meeting(struct core *core, struct item *item)
{
    const struct meeting *meeting = (const struct meeting *)item->data;
    struct relay_record relay;
    if (!store_relay(core->store, meeting->relay, &relay))
        return;
    bool first = relay.met_at < 0;
    bool changed = first || relay.advertised_tolerance != meeting->tolerance ||
                   relay.advertised_keeps != meeting->keeps_evidence;
    int64_t latest = meeting->now + CLOCK_SLACK;
    if (relay.met_at > latest || relay.scanned_at > latest) {
        store_forget_future(core->store, relay.no, latest);
        relay.scanned_at = relay.scanned_at > latest ? -1 : relay.scanned_at;
        relay.vouched_since = relay.vouched_since > latest ? -1 : relay.vouched_since;
    }
    /* What a relay says of itself covers its past only if we never saw it say otherwise. */
    if (meeting->tolerance && !relay.advertised_tolerance)
        relay.advertised_since = first ? 0 : meeting->now;
    if (meeting->keeps_evidence && !relay.advertised_keeps)
        relay.keeps_since = first ? 0 : meeting->now;
    if (relay.past_tolerance && relay.vouched_since < 0)
        relay.vouched_since = meeting->now;
    relay.advertised_tolerance = meeting->tolerance;
    relay.advertised_keeps = meeting->keeps_evidence;
    relay.met_at = meeting->now;
    store_save_relay(core->store, &relay);
    if (changed)
        store_schedule_unsettled(core->store);
    advise_once(core, &relay);
}

struct item *report_met(int64_t relay, int64_t now, int64_t tolerance, bool keeps_evidence)
{
    struct meeting meeting = {relay, now, tolerance, keeps_evidence};
    return item_of_task(apply_meeting, &meeting, sizeof meeting);
}

struct watch {
    int64_t relay;
    struct span span;
};

static void apply_watch(struct core *core, struct item *item)
{
    const struct watch *watch = (const struct watch *)item->data;
    if (store_add_watch(core->store, watch->relay, watch->span))
        store_schedule_unsettled(core->store);
}

struct item *report_watched(int64_t relay, struct span span)
{
    return item_of_task(apply_watch, &(struct watch){relay, span}, sizeof(struct watch));
}

struct place {
    int64_t relay;
    char position[RELAY_POSITION_MAX];
};

static void apply_position(struct core *core, struct item *item)
{
    const struct place *place = (const struct place *)item->data;
    struct relay_record relay;
    if (store_relay(core->store, place->relay, &relay)) {
        memcpy(relay.position, place->position, sizeof relay.position);
        store_save_relay(core->store, &relay);
    }
}

struct item *report_position(int64_t relay, const char *position)
{
    struct place place = {relay, ""};
    snprintf(place.position, sizeof place.position, "%s", position);
    return item_of_task(apply_position, &place, sizeof place);
}

struct query {
    int64_t relay, begun_at;
    bool ended;
    size_t count;
    struct asked {
        struct id session;
        bool conclusive;
    } asked[];
};

static void apply_scan(struct core *core, struct item *item)
{
    const struct query *scan = (const struct query *)item->data;
    struct relay_record relay;
    if (!store_relay(core->store, scan->relay, &relay))
        return;
    /* A scan of which we kept only part proves nothing; inquiries will, session by session. */
    if (!relay.built_in && store_counter(core->store, "refused_for_space") > 0)
        return;
    if (scan->begun_at > relay.scanned_at) {
        relay.scanned_at = scan->begun_at;
        store_save_relay(core->store, &relay);
    }
    store_schedule_due(core->store, relay.no, scan->begun_at,
                       (struct appointment){core->now.monotonic_ms, !relay.built_in});
    if (!relay.built_in)
        store_hasten_agenda(core->store);
}

struct item *report_scanned(int64_t relay, int64_t begun_at)
{
    return item_of_task(apply_scan, &(struct query){relay, begun_at, true, 0},
                        sizeof(struct query));
}

static void apply_inquiries(struct core *core, struct item *item)
{
    const struct query *query = (const struct query *)item->data;
    for (const struct asked *asked = query->asked; asked < query->asked + query->count; asked++) {
        int64_t session = store_subject(core->store, &asked->session).no;
        if (!session)
            continue;
        if (query->ended && asked->conclusive)
            store_add_proof(core->store, session, query->relay, query->begun_at);
        store_add_attempt(core->store, session, query->relay, query->begun_at,
                          query->begun_at + INQUIRY_PAUSE);
        store_schedule(core->store, session,
                       (struct appointment){core->now.monotonic_ms, !item->urgent});
    }
}

struct item *report_inquired(int64_t relay, const struct inquiry *inquiries, size_t count,
                             int64_t begun_at, bool ended)
{
    struct item *item =
        item_of_task(apply_inquiries, NULL, sizeof(struct query) + count * sizeof(struct asked));
    if (!item)
        return NULL;
    struct query *query = (struct query *)item->data;
    *query = (struct query){relay, begun_at, ended, count};
    for (size_t i = 0; i < count; i++)
        query->asked[i] = (struct asked){inquiries[i].session, inquiries[i].conclusive};
    return item;
}
