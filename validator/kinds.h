/* Sanki's event kinds, and what each event is about. */
#pragma once

#include "nostr/event.h"

enum kind {
    KIND_PROFILE = 0,
    KIND_DELETION = 5,
    KIND_ERASURE = 62, /* NIP-62's request to delete all of a key's events */
    KIND_LABEL = 1985,
    KIND_ATTESTATION = 3410,
    KIND_RULE_SYSTEM = 3417,
    KIND_OPEN_CHALLENGE = 3418,
    KIND_PAIRING = 3419,
    KIND_DIRECT_CHALLENGE = 3420,
    KIND_GAME_SESSION = 3422,
    KIND_PLY = 3423,
    KIND_CONCLUSION = 3425,
    KIND_RELAY_LIST = 10002,
    KIND_AUTHENTICATION = 22242,
    KIND_HANDLER = 31990,
    KIND_RESULT = 33425
};

/* Kinds 3417 to 3422: those that the judgement looks up by id. */
bool kind_sets_up(unsigned kind);

/* Plies and Conclusions: what players sign in a session. */
bool kind_is_play(unsigned kind);

/* Both groups, and attestations. */
bool kind_is_sanki(unsigned kind);

/* Those but Rule Systems and Open Challenges: the kinds that a verdict can turn on. */
bool kind_is_evidence(unsigned kind);

/* Challenges, Pairings and Game Sessions. */
bool kind_starts_game(unsigned kind);

/* Profiles, follow, mute and relay lists, and what bots publish about themselves. */
bool kind_describes_author(unsigned kind);

/* Kinds 5 and 62. */
bool kind_is_deletion(unsigned kind);

/* The id in a deletion request's `e` tag, in any spelling that some relay deletes by. */
bool deletion_target(struct id *id, struct text value);

/* Those that a clock's window must cover: Direct Challenges, Game Sessions, Plies, Conclusions. */
bool kind_is_timed(unsigned kind);

/* For people, such as "Game Session". */
const char *kind_name(unsigned kind);

/*
 * The id under which archives file an event: a Ply's or Conclusion's Game Session, a Game
 * Session's founding, an attestation's attested event; else, or if it names none, its own id.
 */
struct id event_subject(const struct event *event);

/* Who a Game Session says is playing, by seat, whether or not it conforms. For lists only. */
struct lineup {
    struct id players[2];
    char variants[2][33];
};

bool lineup_read(struct lineup *lineup, const struct event *game_session);

/* Appends {"first":{"pubkey","variant"},"second":{...}}. */
void lineup_write(const struct lineup *lineup, struct buffer *out);
