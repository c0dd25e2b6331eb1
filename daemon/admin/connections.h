/* The two listening sockets and their clients: lines in, lines out. */
#pragma once

#include "base/buffer.h"

struct lws_context;

struct client {
    bool trusted;      /* it came by admin.sock */
    bool watching;     /* it is told of judgements */
    bool transferring; /* it imports or exports, so nothing may be removed meanwhile */

    /* Requests in progress. It outlives its socket until they end, and is not read while busy. */
    size_t calls;
    size_t load; /* busy from CLIENT_LOAD_MAX */
    struct client *next;

    struct connections *connections; /* the rest is private */
    struct lws *wsi;                 /* NULL once closed */
    bool ended, serving;
    struct buffer in, out;
    size_t searched;
};

enum {
    CLIENT_LOAD_MAX = 16 << 20
};

typedef void line_handler(void *context, struct client *client, struct text line);

/* NULL after appending why to `error`. */
struct connections *connections_create(struct lws_context *lws, const char *directory,
                                       line_handler *handle, void *context, struct buffer *error);

/* Removes the sockets and takes no more lines. Answers can still be sent. */
void connections_stop(struct connections *connections);

/* After the lws context is gone. */
void connections_destroy(struct connections *connections);

struct client *connections_clients(const struct connections *connections);

/* After changing `out`, `calls` or `load`: sends, and takes more lines. May free the client. */
void client_resume(struct client *client);

/* Sends the error as its last line, and reads no more. */
void client_dismiss(struct client *client, const char *error);
