/*
 * Fetches everything that some selections find, through silent caps and crowded seconds, and
 * submits it. Its owner looks at `state` on each tick.
 */
#pragma once

#include "base/id_map.h"
#include "daemon/follow/selection.h"
#include "nostr/relay_message.h"

struct follower;

enum query_state {
    QUERY_IDLE,
    QUERY_READY,   /* it has a page to ask for, when the relay may be asked */
    QUERY_PAGING,  /* these three wait for the relay */
    QUERY_PROBING, /* to see how large a page can be */
    QUERY_LISTING, /* with NIP-77 */
    QUERY_FAILED,  /* a page proved nothing; query_resume asks for it again */
    QUERY_ENDED
};

/* What is left to fetch of one selection. */
struct part {
    struct selection selection;
    bool listed;     /* the relay has said that it holds its ids */
    size_t cap;      /* if not 0, a page of this size was seen to be cut */
    size_t believed; /* if not 0, the size of the page that we took for all of second until + 1 */
};

/* The dates of some events. */
struct spread {
    size_t count;
    uint64_t oldest, newest;
};

struct page {
    uint64_t limit;      /* that we asked with */
    size_t size;         /* all that came */
    size_t strays;       /* of those, events that the filter does not match */
    struct spread sound; /* those that match, and whose id is right */
    struct spread unsound;
};

/* A sound event in the oldest second of a page. */
struct sighting {
    struct id id, author, subject;
    uint64_t mark; /* tells it from a copy with another signature */
};

struct query {
    enum query_state state;
    bool cut;         /* something may be missing, even if it ends */
    uint64_t reached; /* nothing later than this is left to fetch */

    /* Set between query_begin and query_resume. */
    struct buffer pool;  /* of the selections' ids */
    bool collects;       /* fill `found` */
    bool only_looks;     /* submit nothing */
    uint64_t floor;      /* stop once CATCH_UP_LOOKBACK events older than this have come */
    struct buffer found; /* the id of each sound event, perhaps more than once */

    /* Private to query.c and paging.c. */
    int64_t begun_at;
    struct buffer parts; /* a stack; the last is being fetched */
    char name[24];
    int64_t heard_by, ended_by; /* deadlines */
    int64_t asked_at;
    unsigned refusals;
    size_t below_floor;
    struct page page;
    bool probed;
    size_t probe_size, empty_lists;
    struct buffer listed; /* ids from NIP-77 */
    struct buffer tail;   /* struct sighting, of this page */
    struct id_map known;  /* marks of what earlier pages brought from known_second */
    uint64_t known_second;
    struct buffer answered; /* for a part with ids: a byte for each, set when it has come */
};

/* Events will be stamped as asked for at `begun_at`. */
void query_begin(struct follower *follower, struct query *query, int64_t begun_at);

/* The last one added is fetched first. */
void query_add(struct query *query, struct part part);

/* Starts it, or tries again after a failure. */
void query_resume(struct follower *follower, struct query *query);

/* Leaves it idle, and frees its memory. */
void query_finish(struct follower *follower, struct query *query);

void query_tick(struct follower *follower, struct query *query);

/* A message for its subscription. */
void query_receive(struct follower *follower, struct query *query,
                   const struct relay_message *message);

/* The relay said something that may have been meant for any query. */
void query_doubt(struct follower *follower, struct query *query,
                 const struct relay_message *message);

static inline bool query_waits(const struct query *query)
{
    return query->state >= QUERY_PAGING && query->state <= QUERY_LISTING;
}

static inline struct part *query_part(const struct query *query)
{
    return (struct part *)(query->parts.bytes + query->parts.size) - 1;
}
