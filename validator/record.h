/* All that an archive holds on one session, read once. Private to validator/. */
#pragma once

#include "validator/judge.h"
#include "validator/rulebook.h"

#define UNTIMED ((int64_t)-1)

/* An event's canonical timing, and when we learned of it. */
struct timing {
    int64_t at;       /* or UNTIMED */
    int64_t received; /* of the event, or when attested of its first attestation */
    int64_t arrival;  /* a query that began this late saw all that the relay took before it */
};

/* A Conclusion. */
struct invocation {
    struct id id;
    struct id signer;
    uint64_t created_at;
    bool names_session;
    int seat;          /* the signer's; -1 for a stranger, or when the session has no seats */
    const char *fault; /* in its form, or NULL */
    struct claim claimed;
    struct timing timing; /* UNTIMED too for a stranger's or a malformed one */

    struct finding finding; /* the rest is the judgement's work */
    struct claim expected;
    enum reason on_merits;
};

enum setup_event {
    SETUP_SESSION,
    SETUP_FOUNDING,
    SETUP_CHALLENGE, /* and the next */
    SETUP_RULES = SETUP_CHALLENGE + 2,
    SETUP_COUNT
};

struct record {
    /* Set by the caller. */
    const struct archive *archive;
    struct library *library; /* NULL: any rules will do, and nothing may be replayed */
    struct id id;
    const struct event *newcomer; /* a Conclusion to file in place of the archive's, or NULL */

    /* The setup, as far as it could be read. */
    struct event setup[SETUP_COUNT];
    bool held[SETUP_COUNT];
    struct inquiry inquiry;
    struct game_session session;
    struct founding founding;
    int64_t founding_received;
    bool seated; /* the Game Session conforms to its founding */
    struct rulebook rulebook;
    bool playable; /* and to its rules; if not, `obstacle` is every Conclusion's answer */
    struct finding obstacle;

    /* The play, when playable. */
    struct witness witness;
    struct timing timing; /* the Game Session's */
    struct id rival;      /* the Game Session that took the founding, if `displaced` */
    bool displaced;
    bool joined[2];
    struct sanki_session play; /* its Plies are the inputs; `stray_count` others follow them */
    size_t stray_count;        /* untimed, or malformed with a step of 0 */

    struct invocation *invocations; /* by timing and id, the untimed last */
    size_t invocation_count;

    struct buffer periods, plies, contents, invocation_list; /* behind the pointers above */
};

/* False when the archive failed or memory ran out. Finish the record either way. */
bool record_read(struct record *record);
void record_finish(struct record *record);

/* The first step of record_read. */
bool setup_read(struct record *record);

/* Whether an event is another conforming Game Session on the founding, timing aside. */
bool setup_has_rival(const struct record *record, const struct event *event);

static inline bool record_attested(const struct record *record)
{
    return record->session.terms.designation.attested;
}

/* Whether a Pairing's Open Challenge is missing, so that the players' consent is in question. */
static inline bool record_lacks_challenge(const struct record *record)
{
    return record->session.founding_kind == KIND_PAIRING &&
           !(record->held[SETUP_CHALLENGE] && record->held[SETUP_CHALLENGE + 1]);
}

/* Whether an event is an attestation that gives timing in this session. */
bool record_trusts(const struct record *record, const struct event *attestation);
