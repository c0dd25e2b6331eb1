/* Stored events, each with a number, and the relays that delivered them. */
#pragma once

#include "nostr/packed.h"
#include "storage/store.h"
#include "validator/archive.h"

/* In place of a relay's number. */
enum {
    RELAY_OURSELVES = -1, /* we signed it */
    RELAY_UNKNOWN = 0     /* imported, with no relay named */
};

/* Times are on that relay's clock. */
struct arrival {
    int64_t relay;
    enum way way;
    int64_t received_at;
    /*
     * The relay sent it no earlier than this: when the query began, or for a push the last moment
     * up to which we had read all that it pushed. That is now, unless we are behind.
     */
    int64_t sent_after;
};

struct event_row {
    struct text packed;
    struct id subject; /* its address if it is replaceable, else event_subject() */
    uint16_t kind;
    struct arrival arrival;
    bool served; /* on the feed */
};

struct holding {
    int64_t no; /* 0 when it is not held */
    int64_t relay;
    bool served;
    bool same_sig;
    uint64_t revision; /* private */
};

/* Finds the event with that id at once, by its subject. */
struct holding store_holding(struct store *store, const struct id *subject, uint16_t kind,
                             const struct packed_head *head);

/* Whether a held event is still held as it was when it was looked up. */
bool store_still_holds(const struct store *store, const struct holding *holding);

/* False when there is no such event. */
bool store_load_event(struct store *store, int64_t no, struct event *event);

/* The event of that kind under an address, or 0. A Ply or the like may name an address too. */
int64_t store_event_at(struct store *store, const struct id *address, uint16_t kind);

/* The greatest number ever given. */
int64_t store_last_event(struct store *store);

/* Leaves the next numbers unused. */
void store_skip_events(struct store *store, int64_t count);

/* Files an event that is not held, and returns its number. */
int64_t store_add_event(struct store *store, const struct event_row *row);

/* Notes one more delivery of a held event. False when it tells nothing new. An import vouches
 * for a late one. */
bool store_add_copy(struct store *store, const struct holding *holding,
                    const struct event_row *row);

/* Also removes its copies, postings and outbox entries. */
void store_remove_event(struct store *store, int64_t no);
