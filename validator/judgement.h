/* What we say of one Conclusion. */
#pragma once

#include "base/buffer.h"

/* The database stores these numbers, and those of the reasons: only ever append. */
enum state {
    STATE_VALID,
    STATE_INVALID,
    STATE_PENDING,
    STATE_UNVERIFIABLE,
    STATE_COUNT
};

enum reason {
    REASON_CANONICAL,
    REASON_REDUNDANT,
    REASON_WRONG_VERDICT,
    REASON_BEFORE_START,
    REASON_MALFORMED,
    REASON_NOT_A_PLAYER,
    REASON_VOID_SESSION,
    REASON_MISSING_SESSION,
    REASON_MISSING_FOUNDING,
    REASON_UNTIMED,
    REASON_INCOMPLETE,
    REASON_UNKNOWN_RULES,
    REASON_UNFOLLOWED_RELAY,
    REASON_LOOSE_RELAY,
    REASON_UNWATCHED,
    REASON_NO_CONSENT,
    REASON_MODULE_FAILED,
    REASON_RELAY_OUTAGE,
    REASON_COUNT
};

struct claim {
    char status[33]; /* "" when there is none */
    int first, second;
};

/* Sets the status. False unless it is 1 to 32 lowercase letters. */
bool claim_name(struct claim *claim, struct text status);
bool claim_equal(const struct claim *a, const struct claim *b);

/* Appends {"status":...,"result":...}. */
void claim_write(const struct claim *claim, struct buffer *out);

struct judgement {
    struct id conclusion;
    struct id session;
    struct id signer;
    bool names_session;
    uint64_t created_at;
    enum reason reason;
    bool at_fault;     /* its signer cannot have believed it, so a notice is due */
    bool unanswered;   /* the rules could not be run, which is no ground to withdraw a verdict */
    char message[500]; /* UTF-8 with no control characters */
    struct claim claimed, expected;
    int64_t cutoff; /* -1 when the Conclusion has no timing */
};

enum state state_of(enum reason reason);
const char *state_name(enum state state);
const char *reason_name(enum reason reason);

/* Whether a signer can be at fault for this reason. */
bool reason_may_accuse(enum reason reason);

/* Appends the judgement JSON, on one line. */
void judgement_write(const struct judgement *judgement, struct buffer *out);
