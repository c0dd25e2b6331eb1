/* What bounds a client. docs/clients.md lists each, with those of nostr/client_message.h. */
#pragma once

#include "daemon/ingest/item.h"

enum {
    /* Sockets beyond max_connections, so that HTTP works while every WebSocket is taken. */
    HTTP_SPARE_CONNECTIONS = 256,
    HTTP_HEAD_MAX = 16 << 10,
    REQUEST_SECONDS = 10,
    /* Under the 60 s after which proxies drop a quiet connection. */
    PING_SECONDS = 45,
    PONG_SECONDS = 75,

    MESSAGE_SIZE_MAX = EVENT_SIZE_MAX,
    EVENT_TAGS_MAX = 2000,
    SUBSCRIPTIONS_MAX = 200,
    /* A connection's open requests, by the memory that they take; the lower past the total. */
    REQUEST_BYTES_MAX = 1 << 20,
    REQUEST_BYTES_ASSURED = 32 << 10,
    REQUEST_BYTES_TOTAL_MAX = 128 << 20,
    FILTER_BYTES = 1024, /* besides their text */
    VALUE_BYTES = 64,

    /* With this much unsent, stored events wait, and live ones wait by number in a backlog. */
    UNSENT_COMFORT = 32 << 10,
    /* With this much, which takes replies that go unread, the connection is not read either. */
    UNSENT_MAX = 256 << 10,
    /* A connection with a longer backlog is closed; the lower bound holds past the total. */
    BACKLOG_MAX = 100000,
    BACKLOG_ASSURED = 1000,
    BACKLOG_TOTAL_MAX = 2000000,

    /* Below, an event counts as one, and one more for each so many of its bytes and its tags. */
    WEIGHT_BYTES = 1024,
    WEIGHT_TAGS = 16,

    /*
     * Events that await their OK. Reading pauses at either bound, but never for a connection that
     * has none: a flood cannot keep a move from being timed.
     */
    IN_FLIGHT_MAX = 256,
    IN_FLIGHT_TOTAL_MAX = 1024,

    /* New events on one account: see quota.h. */
    WRITE_BURST = 2000,
    WRITES_PER_SECOND = 10,
    WRITERS_REMEMBERED = 30000,

    /* Stories and dumps. */
    DOCUMENTS_WAITING_MAX = 32,
    DOCUMENT_SIZE_MAX = 32 << 20,
    DOCUMENTS_UNSENT_MAX = 64 << 20,
    RESPONSE_SECONDS = 120
};
