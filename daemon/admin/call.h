/* One line of the admin protocol, from its arrival to its answer. */
#pragma once

#include "daemon/admin/admin.h"
#include "daemon/admin/arguments.h"
#include "daemon/admin/connections.h"
#include "storage/lookup.h"

struct call {
    struct job job; /* first, for its callbacks */
    const struct admin_parts *parts;
    struct client *client;
    size_t load;
    struct arguments arguments;

    /* The members of the answer, without braces; or, once `failed`, a message. */
    struct buffer answer;
    bool failed;

    struct library *library; /* as when the call began */
    void (*read)(struct call *call, struct store *store);
    void (*written)(struct call *call, const struct request *request);

    bool behind; /* evidence: a relay may hold events that we don't */
    struct {
        int64_t waiting, count, outcomes[OUTCOME_COUNT];
    } import;

    char line[];
};

/* Reads the line, and has `failed` set if it is no request. NULL when out of memory. */
struct call *call_begin(const struct admin_parts *parts, struct client *client, struct text line);

/* Lets the client's next requests start before this one ends, up to a bound on their size. */
void call_overlap(struct call *call, size_t size);

/* Makes the answer an error, unless it is one already. Returns false. */
bool call_fail(struct call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A verb ends with exactly one of the following, which answers and frees the call. */
void call_end(struct call *call);

/* Takes the object, which is the whole answer; NULL says that memory ran out. */
void call_end_with(struct call *call, cJSON *document);

/* Each runs the function in a transaction: at once, or in a job. */
void call_read_now(struct call *call, void (*read)(struct call *, struct store *));
void call_read(struct call *call, void (*read)(struct call *, struct store *));

/* Unless the call has failed, asks the writer, and has `written` answer after the commit. */
void call_write(struct call *call, const struct request *request,
                void (*written)(struct call *, const struct request *));

/* Runs the function in a reading transaction, at once, and leaves the call open. */
void call_look(struct call *call, void (*look)(struct call *, struct store *, struct request *),
               struct request *request);

/* These find what the request's target, player or relay stands for, or fail the call. */
bool call_find_game(struct call *call, struct store *store, struct id *id, struct lookup *game);
bool call_find_relay(struct call *call, struct store *store, struct relay_record *relay);
bool call_find_key(struct call *call, struct store *store, struct id *pubkey);
