/* One validator: the product's ingest and database, in the place of the daemon's loop and threads.
 */
#pragma once

#include "daemon/ingest/ingest.h"
#include "tests/simulation/game.h"

/* A database as bytes. */
struct image {
    unsigned char *bytes;
    long long size;
};

struct node {
    int number;
    bool is_relay, running;
    int64_t down_until, frozen_until, writes_held_until;
    int64_t fast_ms; /* by which its clock is ahead of a followed relay's */

    int64_t trusted_since;
    struct config config;
    struct relay_config relays[2];

    int64_t other_relay; /* its number in the database */
    struct signer *signer;
    struct store *store;
    struct sqlite3 *database;
    struct image disk, backup;
    struct alive alive, alive_at_backup;
    struct ingest ingest;
    struct item *first, *last; /* submitted, and lost in a crash */
    struct timer starter, writer, retainer, reader;
    struct item *large_ruling; /* while `reader` is set */
    struct retention_slice slice;
};

extern struct node nodes[NODES_MAX];

void nodes_begin(void);
void nodes_finish(void);

/* Call before the product runs on its behalf: from now on clock_now() is this node's. */
struct moment node_enter(struct node *node);

void node_submit(struct node *node, struct item *item);

/* Commits all that was submitted, whatever the state of the disk. */
void node_flush(struct node *node);

/* It starts again by itself. */
void node_stop(struct node *node, bool gracefully, int64_t until_ms);
void node_reload(struct node *node);
void node_recheck(struct node *node);
void node_back_up(struct node *node);
void node_restore(struct node *node, bool whole_machine);

/* club.c: what the first node does besides, as the built-in relay. */
void club_start(void);
void club_stop(void);
void club_receive(struct post *post);
void club_describe(struct buffer *document);
