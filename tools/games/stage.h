/* Turns the acts of scripts into signed events. */
#pragma once

#include "nostr/keys.h"
#include "tools/games/script.h"

struct stage {
    const struct games_options *options;
    struct signer **players; /* each made on first use */
    struct signer *matchmaker;
    struct signer *timestamper;
    struct dice nonces;
    struct event event; /* the last one signed */
};

/* A script in progress, and the ids that its later events name. */
struct game {
    struct script script;
    size_t next_act;
    struct id challenges[2];
    struct id founding;
    struct id session;
    struct id rival;
    struct id conclusion;
};

/* All are false when out of memory. Finish the stage even then. */
bool stage_init(struct stage *stage, const struct games_options *options);
bool stage_perform(struct stage *stage, struct game *game, const struct act *act, uint64_t time);

/* Attests the event just performed, at its own time. */
bool stage_attest(struct stage *stage);
void stage_finish(struct stage *stage);
