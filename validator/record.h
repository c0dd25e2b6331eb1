/* All that an archive holds on one session, read once. Private to validator/. */
#pragma once

#include "validator/judge.h"
#include "validator/rulebook.h"
#include "validator/trust.h"

#define UNTIMED ((int64_t)-1)

/* Whether an event turned up after the record was closed past its timing, or without a receipt. */
enum lateness {
    ON_TIME,
    LATE,     /* it may belong to the record, so it can withdraw a verdict but make none */
    BACKDATED /* it does not: it was pushed long after its date, or is late with no receipt */
};

/* An event's canonical timing, and how we learned of it: by the event, or by its attestations. */
struct timing {
    int64_t at;      /* or UNTIMED */
    int64_t arrival; /* a query that began this late saw all that the relay took before the event */
    int64_t received_at, serial; /* of the first to give it a timing */
    int64_t pushed_at;           /* of the one that gives it this timing; -1 unless pushed */
    enum lateness lateness;
    bool unreceipted;
    bool retimed; /* its attestations differ */
    bool revised; /* the earliest came after the record was closed past it */
};

/* What became of a Ply or Game Session on the relay. Times are NEVER for what has not happened. */
struct removal {
    int64_t vanished_at; /* when the query began that no longer returned it */
    int64_t expires_at;
    int64_t requested_at, request_serial; /* its author's first deletion request */
};

/* What is known of a Ply besides what the kernel reads. A session may have a million. */
struct held_ply {
    int64_t created_at;
    struct timing timing;
    uint32_t removal; /* its place in the record's. All that nothing befell share the first */
    bool fetched;
    bool set_aside; /* its author deleted it, and the result was reached without it */
};

/* This Game Session, or a conforming one on its founding that is timed before it. */
struct held_session {
    struct id id;
    int seat; /* its signer's, in this session */
    struct timing timing;
    struct removal removal;
    bool set_aside;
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
    enum reason withheld; /* as in struct delivery, like the next */
    bool vanished;

    struct finding finding; /* the rest is the judgement's work */
    struct claim expected;
    bool at_fault;
    bool unanswered; /* the rules could not be run on it, or on one that it waits for */
    bool dismissed;  /* if it cannot be judged, that is no reason to hold back a later one */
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
    const struct event *newcomer;  /* a Conclusion to judge in place of the archive's, or NULL */
    struct displacers *displacers; /* or NULL */

    /* The setup, as far as it could be read. */
    struct event setup[SETUP_COUNT];
    struct delivery deliveries[SETUP_COUNT];
    bool held[SETUP_COUNT];
    unsigned breaking;   /* a bit for each Open Challenge that voids the session */
    unsigned overlooked; /* those of them that came too late to do so */
    struct inquiry inquiry;
    struct game_session session;
    struct founding founding;
    bool seated; /* the Game Session conforms to its founding */
    struct rulebook rulebook;
    bool playable; /* and to its rules; if not, `obstacle` is every Conclusion's answer */
    struct finding obstacle;

    /* The play, when playable. */
    struct session_relay relay;
    bool by_receipts; /* it began under the plugin, whose receipts override all that is declared */
    struct ledger ledger;
    struct trust trust;
    struct timing timing;          /* the Game Session's */
    int64_t date;                  /* that timing, or its own date if it has none */
    struct held_session *sessions; /* this one first */
    size_t session_count;
    const struct held_session *displacer; /* the rival that took the founding, or NULL */
    bool joined[2], moved[2];
    struct held_ply *plies;    /* in the order of play.plies */
    struct sanki_session play; /* its Plies are the inputs; `stray_count` others follow them */
    size_t stray_count;        /* untimed, late, set aside or malformed */
    struct span late;          /* from the first late event's timing to the last one's arrival */
    int64_t last_received;     /* of the timed events that no import vouches for */

    /* The game was over by relay.crowded_at, so what the relay can't list changes no verdict. */
    bool ended_before_crowd;

    unsigned vanished; /* a bit for each seat of whose timed events one has */
    bool deletions_read;
    unsigned unknown_deletions; /* a bit for each seat that asked to delete what we never saw */

    struct invocation *invocations; /* by timing and id, the untimed last */
    size_t invocation_count;

    /* Behind the pointers above. */
    struct buffer periods, session_list, held_list, ply_list, removals, contents, invocation_list;
};

/* Each is false when the archive failed or memory ran out. Finish the record either way. */
bool record_read(struct record *record);
void record_finish(struct record *record);

/* Lays out `plies` and `play` again, after a Ply was set aside. */
void record_arrange(struct record *record);

/* It has a step of 0 if it is malformed. */
static inline const struct sanki_ply *ply_of(const struct record *record,
                                             const struct held_ply *held)
{
    return &record->play.plies[held - record->plies];
}

static inline struct removal *ply_removal(const struct record *record, const struct held_ply *held)
{
    return (struct removal *)record->removals.bytes + held->removal;
}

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

/* The moment from which the relay admits nothing with this timing. */
static inline int64_t record_horizon(const struct record *record, int64_t timing)
{
    return timing + (record_attested(record) ? 0 : record->trust.tolerance) + 1;
}

/* setup.c: the first step of record_read. */
bool setup_read(struct record *record);

/* Whether an event is another conforming Game Session on the founding, timing aside. */
bool setup_has_rival(const struct record *record, const struct event *event);

/* timing.c. In an attested session an event stays UNTIMED until timing_attest. */
int64_t date_of(const struct event *event);
struct timing timing_of(struct record *record, const struct event *event,
                        const struct delivery *delivery);
bool timing_attest(struct record *record, const struct id *id, struct timing *timing);
bool timing_counts_attestation(const struct record *record, const struct event *attestation);

/* rivals.c: reads `timing` and `sessions`; and once the Plies are read, finds the displacer. */
bool rivals_read(struct record *record);
bool rivals_weigh(struct record *record);
bool session_precedes(const struct held_session *a, const struct held_session *b);

/* deletions.c */
struct removal removal_of(const struct event *event, const struct delivery *delivery);

/* Gives the Ply a removal, of its own if `own` or if something befell it. */
void ply_keep_removal(struct record *record, struct held_ply *held, struct removal removal,
                      bool own);

/* Reads the players' deletion requests into the removals, unless that has been done. */
bool deletions_read(struct record *record);

/* What was known at a closing, or with NULL what is known now. */
bool removal_vanished(const struct removal *removal, const struct closing *closing);

/* From when its author had provably deleted it or let it expire; else NEVER. */
int64_t removal_time(const struct removal *removal, const struct closing *closing);
