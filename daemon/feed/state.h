/* What the files of this folder share. Private to it. */
#pragma once

#include "daemon/club/admission.h"
#include "daemon/feed/bounds.h"
#include "daemon/feed/feed.h"
#include "daemon/feed/numbers.h"
#include "daemon/feed/recent.h"
#include "nostr/client_message.h"

#include <libwebsockets.h>

#define FEED_PROTOCOL "nostr"
#define DATABASE_UNREADABLE "the database cannot be read"

enum {
    READ_SIZE = 4096 /* each WebSocket has such a buffer */
};

struct feed {
    struct feed_parts parts;
    struct lws_vhost *vhost;
    bool stopping;

    struct lws *listener;
    lws_sorted_usec_list_t listen_again;
    bool starved; /* the last accept failed, and that was logged */

    lws_dll2_owner_t websockets, http_sockets;
    lws_dll2_owner_t doomed; /* those whose closing has not begun */
    lws_dll2_owner_t pinged; /* by the time of their next visit */
    lws_sorted_usec_list_t next_visit;

    lws_dll2_owner_t subscriptions;
    lws_dll2_owner_t interests[1 << 14]; /* see interests.c */
    uint64_t interest_seed;
    struct recent_events recent;
    int64_t announced; /* the greatest event number that live delivery has dealt with */
    size_t request_bytes, backlog;

    /* Oldest first: those with a long message unfinished, and those with bytes unsent. */
    lws_dll2_owner_t unfinished, unflushed;
    size_t message_bytes, unsent;

    struct fair_queue turns;
    lws_sorted_usec_list_t next_turn;
    lws_usec_t turn_began, reading_since, searched_at;
    int64_t turns_ended_us; /* in the loop's processor time */
    size_t written_this_turn;
    bool writes_put_off;

    struct verifier *verifier;
    struct spectators *spectators;

    lws_dll2_owner_t reconciliations, reconciliations_closing; /* oldest first */
    lws_dll2_owner_t documents;
    size_t responses_unsent;

    /* Scratch. */
    struct client_message message;
    struct event event;
    struct buffer json, reply;
};

struct turn {
    struct share share;
    struct connection *connection;
};

/* An accepted socket. It outlives the socket until all its work is done. */
struct connection {
    lws_dll2_t link;
    struct feed *feed;
    struct lws *wsi; /* NULL once closed */
    bool doomed;     /* it will be closed, and nothing more is sent */

    lws_dll2_t doomed_link, ping_link;
    lws_usec_t visit_at;
    int quiet_seconds;

    int64_t opened_ms;
    bool plays; /* it has started a game here, or moved in one */
    struct turn live, requests;
    bool in_slice;
    int64_t rationed; /* unless 0, it is read only in its turn, which will cost about so many µs */

    struct buffer out;
    lws_dll2_t unflushed;
    size_t unsent_counted;
    bool replied;       /* `out` holds a reply */
    size_t handed_over; /* bytes of a write that the socket has not taken whole */

    struct buffer in;
    lws_dll2_t unfinished;
    struct buffer messages; /* that wait, each after its size_t */
    size_t messages_taken;  /* bytes */
    size_t message_bytes;   /* as counted in the feed's */
    bool discarding;        /* the rest of a message that was refused */
    bool paused;
    struct sender sender;
    struct credentials *credentials; /* NULL until it is challenged */
    struct spectator *spectator;     /* NULL until it sends WATCH */

    lws_dll2_owner_t subscriptions;
    void *interests;          /* a tsearch tree */
    struct numbers announced; /* live events that it may want, and has yet to match */
    int64_t last_announced;
    uint64_t announced_count, matched_count; /* ever */
    size_t request_bytes, backlog;

    bool http_waits;    /* for its share, to look at `in` */
    struct buffer body; /* follows `out`, from `body_sent` on */
    size_t body_sent;
    bool answering, headers_only, last_request, takes_chunks;
    struct document_job *document; /* until its last piece is queued */
    size_t response_size;
};
