#include "daemon/follow/query.h"

#include "daemon/follow/bounds.h"
#include "nostr/negentropy.h"
#include "validator/kinds.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PAGE_FAILURES_MAX = 3,
    EMPTY_LISTS_MAX = 8,
    /* Pages in a row without an answer, before the connection is blamed. */
    UNANSWERED_MAX = 4
};

/*
 * Room for one page at a time. Its ids are used again, so that a CLOSE which the relay drops leaks
 * nothing. It has two, since events may be pushed under the last one until its CLOSE is read.
 */
struct query_slot {
    struct query *query;
    unsigned turn;
    unsigned editions[2]; /* an id is replaced when an answer may still come under it */
    char id[32];
    enum paging_need need;
    struct req_size size;
    int64_t asked_at, heard_by, ended_by;
    bool noticed, rebuked;
    char notice[COMPLAINT_MAX];
    struct buffer listed; /* ids from NIP-77 */
    unsigned empty_lists;
};

struct query {
    struct queries *queries;
    struct query *next; /* in the order of their turns */
    struct query_plan plan;
    struct paging *paging;
    struct query_slot *slot;
    unsigned failures;
    int64_t retry_ms;
};

struct queries {
    struct upstream *upstream;
    struct timers *timers;
    struct complaints *complaints;
    struct relay_limits *limits;
    struct submitter *submitter;
    struct live *live;

    struct query *first;
    struct query_slot slots[QUERY_SLOTS];
    unsigned new_kinds, all_kinds;
    unsigned unanswered;
    int64_t unanswered_since;
};

struct queries *queries_create(struct upstream *upstream, struct timers *timers,
                               struct complaints *complaints, struct relay_limits *limits,
                               struct submitter *submitter, struct live *live)
{
    struct queries *queries = malloc(sizeof *queries);
    if (queries)
        *queries = (struct queries){upstream, timers, complaints, limits, submitter, .live = live};
    return queries;
}

void queries_destroy(struct queries *queries)
{
    assert(!queries || !queries->first);
    free(queries);
}

/* Takes it out of the line if it is there, and returns the line's end. */
static struct query **leave_line(struct query *query)
{
    struct query **place = &query->queries->first;
    while (*place) {
        if (*place == query)
            *place = query->next;
        else
            place = &(*place)->next;
    }
    query->next = NULL;
    return place;
}

struct query *query_create(struct queries *queries, const struct query_plan *plan)
{
    struct query *query = malloc(sizeof *query);
    if (!query)
        return NULL;
    *query = (struct query){queries, .plan = *plan};
    query->paging = paging_create(queries->limits, plan->paging, dice_roll(&queries->timers->dice));
    if (!query->paging) {
        free(query);
        return NULL;
    }
    *leave_line(query) = query;
    return query;
}

enum ending {
    ENDED_BY_RELAY, /* closing what it doesn't have may earn a NOTICE, which spoils other pages */
    ENDED_BY_US,
    ABANDONED
};

static void free_slot(struct query *query, enum ending ending)
{
    struct query_slot *slot = query->slot;
    if (ending != ENDED_BY_RELAY)
        upstream_send_close(query->queries->upstream,
                            slot->need == PAGING_LIST ? "NEG-CLOSE" : "CLOSE", slot->id);
    slot->editions[slot->turn] += ending == ABANDONED;
    buffer_finish(&slot->listed);
    slot->query = NULL;
    query->slot = NULL;
    timers_wake(query->queries->timers);
}

void query_destroy(struct query *query)
{
    if (!query)
        return;
    if (query->slot)
        free_slot(query, ABANDONED);
    leave_line(query);
    paging_destroy(query->paging);
    free(query);
}

struct paging *query_paging(const struct query *query)
{
    return query->paging;
}

enum query_state query_state(const struct query *query)
{
    bool done = !query->slot && paging_need(query->paging) == PAGING_DONE;
    return done ? QUERY_ENDED : query->failures >= PAGE_FAILURES_MAX ? QUERY_FAILED : QUERY_RUNNING;
}

void query_resume(struct query *query)
{
    query->failures = 0;
}

bool query_is_waiting(const struct query *query)
{
    return query && query->slot;
}

