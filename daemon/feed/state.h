/* What the files of this folder share. Private to it. */
#pragma once

#include "base/id_map.h"
#include "daemon/club/admission.h"
#include "daemon/feed/bounds.h"
#include "daemon/feed/feed.h"
#include "daemon/feed/frames.h"
#include "daemon/feed/numbers.h"
#include "daemon/feed/recent.h"
#include "nostr/client_message.h"

#include <libwebsockets.h>

#define DATABASE_UNREADABLE "the database cannot be read"

/* See turns.h. */
enum feed_line {
    LINE_PLAYERS,
    LINE_OTHERS,
    LINE_COUNT
};

/* See deadlines.h. */
enum wait {
    WAIT_FOR_REQUEST,
    WAIT_FOR_READER, /* of a response */
    WAIT_FOR_VISIT,  /* on which a WebSocket may be pinged */
    WAIT_COUNT
};

struct feed {
    struct feed_parts parts;
    bool stopping;

    int poller;
    lws_dll2_owner_t to_read[LINE_COUNT];
    struct fair_queue turns[LINE_COUNT];
    lws_sorted_usec_list_t next_turn;
    bool awake; /* a turn is under way, or is sure to follow */

    bool newcomers_wait;
    lws_sorted_usec_list_t listen_again;
    bool starved; /* the last accept failed, and that was logged */

    lws_dll2_owner_t websockets;
    lws_dll2_owner_t doomed; /* dropped, and not yet closed */
    /* Those who may have to give way to a newcomer, oldest first. Guests are WebSockets. */
    lws_dll2_owner_t http_places, guest_places;
    struct id_map origins; /* see origins.c, like the next */
    struct fair_queue crowds;
    lws_dll2_owner_t waits[WAIT_COUNT];
    lws_sorted_usec_list_t next_deadline;
    lws_usec_t next_visit;

    lws_dll2_owner_t subscriptions;
    lws_dll2_owner_t interests[1 << 14]; /* see interests.c */
    uint64_t interest_seed;
    struct recent_events recent;
    int64_t announced; /* the greatest event number that live delivery has dealt with */
    size_t request_bytes, backlog;

    /* Oldest first: those with a long message unfinished, and those with bytes unsent. */
    lws_dll2_owner_t unfinished, unflushed;
    size_t message_bytes, unsent;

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

/* A bit for each of some keys: see interests.c. */
struct sketch {
    uint64_t words[8];
};

struct turn {
    struct share share;
    struct connection *connection;
};

/* An accepted socket. It outlives the socket until all its work is done. */
struct connection {
    lws_dll2_t link; /* among the WebSockets, or the doomed */
    struct feed *feed;
    int socket;  /* -1 once closed */
    bool doomed; /* it is closed or soon will be, and nothing more is read or sent */

    bool readable, writable;
    bool input_ends; /* after what is left to read */
    bool broken;     /* nothing can be sent */
    lws_dll2_t line_link;
    int64_t reads; /* the state of a rate */

    lws_dll2_t wait_link;
    lws_usec_t wait_began;
    int quiet_seconds;

    lws_dll2_t place, of_origin;
    int64_t opened_ms;
    bool plays; /* it has started a game here, or moved in one */
    struct turn live, requests;
    bool being_served; /* and is settled after that */

    struct buffer out;
    bool write_due;
    lws_dll2_t unflushed;
    size_t unsent_counted;

    struct frames frames;
    struct buffer in;
    lws_dll2_t unfinished;
    struct buffer messages; /* that wait, each after its size_t */
    size_t messages_taken;  /* bytes */
    size_t message_bytes;   /* as counted in the feed's */
    bool discarding;        /* the rest of a message that was refused */
    struct sender sender;
    struct credentials *credentials; /* NULL until it is challenged */
    struct spectator *spectator;     /* NULL until it sends WATCH */

    lws_dll2_owner_t subscriptions;
    void *interests;          /* a tsearch tree */
    struct sketch sketch;     /* of their keys, and of those that it has had since it had none */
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
