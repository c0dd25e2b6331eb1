/* What the files of this folder share. Private to it. */
#pragma once

#include "daemon/club/admission.h"
#include "daemon/feed/bounds.h"
#include "daemon/feed/feed.h"
#include "nostr/client_message.h"

#include <libwebsockets.h>

#define FEED_PROTOCOL "nostr"
#define DATABASE_UNREADABLE "the database cannot be read"

struct feed {
    struct feed_parts parts;
    struct lws_vhost *vhost;
    bool stopping;

    struct lws *listener;
    lws_sorted_usec_list_t listen_again;
    bool starved; /* the last accept failed, and that was logged */

    lws_dll2_owner_t websockets, http_sockets;

    lws_dll2_owner_t subscriptions;
    lws_dll2_owner_t interests[4096]; /* see interests.c */
    lws_dll2_owner_t ready;           /* connections that have events to fetch, and room for them */
    lws_sorted_usec_list_t next_turn;
    int64_t announced; /* the greatest event number that live delivery has dealt with */
    size_t request_bytes, backlog;

    lws_usec_t turn_began;
    size_t written_this_turn;
    bool writes_put_off;

    struct verifier *verifier;
    struct spectators *spectators;

    lws_dll2_owner_t documents;
    size_t responses_unsent;

    /* Scratch. */
    struct client_message message;
    struct event event;
    struct buffer json, reply;
};

/* An accepted socket. It outlives the socket until its items and its job are done. */
struct connection {
    lws_dll2_t link;
    struct feed *feed;
    struct lws *wsi; /* NULL once closed */
    bool doomed;     /* it will be closed, and nothing more is sent */

    struct buffer out;
    bool replied;       /* `out` holds a reply */
    size_t handed_over; /* bytes of a write that the socket has not taken whole */

    struct buffer in;
    bool discarding; /* the rest of a message that is too long */
    bool paused;
    struct sender sender;
    struct credentials *credentials; /* NULL until it is challenged */
    struct spectator *spectator;     /* NULL until it sends WATCH */

    lws_dll2_owner_t subscriptions;
    lws_dll2_t ready;
    size_t request_bytes, backlog;

    bool answering, headers_only, last_request, takes_chunks;
    struct document_job *document; /* until its last piece is queued */
    size_t response_size;
};