static void ask(struct query *query, struct query_slot *slot, size_t others)
{
    struct queries *queries = query->queries;
    enum paging_need need = paging_need(query->paging);
    int64_t now = timers_attentive_ms(queries->timers);
    /* A relay that does not list NIP-77 may just ignore it. */
    bool long_shot = need == PAGING_LIST && queries->limits->nip77 == NIP77_UNLISTED;
    *slot = (struct query_slot){query,
                                !slot->turn,
                                {slot->editions[0], slot->editions[1]},
                                .need = need,
                                .asked_at = timers_relay_time(queries->timers),
                                .heard_by = now + (long_shot ? NOTICE_DELAY : ANSWER_TIMEOUT),
                                .ended_by = now + PAGE_TIMEOUT};
    snprintf(slot->id, sizeof slot->id, "q%td%c%u", slot - queries->slots, slot->turn ? 'a' : 'b',
             slot->editions[slot->turn]);
    query->slot = slot;
    *leave_line(query) = query;

    const char *verb = need == PAGING_LIST ? "NEG-OPEN" : need == PAGING_COUNT ? "COUNT" : "REQ";
    struct buffer *out = upstream_begin_message(queries->upstream, verb);
    buffer_printf(out, "\"%s\",", slot->id);
    slot->size = paging_ask(query->paging, out);
    slot->size.of[MEASURE_QUERIES] = others + 1;
    if (need == PAGING_LIST)
        buffer_add_string(out, ",\"" NEGENTROPY_OPENING "\"");
    upstream_send(queries->upstream);
    limits_count_filters(queries->limits, slot->size.of[MEASURE_FILTERS]);
}

static void fail_page(struct query *query, bool counts, const char *why, struct text said)
{
    complain(query->queries->complaints, query->plan.hindrance, why, said);
    query->retry_ms = timers_retry_at(query->queries->timers, query->failures);
    query->failures += counts;
}

/* The relay won't answer. We can do without a probe, a count or a list, but not without a page. */
static void give_up(struct query *query, enum ending ending, bool resizable, const char *why,
                    struct text said)
{
    struct queries *queries = query->queries;
    struct relay_limits *limits = queries->limits;
    const struct query_slot *slot = query->slot;
    free_slot(query, ending);
    if (slot->rebuked) {
        complain(queries->complaints, HINDERS_ASKING, "it says that we ask too often", said);
    } else if (slot->need == PAGING_PROBE) {
        paging_end_probe(query->paging);
    } else if (slot->need == PAGING_COUNT) {
        /* strfry's words. Others refuse to count for reasons that say nothing of the kind. */
        static const char denial[] = "events you are involved in";
        paging_end_count(query->paging, memmem(said.bytes, said.size, denial, strlen(denial)));
    } else if (slot->need == PAGING_LIST) {
        if (limits->nip77 != NIP77_WORKS)
            limits->nip77 = NIP77_ABSENT;
        paging_end_list(query->paging, NULL);
    } else {
        if (queries->unanswered++ == 0)
            queries->unanswered_since = timers_attentive_ms(queries->timers);
        fail_page(query, !resizable || !limits_lower(limits, slot->size), why, said);
    }
}

static void give_up_for_notice(struct query *query, enum ending ending)
{
    give_up(query, ending, true, "it sent a notice during a query", text_of(query->slot->notice));
}

static void take_refusal(struct query *query, const struct relay_message *message)
{
    if ((query->slot->rebuked = relay_says_slow_down(message)))
        limits_slow_down(query->queries->limits);
    if (relay_reason_is(message, "auth-required:") || relay_reason_is(message, "restricted:"))
        give_up(query, ENDED_BY_RELAY, false,
                "it denies us a query (a list of members, or a Sanki kind in strfry's "
                "auth.restrictedReadKinds, usually causes this)",
                message->text.raw);
    else
        give_up(query, ENDED_BY_RELAY, true,
                "it refused a query (strfry's filterValidation usually causes this)",
                message->text.raw);
}

