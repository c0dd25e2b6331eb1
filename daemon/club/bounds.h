/* What bounds those who write to the built-in relay. */
#pragma once

#include "daemon/club/rate.h"

enum {
    EVENT_TAGS_MAX = 2000,

    /* Below, an event weighs one, and one more for each so many of its bytes and its tags. */
    WEIGHT_BYTES = 1024,
    WEIGHT_TAGS = 8,
    LIGHT_WEIGHT_MAX = 6, /* a Pairing may weigh 4 */

    /* A move is a small Ply or Conclusion by a player of a running game, up to so much of each. */
    MOVE_WEIGHT_MAX = 4,
    MOVES_MAX = 640,
    /* A player's moves go ahead of all other work while he keeps to this pace, by weight. */
    PACE_BURST = 8,
    PACE_MS = 250,
    AHEAD_MAX = 16,
    FIRST_AHEAD_MAX = 32, /* for a move that is the first of the prompt as it comes */
    /* What passed for a move and was not stored. Past this, a sender's moves count as none. */
    WASTE_BURST = 32,
    WASTE_MS = 500,
    MOVE_DELAY_MAX_MS = 1000,
    SEATS_REMEMBERED = 30000,

    /*
     * With this much in flight, moves that can't go ahead wait, and other events have only a part.
     * A move waits for the transaction that is under way, so that is small while people play: for
     * so long after a move or a Game Session that followed a person's pause.
     */
    CROWDED = 2048,
    CROWDED_BESIDE_PEOPLE = 32,
    PEOPLE_PLAY_MS = 600000,
    PERSONS_PAUSE_MS = 100,
    OTHERS_PART = 2,
    BULK_IN_FLIGHT = 256,        /* from here on, while nobody plays, the writer is not brisk */
    ANNOUNCEMENTS_MAX = 1 << 17, /* what is in flight, times the connections */
    /* A move is prompt if it is light, and both its player and its sender keep to the pace. */
    LIGHT_MOVE_WEIGHT_MAX = 2,
    LEISURE_MS = 1000,
    COMPANY_STEP = 8,
    HEAVY_DUE_MS = 1 << 30,
    /* When light moves have waited long, more go at once, so that all get through in a second. */
    HURRY_MS = 400,
    HURRIED_ROOM_A_MS = 2,
    HURRIED_ROOM = 512,
    FEW_MOVERS = 256, /* with more waiting, a sender who leaves loses his place */
    /* Reading pauses for a sender with this much in flight, or waiting. */
    IN_FLIGHT_MAX = 512,
    WAITING_MAX = 64,

    /* All but moves share this budget. Heavy events may use only half of the burst. */
    BUDGET_BURST = 65536,
    BUDGET_MS = 2,
    WAITING_WHEN_SPENT_MAX = 8, /* for each sender; more is refused */
    /* Indexing a tag may cost a page, all in one transaction, so wide events must be rare. */
    NARROW_TAGS_MAX = 64,
    WIDE_TAGS_BURST = 4000,
    WIDE_TAG_MS = 2,

    /* What may be filed under one event, all of which a judgement reads: see quota.h. */
    QUOTA_BURST = 2000,
    QUOTA_MS = 60000,
    CONCLUSION_FACTOR = 5,
    GAME_SESSION_FACTOR = 20,
    QUOTAS_REMEMBERED = 30000
};

static const struct rate players_pace = {PACE_BURST, PACE_MS};
