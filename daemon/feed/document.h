/* What an HTTP route that reads the database is given, and what it fills. See routes.c. */
#pragma once

#include "storage/store.h"
#include "validator/judge.h"

struct document {
    struct id id;            /* if the route takes one */
    struct text rest, query; /* of the path after the route's own, and after "?"; not decoded */
    struct library *library;

    /*
     * A long answer comes in pieces. The reader notes its place in `cursor`, which starts as zeros,
     * and sets `more`. It is called again, in a new transaction and with an empty body, once the
     * client has taken the piece. Keep a piece to about 64 KiB and a few milliseconds.
     */
    struct buffer body;
    bool more;
    int64_t cursor[8];

    unsigned refusal_status;
    const char *refusal;
};

/* Runs inside a reading transaction. */
typedef void document_reader(struct document *document, struct store *store);

/* A path that is answered from the database. */
struct route {
    const char *path;
    enum {
        TAIL_NONE,
        TAIL_EVENT_ID,
        TAIL_KEY,
        TAIL_ANY
    } tail; /* what follows the path */
    const char *type;
    document_reader *read;
    bool quick; /* it reads a few rows, which the loop does itself */
};

/* Answers {"error":sentence}, which must be static. After the first piece, it closes the socket. */
static inline void document_refuse(struct document *document, unsigned status, const char *sentence)
{
    document->refusal_status = status;
    document->refusal = sentence;
}
