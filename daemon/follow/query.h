/*
 * Queries fetch everything that some selections find, and submit it. They take turns at a few
 * subscription ids, at the relay's pace. A query's owner looks at its state on each tick.
 */
#pragma once

#include "daemon/follow/live.h"
#include "daemon/follow/paging.h"

/* All those of one connection. */
struct queries;

struct queries *queries_create(struct upstream *upstream, struct timers *timers,
                               struct complaints *complaints, struct relay_limits *limits,
                               struct submitter *submitter, struct live *live);

/* After each of its queries. */
void queries_destroy(struct queries *queries);

/* False when they have failed for so long that a new connection may do better. */
bool queries_tick(struct queries *queries);

/* False when no query waits for it. */
bool queries_receive(struct queries *queries, const struct relay_message *message);

/* The relay said something that may have been meant for any. True if it was a NIP-77 request's. */
bool queries_doubt(struct queries *queries, const struct relay_message *message);

/* The kinds of the events that came since the last call, and of all that ever did. */
unsigned queries_take_kinds(struct queries *queries);
unsigned queries_all_kinds(const struct queries *queries);

struct query_plan {
    struct paging_plan paging;
    int64_t begun_at;         /* its events count as sent no earlier */
    enum hindrance hindrance; /* of its failures */
    uint64_t submits_from;    /* older events are only looked at */

    /* If not NULL, called for each event with a true id, perhaps more than once. */
    void (*found)(void *owner, const struct event *event);
    void *owner;
};

enum query_state {
    QUERY_RUNNING,
    QUERY_FAILED, /* a page proved nothing, time and again; query_resume asks for it once more */
    QUERY_ENDED
};

struct query;

/* NULL when out of memory. Add selections to its paging at once. */
struct query *query_create(struct queries *queries, const struct query_plan *plan);
void query_destroy(struct query *query);

struct paging *query_paging(const struct query *query);
enum query_state query_state(const struct query *query);
void query_resume(struct query *query);

/* Whether the relay owes it an answer. */
bool query_is_waiting(const struct query *query);
