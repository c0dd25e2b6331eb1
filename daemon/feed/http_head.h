/* The head of an HTTP/1 request. */
#pragma once

#include "base/text.h"

struct http_head {
    size_t size; /* of the head, with its empty line */
    struct text method;
    struct text path, query; /* not decoded */
    bool takes_chunks;       /* it speaks HTTP/1.1 */
    bool wants_information;  /* NIP-11 */
    bool forwarded;          /* a proxy says that it passes it on */
    struct text client;      /* the last in X-Forwarded-For, which the nearest proxy wrote */
    bool last;               /* it asks us to close, or has a body that we will not read */
    bool upgrades;           /* to a WebSocket */
    struct text key;         /* Sec-WebSocket-Key; empty unless well formed */
};

enum http_head_reading {
    HEAD_READ,
    HEAD_INCOMPLETE,
    HEAD_MALFORMED
};

/* The request borrows from the text. */
enum http_head_reading http_head_read(struct http_head *request, struct text text);
