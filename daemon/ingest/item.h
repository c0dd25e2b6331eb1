/*
 * One piece of work for the writer: an event to store, or a request. Items are applied and
 * completed in the order of submission, but that one marked `ahead` may pass those that are not.
 * So a request sees every event that was submitted before it.
 */
#pragma once

#include "daemon/ingest/requests.h"

enum {
    /* Larger events are kept only if they are well-formed evidence, which a verdict may need. */
    EVENT_SIZE_MAX = 128 << 10
};

enum outcome {
    OUTCOME_UNDECIDED,
    OUTCOME_STORED,    /* for a request: it ran, and was committed */
    OUTCOME_DUPLICATE, /* held already, superseded, or of a session whose evidence was pruned */
    OUTCOME_MALFORMED, /* not an event */
    OUTCOME_FORGED,    /* the id or the signature is wrong */
    OUTCOME_OVERSIZED,
    OUTCOME_BANNED,
    OUTCOME_NO_SPACE, /* it would start a game, and the disk is nearly full */
    /* These two are the built-in relay's alone. */
    OUTCOME_NO_FOUNDING,
    OUTCOME_FAR_DEADLINE,
    OUTCOME_FAILED, /* the database could not be written, and the item is `impatient` */
    OUTCOME_COUNT
};

const char *outcome_name(enum outcome outcome);

struct item {
    /* On the loop's thread after the commit, also while stopping; then the item is freed. */
    void (*done)(struct item *item);
    void *owner;
    size_t index;         /* the owner's: its place in a batch or table */
    size_t weight;        /* the owner's: what it counts for against a bound */
    int64_t submitted_ms; /* the owner's */
    enum outcome outcome;

    bool urgent;    /* someone waits: commit without gathering a batch, and judge before bulk */
    bool impatient; /* when the database fails, give up instead of trying until it works */
    bool ahead;     /* an event of a running game. The submitter has only a few in flight */
    bool prompt;    /* and a person waits for it, so its transaction does little else */
    bool in_bulk; /* offered in a flood that holds up no player, so the writer need not be brisk */

    struct request *request; /* in `data`; NULL for an event */

    /* An event. The submitter sets row.arrival, and row.served for the built-in relay. */
    struct id id;
    uint64_t created_at;
    size_t tag_count;
    struct event_row row;

    /* Private to the pipeline and the writer. */
    struct item *next, *next_unchecked;
    enum signature {
        SIGNATURE_UNCHECKED,
        SIGNATURE_DEFERRED, /* it will hardly be new, so the writer checks it only if it is */
        SIGNATURE_GENUINE,
        SIGNATURE_FORGED,
        SIGNATURE_REFUSED /* from the start: `outcome` says why */
    } signature;
    struct holding holding;
    bool checked; /* it cost a signature check */
    bool ready, counted;

    size_t size;
    _Alignas(max_align_t) char data[]; /* the packed event, or the request and its tail */
};

/* Each returns NULL when out of memory. An item that is never submitted is freed with free(). */

/* Checks the id and the size; `json_size` is that of the event's text. */
struct item *item_of_event(struct event *event, size_t json_size);

/* For text that was no event, or too long to read, so that it is counted. */
struct item *item_of_refusal(enum outcome outcome);

/* Copies the request, and the tail that its type describes. */
struct item *item_of_request(const struct request *request);
struct item *item_of_long_request(const struct request *request, struct text tail);

struct text item_tail(const struct item *item);

/* Whether a client of the built-in relay sent it. */
static inline bool item_is_offered(const struct item *item)
{
    return item->row.served && item->row.arrival.way == WAY_PUSHED;
}
