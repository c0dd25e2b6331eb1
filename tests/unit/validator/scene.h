/*
 * A session built event by event, in an archive whose relay a test controls. Tags are written
 * as JSON with single quotes. In tags, $A and $B are the players, $M the matchmaker, $T the
 * timestamper, $X a stranger, $O and $P the Open Challenges, $F the founding and $S the session.
 */
#pragma once

#include "tests/unit/unit.h"
#include "validator/judge.h"
#include "validator/library.h"

enum {
    T0 = 1000, /* the Game Session's timing */
    TOLERANCE = 1,
    SETTLE = 12,
    GRACE = 60,
    MATED = T0 + 40 /* when play_mate ends */
};

#define RULES_TAG                                                                                  \
    "['e','000006e9da2118b7fdcdb87e13f0e30b1120676957b0b5ca9932e7b4756f9322','','rules']"
#define SEATING                                                                                    \
    "['p','$A','','player'],['p','$B','','player'],['seat','$A','first'],['seat','$B','second']"
#define NONCE "['nonce','0','0']"

struct held {
    struct event event;
    struct delivery delivery;
    bool withheld;
    struct held *next;
};

extern struct scene {
    struct held *events; /* latest first */
    struct held *challenges[2], *founding, *session;
    struct id names[26];
    bool attested;
    const char *rules_tag;
    struct session_relay relay;
    struct ledger_entry ledger[16];
    size_t ledger_size;
    int64_t trusted_since;
    struct closing closings[8];
    int64_t serial;
    struct library *library;
    struct archive archive;
    struct ruling ruling;
    int reads_left; /* before the archive fails; negative for ever */
} scene;

/* Gives each test a fresh scene, with a relay that is a clock, complete, and keeps evidence. */
void scene_fixture(TCase *tests);

/* Delivered live by the relay at `at`. */
struct held *add(unsigned kind, char signer, int64_t at, const char *content, const char *tags, ...)
    __attribute__((format(printf, 5, 6)));
struct held *attest(const struct held *held, int64_t at);

/* Each makes a founding and a Game Session. In an attested scene, all that follows is attested. */
void found_directly(void);
void found_by_pairing(void);
struct held *accept_at(int64_t at);

/* `move` is like "e2e4"; a "=" after it offers a draw. Anything else is the content itself. */
struct held *ply(unsigned slot, const char *move, int64_t at);

/* The fool's mate, a Ply every ten seconds. Returns the mating Ply. */
struct held *play_mate(void);

/* `first` is the first player's share. */
struct held *conclude(char signer, const char *status, int first, int64_t at);

/* Stops keeping evidence, and gives the watches as pairs of times that end with 0. */
void watch(int64_t from, ...);

/* Adds to the ledger, or removes all its entries of a fact. */
void know(enum fact fact, int64_t from, int64_t until, int64_t value);
void forget(enum fact fact);

/* Its author asks at that time for it to be deleted, and the relay no longer has it. */
void delete_at(struct held *held, int64_t at);

/* Stores the closings that the last judgement made, as the daemon does. */
void close_record(void);

const struct judgement *judge(const struct held *conclusion);

#define ASSERT_REASON(conclusion, name)                                                            \
    ck_assert_str_eq(reason_name(judge(conclusion)->reason), name)
#define ASSERT_HAS(text, part) ck_assert_msg(strstr(text, part), "no %s in %.1500s", part, text)
