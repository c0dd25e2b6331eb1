/* What bounds a client. docs/limits.md lists each, with those of nostr/client_message.h. */
#pragma once

#include "daemon/ingest/item.h"

enum {
    /* Sockets beyond max_connections, so that HTTP works while every WebSocket is taken. */
    HTTP_SPARE_CONNECTIONS = 256,
    /* When all are taken, a socket this old gives way to a newcomer, unless it is a player's. */
    HTTP_TENURE_MS = 1000,
    SILENT_TENURE_MS = 100, /* in which it has sent no request */
    WEBSOCKET_TENURE_MS = 3000,
    ORIGIN_ASSURED = 64, /* beyond so many from one origin, a player's gives way too */
    DOOMED_MAX = 32,     /* with so many yet to be closed, none is accepted */
    HTTP_HEAD_MAX = 16 << 10,
    REQUEST_SECONDS = 10,
    /* Under the 60 s after which proxies drop a quiet connection. */
    PING_SECONDS = 45,
    PONG_SECONDS = 75,

    MESSAGE_SIZE_MAX = EVENT_SIZE_MAX,
    KEYS_AUTHENTICATED_MAX = 4, /* the latest are remembered */
    /* Of messages that are unfinished or wait. Past it, the oldest long unfinished one is refused.
     */
    MESSAGE_BYTES_TOTAL_MAX = 16 << 20,
    /* One that is no longer is never refused for that, and may be a move. */
    SHORT_MESSAGE_MAX = 4096,
    /* With this much waiting, the connection is not read. */
    MESSAGES_WAITING_MAX = 4096,
    PLAYER_MESSAGES_WAITING_MAX = 32 << 10,

    SUBSCRIPTIONS_MAX = 200,
    /* A connection's open requests, by the memory that they take; the lower past the total. */
    REQUEST_BYTES_MAX = 1 << 20,
    REQUEST_BYTES_ASSURED = 24 << 10,
    REQUEST_BYTES_TOTAL_MAX = 32 << 20,
    PLAYER_REQUEST_BYTES_TOTAL_MAX = 64 << 20,
    FILTER_BYTES = 1024, /* besides their text */
    VALUE_BYTES = 96,

    /* With this much unsent, stored events wait, and live ones wait by number in a backlog. */
    UNSENT_COMFORT = 64 << 10,
    /* With this much, which takes replies that go unread, the connection is not read either. */
    UNSENT_MAX = 256 << 10,
    /* Past this on all WebSockets, the one that has not read for longest is closed. */
    UNSENT_TOTAL_MAX = 16 << 20,
    /* A connection with a longer backlog is closed; the lower bound holds past the total. */
    BACKLOG_MAX = 100000,
    BACKLOG_ASSURED = 1000,
    BACKLOG_TOTAL_MAX = 2000000,
    SMALL_ORIGIN_MAX = 8, /* for an origin with no more connections, that total is doubled */

    /* What the readers write: stories, dumps and lists. */
    DOCUMENTS_WAITING_MAX = 256,
    DOCUMENTS_ALIKE_MAX = 32, /* of one path */
    DOCUMENT_SIZE_MAX = 32 << 20,
    DOCUMENTS_UNSENT_MAX = 64 << 20,
    BODY_PIECE = 128 << 10, /* written at once */
    RESPONSE_SECONDS = 120
};
