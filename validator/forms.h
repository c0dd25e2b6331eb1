/*
 * The form of each Sanki kind, one file a kind. A reader returns NULL when the event conforms, and
 * otherwise a static clause that says what is wrong. What it fills borrows from the event.
 */
#pragma once

#include "validator/judgement.h"
#include "validator/kinds.h"
#include "validator/terms.h"

const char *attestation_read(struct id *attested, const struct event *event);

struct rule_system {
    struct text game;
    struct id module; /* its SHA-256 */
    struct text abi;
};

const char *rule_system_read(struct rule_system *system, const struct event *event);

/* A Direct Challenge or a Pairing. */
struct founding {
    const struct event *event;
    struct terms terms;
    struct id players[2];    /* a Pairing's by seat; else the challenger and the challenged */
    struct text variants[2]; /* of those players; empty where left open */
    int seat;                /* of players[0]; -1 where left open */
    uint64_t deadline;
    struct id open_challenges[2]; /* a Pairing's */
};

const char *direct_challenge_read(struct founding *founding, const struct event *event);
const char *pairing_read(struct founding *founding, const struct event *event);

struct open_challenge {
    const struct event *event;
    struct terms terms;
    struct id matchmaker;
    struct text own_variant, other_variant; /* empty where left open */
    uint64_t accept_until;
};

const char *open_challenge_read(struct open_challenge *challenge, const struct event *event);
const char *pairing_respects(const struct founding *pairing,
                             const struct open_challenge *challenge);

struct game_session {
    const struct event *event;
    struct terms terms;
    unsigned founding_kind;
    struct id players[2]; /* by seat */
    struct text variants[2];
    uint64_t start_at; /* 0 when absent */
};

/* The one founding that it names, whatever else is wrong with it. */
bool game_session_founding(const struct event *event, struct id *founding);
const char *game_session_read(struct game_session *session, const struct event *event);
const char *game_session_respects(const struct game_session *session,
                                  const struct founding *founding);
void lineup_of(struct lineup *lineup, const struct game_session *session);

struct ply {
    struct id opponent;
    uint32_t step; /* the rules have a greatest */
    bool draw;
};

const char *ply_read(struct ply *ply, const struct event *event);

struct conclusion {
    struct id players[2]; /* by seat */
    struct claim claim;
};

const char *conclusion_read(struct conclusion *conclusion, const struct event *event);
