/* One follower on a virtual clock, with a store and a small relay that answers at once. */
#pragma once

#include "base/dice.h"
#include "daemon/follow/follower.h"
#include "daemon/ingest/ingest.h"
#include "storage/relays.h"

enum {
    RIG_EPOCH = 1800000000
};

struct rig {
    struct follower *follower;
    struct moment now;
    struct ingest ingest;
    int64_t relay;

    /* How the relay behaves. */
    struct buffer events; /* struct event, in any order */
    size_t cap;
    size_t first_cap; /* if not 0, a smaller one for filters with no `until` or `since` */
    bool nip77, refuses_connections, mute, hangs_up_on_http;
    int status;
    const char *document;
    bool writer_stalled;
    unsigned failing_reads; /* the share of filters, in percent, whose answer stops short */
    unsigned hidden_kind;
    const char *count_refusal; /* NULL: it counts */
    bool excludes_bounds, gives_hints;
    size_t kinds_max, values_max, filters_a_minute; /* 0 for no limit */

    /* What the follower did. */
    struct id_map taken;    /* how often each event was submitted */
    struct buffer attempts; /* int64_t: when it tried to connect */
    struct id_map
        proved; /* for each session, 1, or 2 once a proof came before all its events had */
    struct session_answer last_answer;
    struct arrival last_arrival;
    size_t scanned_events; /* how many had been submitted when the history was called whole */
    size_t filters;
    size_t drops, descriptions, ticks;
    bool paused;

    /* Private. */
    struct signer *signer;
    struct buffer sent;
    struct item *items, **last_item;
    bool connect, describe, ping;
    int64_t next_tick;
    struct dice dice;
    struct buffer filter_times;
    char live[32];
};

void rig_init(struct rig *rig, uint64_t seed);
void rig_finish(struct rig *rig);

/* Adds an event with a true id to the relay. */
void rig_add(struct rig *rig, unsigned kind, uint64_t created_at, uint8_t author);

/* The same with an `e` tag. Returns its id. */
struct id rig_add_about(struct rig *rig, unsigned kind, uint64_t created_at, uint8_t author,
                        const struct id *subject);

/* Pushes the event that was added last. */
void rig_push(struct rig *rig);

/* Has the follower ask now. */
void rig_inquire(struct rig *rig, const struct inquiry *inquiry);

/* Lets that much time pass. */
void rig_run(struct rig *rig, int64_t milliseconds);

int64_t rig_tolerance(struct rig *rig);
struct relay_record rig_record(struct rig *rig);

/* Writes the spans for which the relay was watched, and returns how many there are. */
size_t rig_watches(struct rig *rig, struct span *spans, size_t capacity);
