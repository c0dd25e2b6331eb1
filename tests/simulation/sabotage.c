#include "tests/simulation/sabotage.h"

#include "tests/simulation/faults.h"
#include "tests/simulation/wrap.h"
#include "validator/judging.h"

#define SHORT_GAPS (FAULT(KILLED) | FAULT(STOPPED) | FAULT(CUT_OFF))

static const struct {
    const char *name;
    struct setting setting;
} mechanisms[MECHANISMS] = {
    [WAITING] = {"waiting", {BUILT_IN, false, FAULT(RECHECKED)}},
    [SETTLING] = {"settling", {KEEPING, false, FAULT(RECHECKED)}},
    [PROVENANCE] = {"provenance", {KEEPING, false, FAULT(RECHECKED)}},
    [START_OF_TRUST] = {"start-of-trust", {KEEPING, false, FAULT(NO_WINDOW_YET)}},
    [LATE_PUSHES] = {"late-pushes", {KEEPING, false, FAULT(WINDOW_OPEN)}},
    [CLOSINGS] = {"closings", {KEEPING, false, FAULT(WINDOW_OPEN) | FAULT(TRUST_MOVED)}},
    [EXCUSE_UNSEEN] = {"excuse-unseen", {BUILT_IN, false, FAULT(RECHECKED)}},
    [EXCUSE_DELETED] = {"excuse-deleted", {DELETING, false, FAULT(RECHECKED)}},
    [EXCUSE_UNATTESTED] = {"excuse-unattested", {KEEPING, true, FAULT(TIMESTAMPER_DOWN)}},
    [EXCUSE_GRACE] = {"excuse-grace", {KEEPING, true, FAULT(TIMESTAMPER_DOWN)}},
    [EXCUSE_GAP] = {"excuse-gap", {DELETING, false, SHORT_GAPS}},
    [EXCUSE_OUTAGE] = {"excuse-outage", {BUILT_IN, false, FAULT(OLD_MACHINE)}},
    [VANISHED_EVENTS] = {"vanished-events", {DELETING, false, FAULT(RECHECKED)}},
    [DELETED_PLIES] = {"deleted-plies", {DELETING, false, FAULT(RECHECKED)}},
    [DELETION_REQUESTS] = {"deletion-requests", {DELETING, false, SHORT_GAPS}},
    [OUTAGES] = {"outages", {BUILT_IN, false, FAULT(KILLED) | FAULT(FROZEN)}},
    [STATED_OUTAGES] = {"stated-outages", {BUILT_IN, false, FAULT(KILLED) | FAULT(FROZEN)}},
    [ROLLBACK_COUNTER] = {"rollback-counter", {BUILT_IN, false, FAULT(OLD_DATABASE)}},
    [CONTROLS] = {"controls", {KEEPING, false, FAULT(HIDES_PLIES)}},
    [RECEIPTS] = {"receipts", {GUARDED, false, FAULT(WINDOW_OPEN)}},
    [PLUGIN_OUTAGES] = {"plugin-outages", {GUARDED, false, FAULT(RELAY_STALLS)}},
};

static enum mechanism chosen = MECHANISMS;
static bool is_on;
static struct archive real;

const struct setting *sabotage_choose(const char *name)
{
    for (chosen = 0; chosen < MECHANISMS; chosen++)
        if (strcmp(mechanisms[chosen].name, name) == 0)
            return &mechanisms[chosen].setting;
    return NULL;
}

void sabotage_switch(bool on)
{
    is_on = on;
}

bool without(enum mechanism mechanism)
{
    return is_on && chosen == mechanism;
}

void sabotage_settings(struct config *config)
{
    if (without(SETTLING))
        config->settle = 0;
    if (without(START_OF_TRUST))
        config->relays[0].trusted_since = 1;
}

