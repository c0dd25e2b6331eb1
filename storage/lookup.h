/* What an id from outside stands for: a Conclusion, or a session. */
#pragma once

#include "storage/store.h"

struct lookup {
    bool found;
    bool conclusion; /* else the id is the session's */
    struct id session;
    bool sealed;

    /* The Conclusion's. For a session: the canonical one's, else the latest by a player; or 0. */
    int64_t judgement;
};

struct lookup store_look_up(struct store *store, const struct id *id);

/* True when the Game Session is held, seats that key, and has no result yet. */
bool store_is_playing(struct store *store, const struct id *session, const struct id *pubkey);
