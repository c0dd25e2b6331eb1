/* The `sankid` members of a dump: what the validator that wrote it withheld. See docs/dumps.md. */
#pragma once

#include "base/id_map.h"
#include "validator/judgement.h"

/* An event that a session's member lists as deleted or untimed. */
struct set_aside {
    struct id session, event;
};

/* {0} is empty, and ready once `seed` is set to a random value. */
struct withheld {
    uint64_t seed;
    struct buffer set_aside;
    struct id_map sessions, events; /* private */
};

/* What is said of one event. */
struct withholding {
    enum reason reason; /* if it is a Conclusion; REASON_CANONICAL for none */
    bool deleted, untimed;
};

void withheld_finish(struct withheld *withheld);

/*
 * Takes the member, if there is one, from the JSON object that spells a Game Session. One that
 * cannot be understood withholds all of that session. False when out of memory.
 */
bool withheld_read(struct withheld *withheld, const struct id *session, struct text object);

/* A member counts only when its own session is judged, so no stranger's line can touch another. */
struct withholding withheld_of(const struct withheld *withheld, const struct id *session,
                               const struct id *event);
