#include "daemon/follow/session_query.h"

#include "daemon/follow/bounds.h"
#include "storage/deletions.h"
#include "storage/ledger.h"

#include <stdlib.h>

enum stage {
    STAGE_EVIDENCE,
    STAGE_LOOK_UP,
    STAGE_ATTESTATIONS,
    STAGE_DELETIONS,
    STAGE_COUNT
};

struct asked_session {
    struct inquiry inquiry;
    struct session_answer answer;
    bool returned;          /* its Game Session came with the evidence, and so is its control */
    bool crowded_by_rivals; /* which excuses it if it did not */
};

struct session_query {
    struct queries *queries;
    struct complaints *complaints;
    struct live *live;
    struct store *store;
    int64_t relay, begun_at;

    enum stage stage;
    struct query *query;
    enum session_query_state state;
    bool contradicted;
    struct buffer returned;    /* the ids of Game Sessions and Plies */
    struct buffer conclusions; /* their ids */
    struct buffer crowd;       /* ids to look up, from seconds that the relay can't list */

    size_t count;
    struct asked_session sessions[];
};

struct session_query *session_query_create(struct queries *queries, struct complaints *complaints,
                                           struct live *live, struct store *store, int64_t relay,
                                           const struct inquiry *inquiries, size_t count,
                                           int64_t begun_at)
{
    struct session_query *query = malloc(sizeof *query + count * sizeof *query->sessions);
    if (!query)
        return NULL;
    *query =
        (struct session_query){queries, complaints, live, store, relay, begun_at, .count = count};
    for (size_t i = 0; i < count; i++)
        query->sessions[i] =
            (struct asked_session){inquiries[i], .answer = {.session = inquiries[i].session,
                                                            .conclusive = inquiries[i].conclusive}};
    return query;
}

void session_query_destroy(struct session_query *query)
{
    if (!query)
        return;
    query_destroy(query->query);
    buffer_finish(&query->returned);
    buffer_finish(&query->conclusions);
    buffer_finish(&query->crowd);
    free(query);
}

/* -1 for a stranger. */
static int seat_of(const struct inquiry *inquiry, const struct id *pubkey)
{
    for (int seat = 0; seat < 2; seat++)
        if (id_equal(&inquiry->players[seat], pubkey))
            return seat;
    return -1;
}

static void take_game_session(struct session_query *query, const struct event *event)
{
    struct id founding = event_subject(event);
    for (struct asked_session *one = query->sessions; one < query->sessions + query->count; one++) {
        if (!one->inquiry.conclusive || !id_equal(&one->inquiry.session, &event->id))
            continue;
        query->contradicted |= query->stage == STAGE_LOOK_UP && !one->returned &&
                               !one->crowded_by_rivals &&
                               seat_of(&one->inquiry, &event->pubkey) >= 0 &&
                               id_equal(&founding, &one->inquiry.founding);
        one->returned = true;
    }
}

static void take_event(void *owner, const struct event *event)
{
    struct session_query *query = owner;
    struct buffer *ids = event->kind == KIND_CONCLUSION ? &query->conclusions : &query->returned;
    if (event->kind == KIND_GAME_SESSION)
        take_game_session(query, event);
    if (!(kinds_of(event->kind) & KINDS_OF_SESSIONS))
        return;
    ids->failed |= ids->size >= QUERY_IDS_MAX * sizeof event->id;
    buffer_add(ids, &event->id, sizeof event->id);
}

/* What the stage wants of one session, for that list of its filter. */
static void gather(enum stage stage, enum list list, const struct asked_session *one,
                   struct buffer *pool)
{
    const struct inquiry *inquiry = &one->inquiry;
    if (stage == STAGE_LOOK_UP && list == LIST_IDS) {
        buffer_add(pool, inquiry->ids, inquiry->id_count * sizeof *inquiry->ids);
        if (inquiry->conclusive && !one->returned)
            buffer_add(pool, &inquiry->session, sizeof inquiry->session);
    } else if (!inquiry->conclusive) {
        return;
    } else if (stage == STAGE_EVIDENCE && list == LIST_SUBJECTS) {
        buffer_add(pool, &inquiry->session, sizeof inquiry->session);
        buffer_add(pool, &inquiry->founding, sizeof inquiry->founding);
    } else if (list == LIST_AUTHORS && (stage == STAGE_EVIDENCE ||
                                        (stage == STAGE_DELETIONS && inquiry->wants_deletions))) {
        /* Only the players' events count, so strangers can't crowd them out of a page. */
        buffer_add(pool, inquiry->players, sizeof inquiry->players);
    } else if (stage == STAGE_ATTESTATIONS && inquiry->attested && list != LIST_IDS) {
        buffer_add(pool, list == LIST_AUTHORS ? &inquiry->timestamper : &inquiry->session,
                   sizeof(struct id));
    }
}

