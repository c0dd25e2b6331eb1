/*
 * All that can be asked of the writer, apart from storing an event. What a request says of a relay
 * is in seconds on that relay's clock, and is submitted after the events that it speaks for.
 */
#pragma once

#include "config/config.h"
#include "storage/cursors.h"
#include "storage/events.h"
#include "storage/relays.h"
#include "storage/retention.h"
#include "validator/clock_policy.h"
#include "validator/judge.h"

enum request_type {
    REQUEST_CONFIGURE,
    REQUEST_NIP11,
    REQUEST_WATCH,
    REQUEST_CURSOR,
    REQUEST_SCAN,
    REQUEST_ANSWERS,
    REQUEST_PROBE,
    REQUEST_OUTAGE,
    REQUEST_TICK,
    REQUEST_DISTRUST,
    REQUEST_OUTBOX,
    REQUEST_LOOK_UP,
    REQUEST_REJUDGE,
    REQUEST_LARGE_RULING,
    REQUEST_RECHECK,
    REQUEST_REPUBLISH,
    REQUEST_BAN,
    REQUEST_MEMBER,
    REQUEST_KEEP_RULES,
    REQUEST_RETENTION
};

/* What the queries for one inquiry showed. */
struct session_answer {
    struct id session;
    bool conclusive; /* as the inquiry was */

    /* A second could not be listed, so the answer speaks only for what is dated before it. */
    bool crowded;
    int64_t crowded_at;

    /* The inquiry's deletion requests were asked for, after the rest had been answered. */
    bool deletions_asked;
    bool deletions_listed[2]; /* by seat: none of that player's can be missing */
};

/* Where retention has got to. */
struct retention_progress {
    struct stray_policy strays;
    struct pruning_place pruned_to;
    int64_t pruned_ms, expired_ms; /* when the last round, and the outbox's expiry, ended */
    int64_t free_bytes;
    bool short_of_space, flooded;
};

/* A slice of retention's work. If the transaction fails, it starts from `before` again. */
struct retention_slice {
    const char *database;
    int64_t evidence_age, outbox_age, min_free_bytes;
    bool may_remove;
    struct retention_progress before;
    struct retention_progress after; /* out, like the rest */
    bool unfinished, removed_strays;
};

/* Members marked "out" are filled by the writer, and hold once the item is OUTCOME_STORED. */
struct request {
    enum request_type type;
    union {
        /* Both are borrowed until the item is done. */
        struct {
            const struct config *config;
            struct library *library;
        } configure;

        /* The relay's NIP-11 was read, or it has none for good and so advertises nothing. */
        struct {
            int64_t relay, read_at;
            struct advertised advertised;
        } nip11;

        /*
         * All that the relay accepted in the span was pushed to us. It replaces an earlier report
         * with the same key, so a watch can be cut back.
         */
        struct {
            int64_t relay, key;
            struct span span;
        } watch;

        struct {
            int64_t relay;
            struct relay_cursor place;
        } cursor;

        /* A query for all its Sanki events began then, and ran to its true end. */
        struct {
            int64_t relay, begun_at;
        } scan;

        /*
         * The queries for some inquiries began then, and were proved whole or proved nothing. The
         * tail has `count` struct session_answer, and then, in any order, the id of each Game
         * Session and Ply that they returned: one that we hold and is not there has vanished.
         */
        struct {
            int64_t relay, begun_at;
            bool proved;
            size_t count;
            bool flushed; /* the relay had stored all that its plugin admitted before then */
        } answers;

        /* The relay answered a probe: see daemon/follow/probe.h. */
        struct {
            int64_t relay, sent_at;
            bool by_plugin;
            uint32_t process;
        } probe;

        /* The relay says that it was out of service, or has the plugin and answered nothing. */
        struct {
            int64_t relay;
            struct span span;
        } outage;

        /* The built-in relay's clock has reached this second: see daemon/club/clock.h. */
        struct {
            int64_t relay, now;
            struct span outage; /* or from NEVER */
        } tick;

        struct {
            int64_t relay;
            struct span span;
            bool undo;
            bool changed; /* out */
        } distrust;

        /* What became of an outbox entry. For a reissue, the tail is the packed event. */
        struct {
            int64_t relay, event;
            enum outbox_fate {
                OUTBOX_ACCEPTED,
                OUTBOX_POSTPONED,
                OUTBOX_REFUSED, /* for good */
                OUTBOX_REISSUED
            } fate;
            int64_t time; /* when it is due again, or the reissue's date */
        } outbox;

        /* Whether the feed serves an event, of which a copy may still be in flight. */
        struct {
            struct id subject;
            uint16_t kind;
            struct packed_head head;
            bool served; /* out */
        } look_up;

        /* A module has answered about this session. */
        struct id rejudge;
        uint64_t ticket; /* of the large session whose ruling is ready: see large.h */

        struct {
            bool all;
            struct id session;
            int64_t scheduled; /* out */
        } recheck;

        struct {
            struct id pubkey;
            bool banned;
            bool changed; /* out */
        } ban;

        struct {
            struct id pubkey;
            bool added;
            bool changed, none_left; /* out */
        } member;

        struct id keep_rules;

        int64_t to_republish; /* out: about how many judgements */

        struct retention_slice *retention; /* borrowed until the item is done */
    };
};
