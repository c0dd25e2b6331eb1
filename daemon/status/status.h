/* How the daemon is doing at one moment, and the forms in which that is told. */
#pragma once

#include "daemon/follow/follower.h"
#include "daemon/ingest/pipeline.h"
#include "storage/ledger.h"
#include "storage/listings.h"
#include "storage/receipts.h"

#include <cJSON.h>

struct relay_status {
    int64_t no;
    const char *label, *url, *public_url;
    bool published_to, publish_only;
    struct follower_status connection; /* the built-in relay is always live */
    bool clock, keeps_evidence;
    const char *clock_reason;
    int64_t tolerance;
    int64_t clock_since; /* -1: it is no clock yet */
    struct relay_standing standing;
    struct plugin_run plugin; /* the latest, if its number is not 0 */
    int64_t outbox;
};

static inline bool relay_is_connected(const struct relay_status *relay)
{
    return relay->connection.state == FOLLOWER_LIVE ||
           relay->connection.state == FOLLOWER_CATCHING_UP;
}

/* Its strings are borrowed, and last until the loop's next turn. */
struct status {
    const struct config *config;
    const struct id *pubkey;
    int64_t now, uptime;
    uint16_t port;
    size_t connections, subscriptions;

    const char *unreadable; /* why the database cannot be read, or NULL */
    struct totals totals;
    int64_t running_games, shortest_clock; /* in seconds; -1 with no game */
    int64_t to_republish;
    struct pipeline_status pipeline;
    uint64_t module_failures, module_disagreements;
    int64_t free_bytes;
    bool short_of_space;
    bool silent_plugin; /* one has asked us a question, and none has written receipts since */

    int64_t lag; /* how far the slowest relay's complete record is behind; -1 while one has none */
    size_t relay_count;
    struct relay_status relays[];
};

/* `take` is for the loop's thread. The caller frees what it returns; NULL when out of memory. */
struct status_source {
    struct status *(*take)(void *context);
    void *context;
};

/* As in docs/admin-socket.md. Each returns NULL when out of memory. */
cJSON *status_json(const struct status *status);
cJSON *status_relays_json(const struct status *status);

/* Also reads the store, which must have no transaction open. */
cJSON *status_doctor(const struct status *status, struct store *store);

/* An array of sentences, which anyone may read. With none, the daemon is healthy. */
cJSON *status_problems(const struct status *status);

/* Appends a JSON object that says what is wrong, if anything; true when healthy. */
bool status_write_health(struct status_source source, struct buffer *out);

/* Appends Prometheus text. */
void status_write_metrics(struct status_source source, struct buffer *out);