static uint64_t deletions_since(const struct session_query *query)
{
    int64_t since = NEVER;
    for (size_t i = 0; i < query->count; i++) {
        const struct inquiry *inquiry = &query->sessions[i].inquiry;
        if (inquiry->wants_deletions && inquiry->deletions_since < since)
            since = inquiry->deletions_since;
    }
    /* A second more, for a relay that takes `since` for exclusive. */
    return since > 0 ? (uint64_t)since - 1 : 0;
}

/* The evidence has one filter for its three kinds, so that each is a control for the others. */
static bool begin_stage(struct session_query *query)
{
    static const struct {
        unsigned kinds, vouched;
    } stages[STAGE_COUNT] = {
        [STAGE_EVIDENCE] = {KINDS_OF_SESSIONS, KINDS_OF_SESSIONS},
        [STAGE_LOOK_UP] = {KINDS_RULE_SYSTEM | KINDS_FOUNDING | KINDS_GAME_SESSION, 0},
        [STAGE_ATTESTATIONS] = {KINDS_ATTESTATION, KINDS_ATTESTATION},
        [STAGE_DELETIONS] = {KINDS_DELETION, 0},
    };
    enum stage stage = query->stage;
    bool conclusive = false;
    for (size_t i = 0; i < query->count; i++)
        conclusive |= query->sessions[i].inquiry.conclusive;
    struct query_plan plan = {{.empty_pages_believed = !conclusive,
                               .vouched = stages[stage].vouched,
                               .events_max = stage == STAGE_DELETIONS ? DELETIONS_MAX : 0},
                              .begun_at = query->begun_at,
                              .hindrance = conclusive ? HINDERS_PROOFS : HINDERS_NOTHING,
                              .found = take_event,
                              .owner = query};
    if (!(query->query = query_create(query->queries, &plan)))
        return false;

    struct paging *paging = query_paging(query->query);
    struct buffer *pool = paging_pool(paging);
    struct selection selection = {stages[stage].kinds, .until = FOREVER,
                                  .since = stage == STAGE_DELETIONS ? deletions_since(query) : 0};
    for (enum list list = 0; list < LIST_COUNT; list++) {
        size_t size = pool->size;
        for (size_t i = 0; i < query->count; i++)
            gather(stage, list, &query->sessions[i], pool);
        if (stage == STAGE_ATTESTATIONS && list == LIST_SUBJECTS && pool->size > size) {
            buffer_add(pool, query->returned.bytes, query->returned.size);
            buffer_add(pool, query->conclusions.bytes, query->conclusions.size);
        }
        if (stage == STAGE_LOOK_UP && list == LIST_IDS && query->crowd.size > 0) {
            buffer_add(pool, query->crowd.bytes, query->crowd.size);
            selection.kinds |= KINDS_PLY;
        }
        selection.lists[list] = slice_close(pool, size);
    }
    if (selection_width(&selection) > 0)
        paging_add(paging, selection, false);
    return true;
}

static void limit_answer(struct session_query *query, struct session_answer *answer,
                         uint64_t second)
{
    int64_t time = second < INT64_MAX ? (int64_t)second : INT64_MAX;
    if (!answer->crowded || time < answer->crowded_at)
        answer->crowded_at = time;
    answer->crowded = true;
    complain(query->complaints, HINDERS_NOTHING,
             "one key has more events in one second than it will list, so what depends on them "
             "stays pending (NIP-77 would list them)",
             text_of(""));
}

/*
 * If all the events of such a second were pushed to us, on this connection or an earlier one, we
 * can ask for them by id, and so tell which have vanished.
 */
