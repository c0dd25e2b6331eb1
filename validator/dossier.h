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
struct filing {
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

enum paper {
    PAPER_SESSION,
    PAPER_FOUNDING,
    PAPER_CHALLENGE, /* and the next */
    PAPER_RULES = PAPER_CHALLENGE + 2,
    PAPER_COUNT
};

struct dossier {
    /* Set by the caller. */
    const struct archive *archive;
    struct library *library; /* NULL: any rules will do, and nothing may be replayed */
    struct id id;
    const struct event *newcomer; /* a Conclusion to file in place of the archive's, or NULL */

    /* The setup, as far as it could be read. */
    struct event papers[PAPER_COUNT];
    bool held[PAPER_COUNT];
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

    struct filing *filings; /* by timing and id, the untimed last */
    size_t filing_count;

    struct buffer periods, plies, contents, filing_list; /* behind the pointers above */
};

/* False when the archive failed or memory ran out. Finish the dossier either way. */
bool dossier_read(struct dossier *dossier);
void dossier_finish(struct dossier *dossier);

/* The first step of dossier_read. */
bool setup_read(struct dossier *dossier);

/* Whether an event is another conforming Game Session on the founding, timing aside. */
bool setup_has_rival(const struct dossier *dossier, const struct event *event);

static inline bool dossier_attested(const struct dossier *dossier)
{
    return dossier->session.terms.designation.attested;
}

/* Whether a Pairing's Open Challenge is missing, so that the players' consent is in question. */
static inline bool dossier_lacks_challenge(const struct dossier *dossier)
{
    return dossier->session.founding_kind == KIND_PAIRING &&
           !(dossier->held[PAPER_CHALLENGE] && dossier->held[PAPER_CHALLENGE + 1]);
}

/* Whether an event is an attestation that gives timing in this session. */
bool dossier_trusts(const struct dossier *dossier, const struct event *attestation);
