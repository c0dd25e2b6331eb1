/* One follower on a virtual clock, with a store and a small relay that answers at once. */
#pragma once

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

    /* What the follower did. */
    struct id_map taken;    /* how often each event was submitted */
    struct buffer attempts; /* int64_t: when it tried to connect */
    size_t drops, descriptions, ticks;
    bool paused;

    /* Private. */
    struct signer *signer;
    struct buffer sent;
    struct item *items, **last_item;
    bool connect, describe, ping;
    int64_t next_tick;
};

void rig_init(struct rig *rig, uint64_t seed);
void rig_finish(struct rig *rig);

/* Adds an event with a true id to the relay. */
void rig_add(struct rig *rig, unsigned kind, uint64_t created_at, uint8_t author);

/* Lets that much time pass. */
void rig_run(struct rig *rig, int64_t milliseconds);

int64_t rig_tolerance(struct rig *rig);
struct relay_record rig_record(struct rig *rig);

/* Writes the spans for which the relay was watched, and returns how many there are. */
size_t rig_watches(struct rig *rig, struct span *spans, size_t capacity);