static bool list_as_pushed(struct session_query *query, const struct inquiry *inquiry,
                           const struct unlisted *unlisted)
{
    uint64_t date = unlisted->second;
    store_begin_reading(query->store);
    bool pushed = live_covers(query->live, date) ||
                  (!inquiry->attested && date < (uint64_t)query->begun_at &&
                   store_has_watched(query->store, query->relay, &inquiry->session, (int64_t)date));
    if (pushed && unlisted->kinds != KINDS_CONCLUSION)
        store_list_standing(query->store, &unlisted->subject, kinds_highest(unlisted->kinds),
                            &unlisted->author, date, &query->crowd);
    return store_commit(query->store) && pushed && !query->crowd.failed;
}

static void weigh_unlisted(struct session_query *query, struct asked_session *one,
                           const struct unlisted *unlisted)
{
    const struct inquiry *inquiry = &one->inquiry;
    int seat = seat_of(inquiry, &unlisted->author);
    if (query->stage == STAGE_ATTESTATIONS) {
        if (inquiry->attested && id_equal(&inquiry->timestamper, &unlisted->author))
            limit_answer(query, &one->answer, unlisted->second);
    } else if (query->stage == STAGE_DELETIONS) {
        if (seat >= 0 && unlisted->second >= (uint64_t)inquiry->deletions_since)
            one->answer.deletions_listed[seat] = false;
    } else if (seat >= 0) {
        bool rivals = unlisted->kinds == KINDS_GAME_SESSION;
        if (!id_equal(&unlisted->subject, rivals ? &inquiry->founding : &inquiry->session))
            return;
        one->crowded_by_rivals |= rivals;
        /* The date of an attested event says nothing of when it counts. */
        if (!list_as_pushed(query, inquiry, unlisted))
            limit_answer(query, &one->answer, inquiry->attested ? 0 : unlisted->second);
    }
}

static enum session_query_state end_stage(struct session_query *query)
{
    const struct paging_outcome *outcome = paging_outcome(query_paging(query->query));
    if (query_state(query->query) == QUERY_FAILED)
        return outcome->hidden ? SESSIONS_UNPROVABLE : SESSIONS_UNPROVED;
    if (query->contradicted || outcome->cut || query->returned.failed ||
        query->conclusions.failed) {
        complain(query->complaints, HINDERS_PROOFS,
                 "its answer about a game leaves out events that it holds (a failing database "
                 "usually causes this)",
                 text_of(""));
        return SESSIONS_UNPROVED;
    }
    for (struct asked_session *one = query->sessions; one < query->sessions + query->count; one++) {
        struct session_answer *answer = &one->answer;
        if (!one->inquiry.conclusive)
            continue;
        if (query->stage == STAGE_DELETIONS && one->inquiry.wants_deletions)
            answer->deletions_asked = answer->deletions_listed[0] = answer->deletions_listed[1] =
                true;
        for (size_t at = 0; at < outcome->unlisted.size; at += sizeof(struct unlisted))
            weigh_unlisted(query, one, (const struct unlisted *)(outcome->unlisted.bytes + at));
        if (query->stage + 1 == STAGE_COUNT)
            complaints_withdraw(query->complaints, HINDERS_PROOFS);
    }
    return ++query->stage == STAGE_COUNT ? SESSIONS_PROVED : SESSIONS_ASKING;
}

enum session_query_state session_query_advance(struct session_query *query)
{
    while (query->state == SESSIONS_ASKING) {
        if (!query->query && !begin_stage(query))
            return query->state = SESSIONS_UNPROVABLE;
        if (query_state(query->query) == QUERY_RUNNING)
            break;
        query->state = end_stage(query);
        query_destroy(query->query);
        query->query = NULL;
    }
    return query->state;
}

bool session_query_is_waiting(const struct session_query *query)
{
    return query_is_waiting(query->query);
}

void session_query_write_answers(const struct session_query *query, struct buffer *tail)
{
    for (size_t i = 0; i < query->count; i++)
        buffer_add(tail, &query->sessions[i].answer, sizeof(struct session_answer));
    buffer_add(tail, query->returned.bytes, query->returned.size);
    buffer_add(tail, query->conclusions.bytes, query->conclusions.size);
}