static void take_list(struct query *query, const struct relay_message *message)
{
    struct query_slot *slot = query->slot;
    struct buffer *out = upstream_begin_message(query->queries->upstream, "NEG-MSG");
    buffer_printf(out, "\"%s\",\"", slot->id);
    size_t before = slot->listed.size;
    enum negentropy_step step = negentropy_read(message->text.raw, &slot->listed, out);
    bool endless = step == NEGENTROPY_MORE && slot->listed.size == before &&
                   ++slot->empty_lists > EMPTY_LISTS_MAX;
    if (step == NEGENTROPY_FAULT || endless || slot->listed.failed ||
        slot->listed.size > QUERY_IDS_MAX * sizeof(struct id)) {
        give_up(query, ABANDONED, false, "", text_of(""));
    } else if (step == NEGENTROPY_MORE) {
        buffer_add_char(out, '"');
        upstream_send(query->queries->upstream);
    } else {
        query->queries->limits->nip77 = NIP77_WORKS;
        paging_end_list(query->paging, &slot->listed);
        free_slot(query, ENDED_BY_US);
    }
}

static void fail_for(struct query *query, enum page_fault fault)
{
    unsigned hidden = paging_outcome(query->paging)->hidden;
    char why[COMPLAINT_MAX];
    const char *said =
        fault == PAGE_DISORDERED ? "its answers are out of order, or not within their dates"
        : fault == PAGE_CONTRADICTED
            ? "its answers contradict each other (a failing database usually causes this)"
            : "it answers with nothing, even where it has events (a failing "
              "database, or nostr-rs-relay's limit_scrapers, usually causes this)";
    if (fault == PAGE_LACKS_CONTROL && hidden) {
        snprintf(why, sizeof why,
                 "it shows no %s at all, so it can't prove that none is missing (if it has any, "
                 "kind %u in strfry's auth.restrictedReadKinds usually causes this)",
                 kind_name(kinds_highest(hidden)), kinds_highest(hidden));
        said = why;
    }
    fail_page(query, true, said, text_of(""));
}

static void take_eose(struct query *query, const struct relay_message *message)
{
    struct queries *queries = query->queries;
    const struct query_slot *slot = query->slot;
    live_confirm(queries->live, slot->asked_at);
    if (slot->noticed) {
        give_up_for_notice(query, ENDED_BY_US);
        return;
    }
    free_slot(query, ENDED_BY_US);
    queries->unanswered = 0;
    limits_speed_up(queries->limits);
    limits_note_answer(queries->limits,
                       (struct req_size){.of[MEASURE_QUERIES] = slot->size.of[MEASURE_QUERIES]});
    complaints_withdraw(queries->complaints, HINDERS_ASKING);
    enum page_fault fault = PAGE_SOUND;
    if (slot->need == PAGING_PROBE)
        paging_end_probe(query->paging);
    else
        fault = paging_end_page(query->paging, message);
    if (fault == PAGE_SOUND)
        query->failures = 0;
    else
        fail_for(query, fault);
}

static void take_event(struct query *query, const struct relay_message *message)
{
    struct queries *queries = query->queries;
    const struct event *event = message->verb == RELAY_EVENT ? message->event : NULL;
    enum outcome outcome = OUTCOME_UNDECIDED;
    if (!paging_wants(query->paging, message))
        return;
    if (!event ||
        (event->created_at >= query->plan.submits_from && !paging_has_taken(query->paging, event)))
        outcome = submit_event(queries->submitter, message, WAY_FETCHED, query->plan.begun_at);
    if (outcome == OUTCOME_FAILED)
        paging_lose_message(query->paging);
    paging_take(query->paging, message, outcome == OUTCOME_UNDECIDED);
    if (outcome != OUTCOME_UNDECIDED || !event)
        return;
    queries->new_kinds |= kinds_of(event->kind);
    queries->all_kinds |= queries->new_kinds;
    live_audit(queries->live, event);
    if (query->plan.found)
        query->plan.found(query->plan.owner, event);
}

static void doubt(struct query *query, const struct relay_message *message)
{
    struct query_slot *slot = query->slot;
    bool rebuked = message->verb == RELAY_NOTICE && relay_says_slow_down(message);
    if (slot->need == PAGING_LIST && !rebuked) {
        give_up(query, query->queries->limits->nip77 == NIP77_WORKS ? ABANDONED : ENDED_BY_RELAY,
                false, "", text_of(""));
    } else if (message->verb != RELAY_NOTICE) {
        paging_lose_message(query->paging);
    } else if (!slot->noticed) {
        /* The page is spoilt, but its id is free again only once its answer has ended. */
        slot->noticed = true;
        slot->rebuked = rebuked;
        slot->heard_by = timers_attentive_ms(query->queries->timers) + NOTICE_DELAY;
        snprintf(slot->notice, sizeof slot->notice, "%.*s", (int)message->text.raw.size,
                 message->text.raw.bytes);
    }
}

