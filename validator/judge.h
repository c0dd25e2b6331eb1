/* The judgement: a pure function of the evidence and of what is known to be complete. */
#pragma once

#include "base/id_map.h"
#include "nostr/url.h"
#include "validator/archive.h"
#include "validator/judgement.h"
#include "validator/kinds.h"

/* The rule systems held; see validator/library.h. */
struct library;

enum {
    INQUIRY_IDS_MAX = 6
};

/* What to ask a relay about a session. */
struct inquiry {
    struct id session;
    struct id ids[INQUIRY_IDS_MAX]; /* Game Session, founding, Open Challenges, rules: not held */
    size_t id_count;

    /* The members below are known, so a query that ends proves the session's record complete. */
    bool conclusive;
    struct id founding;
    struct id players[2];
    bool attested;
    struct id timestamper;

    /* The players' deletion requests dated from then on are wanted too. */
    bool wants_deletions;
    int64_t deletions_since;
};

/* What a result says of its game. */
struct game_facts {
    int64_t started_at; /* t0 */
    int64_t plies; /* half-moves at the canonical cutoff; -1 when only a module has the rules */
    const struct event *session, *founding;
};

/* For each founding met lately, a Game Session that displaced another. Private to validator/. */
struct displacers {
    struct id_map by_founding; /* 1 + an index into ids */
    struct buffer ids;
};

/* {0} is ready for judge_session, which reuses its memory. */
struct ruling {
    struct judgement *judgements; /* one for each Conclusion that names the session */
    size_t count;

    struct lineup lineup;    /* when some judgement is valid or accuses */
    struct game_facts facts; /* when one is canonical */
    int64_t relay;           /* the session's; 0 when it is unknown or there is none */
    char relay_name[RELAY_URL_MAX];
    bool rules_unknown;
    struct id rules; /* what the session names, when rules_unknown */

    /* The least start of a query that would settle a Conclusion that is held back; -1 if none
     * would. */
    int64_t due;
    /* An event is missing that the session's relay, or with none any relay, may have by now. */
    bool lacks;
    struct inquiry inquiry; /* when `due` or `lacks` is set */

    /* A module has yet to answer. Its Conclusions are incomplete; earlier judgements may stand. */
    bool awaits_module;

    /* struct closing: to be stored with the last event's serial, if the judgements are. */
    struct buffer closings;
    int64_t began; /* the Game Session's timing */
    /* The relay was no clock in this span, as events dated inside the closed record show; or NEVER.
     */
    struct span late;
    /* The members "deleted" and "untimed" of docs/dumps.md, as far as there are any. */
    struct buffer set_aside;

    struct event session_event, founding_event; /* private, like the last */
    struct displacers displacers;
};

void ruling_finish(struct ruling *ruling);
void ruling_move(struct ruling *to, struct ruling *from);

/*
 * Judges every Conclusion whose event_subject() is `session`. False when the archive failed or
 * memory ran out: then there is no ruling.
 */
bool judge_session(const struct archive *archive, struct library *library, const struct id *session,
                   struct ruling *ruling);

/*
 * Judges a Conclusion that need not be in the archive, as if its relay delivered it now. True
 * only when it is invalid whatever may still arrive.
 */
bool judge_hopeless(const struct archive *archive, struct library *library,
                    const struct event *conclusion, struct judgement *judgement);

enum story_form {
    STORY_FULL,
    STORY_BRIEF,  /* each half-move's position but the last has only its clocks */
    STORY_WATCHED /* each has only the squares that changed, and no void claim sets the cutoff */
};

/*
 * Appends the JSON object of docs/story.md, at the cutoff of `conclusion` (NULL: the one that ends
 * the game, else everything so far).
 */
bool judge_story(const struct archive *archive, struct library *library, const struct id *session,
                 const struct id *conclusion, enum story_form form, struct buffer *out);

/*
 * Visits, once each, the events that count as the session's evidence, and no others: a dump from
 * which `sankictl verify` reaches the judgements that complete evidence gives.
 */
bool judge_evidence(const struct archive *archive, const struct id *session, event_visitor *visit,
                    void *reader);
