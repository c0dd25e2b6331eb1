/*
 * Follows one relay and publishes to it: a state machine with no socket, thread or clock. It is
 * told what happened, and acts through hooks. docs/following.md describes what it does.
 */
#pragma once

#include "base/clock.h"
#include "config/config.h"
#include "daemon/ingest/item.h"
#include "nostr/keys.h"

enum {
    RELAY_MESSAGE_MAX = 4 << 20,
    RELAY_DOCUMENT_MAX = 256 << 10
};

/* No hook may call the follower. */
struct follower_hooks {
    void *context;

    /* Answer with follower_connected or follower_disconnected. */
    void (*connect)(void *context);
    /* Abandon the connection or attempt and any NIP-11 request, and say no more of them. */
    void (*drop)(void *context);
    /* Answer with follower_described. A second request replaces the first. */
    void (*describe)(void *context);
    /* Answer with follower_pong. */
    void (*ping)(void *context);

    /* The text is borrowed. False when it could not be queued. */
    bool (*send)(void *context, struct text text);
    /* Stop or resume reading. Messages that were read already may still be passed on. */
    void (*pause)(void *context, bool paused);
    /* Takes the item. Its `done` must be called, in order, as the pipeline does. */
    void (*submit)(void *context, struct item *item);
    /* Call follower_tick soon. */
    void (*wake)(void *context);
};

/* The answer to a request for the NIP-11 document. */
struct description {
    enum {
        DESCRIPTION_FAILED = -1, /* the network failed, or the answer broke off */
        DESCRIPTION_HUNG_UP = 0  /* the server took the request and closed without a word */
    } fault;                     /* when there is no status */
    int status;                  /* HTTP's, or 0 */
    int64_t date;                /* the server's clock in seconds, or 0 */
    struct text body;
    const char *failure; /* what went wrong, for people; may be NULL */
};

struct follower;

/*
 * The store, which is only read and must know the relay, and the signer are borrowed; the
 * configuration is copied. `seed` decides all jitter. NULL when memory or the store fails.
 */
struct follower *follower_create(const struct relay_config *config, struct store *store,
                                 const struct signer *signer, const struct follower_hooks *hooks,
                                 uint64_t seed);

/* No item's `done` may be called afterwards. */
void follower_destroy(struct follower *follower);

/* Does what is due, and returns the monotonic time of the next call. Call it once to start. */
int64_t follower_tick(struct follower *follower, struct moment now);

void follower_connected(struct follower *follower, struct moment now);
void follower_disconnected(struct follower *follower, const char *why, struct moment now);
void follower_described(struct follower *follower, const struct description *description,
                        struct moment now);
void follower_pong(struct follower *follower, struct moment now);

/* One message. Without `whole`, only its start: it was too long, or memory ran out. */
void follower_receive(struct follower *follower, struct text text, bool whole, struct moment now);

/* The store has new inquiries or outbox entries. */
void follower_wake(struct follower *follower);

/* Takes up a new configuration, or returns false: it needs a new follower. */
bool follower_reconfigure(struct follower *follower, const struct relay_config *config);

/* Submits its last reports and drops the connection. After that it only waits for its items. */
void follower_stop(struct follower *follower);

enum follower_state {
    FOLLOWER_DOWN,
    FOLLOWER_CONNECTING,
    FOLLOWER_CATCHING_UP,
    FOLLOWER_LIVE
};

struct follower_status {
    enum follower_state state;
    const char *last_error; /* "" when there has been none */
    const char *problem;    /* why we are blind although connected; "" when we are not */
    int64_t no_event_for;   /* seconds for which it has shown no Sanki event at all; else -1 */
    int64_t clock_lag;      /* seconds by which the relay's clock is behind ours */
    int64_t complete_to;    /* we have asked for all that it held by then; -1 at first */
    int64_t reconnections;
    size_t items_in_flight;
    bool has_plugin; /* which writes its receipts here */
};

struct follower_status follower_status(const struct follower *follower);
