/* Games played at a person's pace, for the demo to watch. No sockets. */
#pragma once

#include "tools/demo/dialogue.h"
#include "tools/games/games.h"

struct exhibition {
    struct games *games;
    bool
        watched; /* a few moves, each printed as a spectator learns of it; else games without end */
    int64_t next_move_ms;
    bool awaits_ok, failed;

    struct id session;
    bool owes_watch;
    struct buffer story;
    int moves_sent, moves_seen;
};

/* Finish it even after a failure. */
bool exhibition_init(struct exhibition *exhibition, const char *relay, bool watched);
void exhibition_finish(struct exhibition *exhibition);

struct talker exhibition_talker(struct exhibition *exhibition);
