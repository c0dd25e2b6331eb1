/*
 * One piece of work for the writer: an event to store, or a task. Items are applied and completed
 * in the order of submission, so a task sees every event that was submitted before it.
 */
#pragma once

#include "storage/events.h"

enum {
    /* Larger events are kept only if they are well-formed evidence, which a verdict may need. */
    EVENT_SIZE_MAX = 128 << 10
};

enum outcome {
    OUTCOME_UNDECIDED,
    OUTCOME_STORED,    /* for a task: it ran, and was committed */
    OUTCOME_DUPLICATE, /* held already, superseded, or of a session whose evidence was pruned */
    OUTCOME_MALFORMED, /* not an event */
    OUTCOME_FORGED,    /* the id or the signature is wrong */
    OUTCOME_OVERSIZED,
    OUTCOME_BANNED,
    OUTCOME_NO_SPACE, /* it would start a game, and the disk is nearly full */
    OUTCOME_FAILED,   /* the database could not be written, and the item is `impatient` */
    OUTCOME_COUNT
};

const char *outcome_name(enum outcome outcome);

struct core;

struct item {
    /* On the loop's thread after the commit, also while stopping; then the item is freed. */
    void (*done)(struct item *item);
    void *owner;
    uint64_t cookie;
    enum outcome outcome;

    bool urgent;    /* someone waits: commit without gathering a batch, and judge before bulk */
    bool impatient; /* when the database fails, give up instead of trying until it works */

    /* On the writer's thread, inside a transaction; again if that fails. NULL for an event. */
    void (*task)(struct core *core, struct item *item);

    /* An event. The submitter sets filing.arrival, and filing.served for the built-in relay. */
    struct id id;
    uint64_t created_at;
    struct filing filing;

    /* Private to the pipeline and the core. */
    struct item *next, *next_unchecked;
    enum trust {
        TRUST_UNCHECKED,
        TRUST_LIKE_ANOTHER, /* an earlier item in flight has its id */
        TRUST_GENUINE,
        TRUST_FORGED,
        TRUST_REFUSED /* from the start: `outcome` says why */
    } trust;
    struct holding holding;
    bool checked; /* it cost a signature check */
    bool ready, counted;

    size_t size;
    _Alignas(max_align_t) char data[]; /* the packed event, or the task's arguments and results */
};

/* Each returns NULL when out of memory. An item that is never submitted is freed with free(). */

/* Checks the id and the size; `json_size` is that of the event's text. */
struct item *item_of_event(struct event *event, size_t json_size);

/* For text that was no event, or too long to read, so that it is counted. */
struct item *item_of_refusal(enum outcome outcome);

/* `data`, of `size` bytes, is copied; if it is NULL they are zero. */
struct item *item_of_task(void (*task)(struct core *, struct item *), const void *data,
                          size_t size);
