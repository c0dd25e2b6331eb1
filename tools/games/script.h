/* One game planned in full, before any of it is signed. No verdict depends on an id. */
#pragma once

#include "base/dice.h"
#include "tools/games/games.h"

enum deed {
    DEED_OPEN_CHALLENGE,
    DEED_PAIRING,
    DEED_DIRECT_CHALLENGE,
    DEED_GAME_SESSION,
    DEED_RIVAL_SESSION,
    DEED_PLY,
    DEED_FALSE_CLAIM,
    DEED_RIVAL_CLAIM,
    DEED_TRUE_CLAIM,
    DEED_REDUNDANT_CLAIM
};

struct act {
    uint64_t time;
    uint32_t order; /* among acts of one second */
    uint8_t deed;
    uint8_t seat;
    uint16_t step;
    bool draw;
    union {
        char content[SANKI_MOVE_SIZE];
        struct {
            struct sanki_verdict claimed, verdict;
        };
    };
};

/* {0} is ready to write; finish `acts` afterwards. */
struct script {
    uint64_t number;
    uint64_t players[2]; /* by seat */
    const char *variants[2];
    char feen[SANKI_FEEN_SIZE];
    struct sanki_period period;
    bool paired;
    bool attested;
    struct buffer acts; /* in time order */
};

/* False when out of memory. */
bool script_write(struct script *script, const struct games_options *options, uint64_t number,
                  uint64_t start, struct dice *dice);

static inline size_t script_length(const struct script *script)
{
    return script->acts.size / sizeof(struct act);
}

static inline struct act *script_act(const struct script *script, size_t index)
{
    return (struct act *)script->acts.bytes + index;
}
