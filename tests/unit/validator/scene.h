/*
 * A session built event by event, in an archive whose witness a test controls. Tags are written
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

struct exhibit {
    struct event event;
    struct delivery delivery;
    bool withheld;
    struct exhibit *next;
};

extern struct scene {
    struct exhibit *exhibits; /* latest first */
    struct exhibit *challenges[2], *founding, *session;
    struct id names[26];
    bool attested;
    const char *rules_tag;
    struct witness witness;
    struct span watches[4];
    struct library *library;
    struct archive archive;
    struct ruling ruling;
    int reads_left; /* before the archive fails; negative for ever */
} scene;

/* Gives each test a fresh scene, with a witness that is a clock, complete, and keeps evidence. */
void scene_fixture(TCase *tests);

/* Delivered live by the witness at `at`. */
struct exhibit *add(unsigned kind, char signer, int64_t at, const char *content, const char *tags,
                    ...) __attribute__((format(printf, 5, 6)));
struct exhibit *attest(const struct exhibit *exhibit, int64_t at);

/* Each makes a founding and a Game Session. In an attested scene, all that follows is attested. */
void found_directly(void);
void found_by_pairing(void);
struct exhibit *accept_at(int64_t at);

/* `move` is like "e2e4"; a "=" after it offers a draw. Anything else is the content itself. */
struct exhibit *ply(unsigned slot, const char *move, int64_t at);

/* The fool's mate, a Ply every ten seconds. Returns the mating Ply. */
struct exhibit *play_mate(void);

/* `first` is the first player's share. */
struct exhibit *conclude(char signer, const char *status, int first, int64_t at);

/* Stops keeping evidence, and gives the watches as pairs of times that end with 0. */
void watch(int64_t from, ...);

const struct judgement *judge(const struct exhibit *conclusion);

#define ASSERT_REASON(conclusion, name)                                                            \
    ck_assert_str_eq(reason_name(judge(conclusion)->reason), name)
#define ASSERT_HAS(text, part) ck_assert_msg(strstr(text, part), "no %s in %.1500s", part, text)