void sabotage_item(struct item *item)
{
    if (without(LATE_PUSHES) && !item->request && item->row.arrival.way == WAY_PUSHED)
        item->row.arrival.sent_after = (int64_t)item->created_at;
    if (without(STATED_OUTAGES) && item->request && item->request->type == REQUEST_OUTAGE)
        item->request->outage.span = (struct span){0, 0};
    if (without(CONTROLS) && item->request && item->request->type == REQUEST_ANSWERS)
        item->request->answers.proved = true;
}

struct detour {
    event_visitor *visit;
    void *reader;
};

static void misreport(void *reader, const struct event *event, const struct delivery *delivery)
{
    const struct detour *detour = reader;
    struct delivery reported = *delivery;
    reported.by_relay |= without(PROVENANCE);
    reported.receipted |= without(RECEIPTS);
    reported.vanished &= !without(VANISHED_EVENTS);
    detour->visit(detour->reader, event, &reported);
}

static bool visit_about(void *context, const struct id *subject, unsigned kind, int64_t relay,
                        event_visitor *visit, void *reader)
{
    return real.about(context, subject, kind, relay, misreport, &(struct detour){visit, reader});
}

static bool find_relay(void *context, const struct id *session,
                       const struct designation *designation, struct session_relay *relay)
{
    bool found = real.relay(context, session, designation, relay);
    if (without(WAITING))
        relay->scanned_at = relay->queried_at = now_ms() / 1000 + 1000;
    if (without(CLOSINGS))
        relay->closing_count = 0;
    return found;
}

static bool find_held(void *context, const struct id *id, bool *held)
{
    bool read = real.holds(context, id, held);
    *held |= without(DELETION_REQUESTS);
    return read;
}

void sabotage_archive(struct archive *archive)
{
    real = *archive;
    archive->about = visit_about;
    archive->relay = find_relay;
    archive->holds = find_held;
}

WRAP(struct span, outage_that_flagged, const struct judging *judging, int loser)
{
    return without(OUTAGES) || without(PLUGIN_OUTAGES) ? (struct span){NEVER, NEVER}
                                                       : __real_outage_that_flagged(judging, loser);
}

/* While a fault is weighed, the rules of the views that would excuse it. */
static const struct invocation *weighed_claim;
static const struct view_rules *excuses;

WRAP(bool, fault_weigh, struct judging *judging, struct invocation *invocation,
     const struct closing *closing)
{
    struct closing told = *closing;
    if (without(EXCUSE_GAP))
        told.coverage = COVERAGE_WHOLE;
    if (without(EXCUSE_OUTAGE))
        judging->record.trust.long_outage.from = NEVER;
    weighed_claim = invocation;
    bool weighed = __real_fault_weigh(judging, invocation, &told);
    weighed_claim = NULL;
    return weighed;
}

static enum presence with_an_excuse_less(const struct view_rules *rules,
                                         const struct held_ply *held, int64_t *timing)
{
    int64_t recorded = *timing;
    enum presence presence = excuses->presence(rules, held, timing);
    bool deleted = ply_removal(rules->record, held)->vanished_at != NEVER;
    if (*timing != recorded && without(EXCUSE_UNATTESTED))
        return PLY_ABSENT;
    return presence == PLY_OPTIONAL && without(deleted ? EXCUSE_DELETED : EXCUSE_UNSEEN)
               ? PLY_PRESENT
               : presence;
}

WRAP(enum view_search, views_search, const struct view_rules *rules, bool *used, size_t *length)
{
    if (!weighed_claim)
        return without(DELETED_PLIES) ? VIEW_NONE : __real_views_search(rules, used, length);
    if (without(EXCUSE_GRACE) && rules->invocation != weighed_claim)
        return VIEW_NONE;
    struct view_rules narrowed = *rules;
    excuses = rules;
    narrowed.presence = with_an_excuse_less;
    if (without(EXCUSE_GRACE))
        narrowed.earliest = rules->invocation->timing.at;
    return __real_views_search(&narrowed, used, length);
}
