/*
 * What is left to fetch of some selections, and what each page proves: through silent caps, failed
 * reads, hidden kinds and crowded seconds. It sends nothing itself.
 */
#pragma once

#include "daemon/follow/page.h"
#include "daemon/follow/relay_limits.h"

struct paging_plan {
    /* An empty first page is believed only beside a control, unless it is asked for this often. */
    unsigned empty_pages_believed;
    unsigned vouched; /* kinds that the relay must show, before their absence is believed */
    uint64_t floor;   /* stop once `lookback` events, and at least one, are older than this */
    size_t lookback;
    size_t first_limit;  /* if not 0, for the first page */
    size_t events_max;   /* if not 0, give up on an author who has more */
    bool counts_nothing; /* if nothing came, see whether the relay will count that */
};

/* From `second` back, or just in it, there were more such events than the relay would list. */
struct unlisted {
    unsigned kinds;
    struct id author, subject; /* zero where the selection names none */
    uint64_t second;
};

struct paging_outcome {
    bool cut;               /* something may be missing, apart from what is unlisted */
    struct buffer unlisted; /* struct unlisted */
    unsigned kinds;         /* of the events that came */
    size_t recent;          /* how many were not older than the floor */
    size_t first_pages;     /* how many filters its selections came to */
    uint64_t reached;       /* nothing later than this is left to fetch */
    unsigned hidden;        /* after PAGE_LACKS_CONTROL, the kinds of which none came */
    bool declared_empty;    /* a relay that hides nothing said that it has none */
    bool count_denied;      /* it said that it would count only the events that involve us */
};

enum paging_need {
    PAGING_PAGE,
    PAGING_PROBE, /* a wider filter, to see how large a page can be */
    PAGING_LIST,  /* the ids of one second, by NIP-77 */
    PAGING_COUNT, /* by NIP-45 */
    PAGING_DONE
};

enum page_fault {
    PAGE_SOUND,
    PAGE_DISORDERED,
    PAGE_CONTRADICTED,
    PAGE_LACKS_CONTROL
};

struct paging;

struct paging *paging_create(struct relay_limits *limits, struct paging_plan plan, uint64_t seed);
void paging_destroy(struct paging *paging);

/* Where the selections' ids go. */
struct buffer *paging_pool(struct paging *paging);

/* The last added is fetched first. With `resumed`, an event dated `until` is known to be there. */
void paging_add(struct paging *paging, struct selection selection, bool resumed);

enum paging_need paging_need(struct paging *paging);

/* Appends the filters for that need, and readies itself for their answer. */
struct req_size paging_ask(struct paging *paging, struct buffer *out);

/* A RELAY_EVENT or RELAY_BAD_EVENT of the answer. If it is wanted, call paging_take. */
bool paging_wants(struct paging *paging, const struct relay_message *message);
bool paging_has_taken(const struct paging *paging, const struct event *event);
void paging_take(struct paging *paging, const struct relay_message *message, bool sound);

/* A message of the answer could not be read. It would come again, so paging goes on. */
void paging_lose_message(struct paging *paging);

/* After a fault, the same is needed again. */
enum page_fault paging_end_page(struct paging *paging, const struct relay_message *eose);
void paging_end_probe(struct paging *paging);
void paging_end_count(struct paging *paging, bool denied);

/* NULL when the relay would not list them. */
void paging_end_list(struct paging *paging, const struct buffer *ids);

const struct paging_outcome *paging_outcome(const struct paging *paging);