bool queries_receive(struct queries *queries, const struct relay_message *message)
{
    struct query_slot *slot = queries->slots;
    while (!slot->query || !text_is(message->subject, slot->id))
        if (++slot == queries->slots + QUERY_SLOTS)
            return false;
    enum relay_verb verb = message->verb;
    bool listing = slot->need == PAGING_LIST;
    slot->heard_by =
        timers_attentive_ms(queries->timers) + (slot->noticed ? NOTICE_DELAY : ANSWER_TIMEOUT);
    if (verb == RELAY_EVENT || verb == RELAY_BAD_EVENT)
        take_event(slot->query, message);
    else if (verb == RELAY_CLOSED || verb == RELAY_NEG_ERR)
        take_refusal(slot->query, message);
    else if (slot->need == PAGING_COUNT && (verb == RELAY_COUNT || verb == RELAY_EOSE))
        give_up(slot->query, ENDED_BY_RELAY, false, "", text_of(""));
    else if (verb == RELAY_NEG_MSG && listing)
        take_list(slot->query, message);
    else if (verb == RELAY_EOSE && !listing)
        take_eose(slot->query, message);
    else
        doubt(slot->query, message);
    return true;
}

bool queries_doubt(struct queries *queries, const struct relay_message *message)
{
    bool listing = false;
    for (struct query_slot *slot = queries->slots; slot < queries->slots + QUERY_SLOTS; slot++) {
        listing |= slot->query && slot->need == PAGING_LIST;
        if (slot->query)
            doubt(slot->query, message);
    }
    return listing;
}

static void check_deadlines(struct query *query)
{
    struct queries *queries = query->queries;
    const struct query_slot *slot = query->slot;
    if (!timers_overdue(queries->timers, slot->heard_by) &&
        !timers_overdue(queries->timers, slot->ended_by))
        return;
    if (slot->noticed) {
        /* A relay that said "too fast" has dropped the REQ, so nothing more will come. */
        give_up_for_notice(query, slot->rebuked ? ENDED_BY_RELAY : ABANDONED);
        return;
    }
    if (slot->need == PAGING_PAGE)
        limits_slow_down(queries->limits);
    give_up(query, ABANDONED, true, "it did not finish a query in time", text_of(""));
}

/* Gives the first query in the line that can use one a slot. */
static bool take_a_turn(struct queries *queries)
{
    struct query_slot *vacant = NULL;
    size_t busy = 0;
    for (size_t i = QUERY_SLOTS; i-- > 0;) {
        busy += queries->slots[i].query != NULL;
        vacant = queries->slots[i].query ? vacant : &queries->slots[i];
    }
    if (!vacant || busy >= queries->limits->allowed.of[MEASURE_QUERIES])
        return false;
    for (struct query *query = queries->first; query; query = query->next) {
        if (!query->slot && query_state(query) == QUERY_RUNNING &&
            timers_reached(queries->timers, query->retry_ms) &&
            limits_allow_query(queries->limits)) {
            ask(query, vacant, busy);
            return true;
        }
    }
    return false;
}

bool queries_tick(struct queries *queries)
{
    for (size_t i = 0; i < QUERY_SLOTS; i++)
        if (queries->slots[i].query)
            check_deadlines(queries->slots[i].query);
    if (queries->unanswered >= UNANSWERED_MAX &&
        timers_overdue(queries->timers, queries->unanswered_since + FAILING_QUERIES_MAX)) {
        queries->unanswered = 0;
        return false;
    }
    while (take_a_turn(queries))
        continue;
    return true;
}

unsigned queries_take_kinds(struct queries *queries)
{
    unsigned kinds = queries->new_kinds;
    queries->new_kinds = 0;
    return kinds;
}

unsigned queries_all_kinds(const struct queries *queries)
{
    return queries->all_kinds;
}
