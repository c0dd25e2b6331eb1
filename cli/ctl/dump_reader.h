/*
 * Streams the events of a dump: one a line, indented, in JSON arrays or in relay messages. Whatever
 * else it meets goes to `damage`.
 */
#pragma once

#include "cli/ctl/damage.h"
#include "validator/house_rules.h"
#include "validator/withheld.h"

enum {
    DUMP_VALUE_MAX = 32 << 20 /* one event or relay message, as spelled */
};

struct dump_reader {
    /*
     * Gets each event whose id is right; its signature is yet to be checked. The event is borrowed.
     * False stops the reading, after the callback has said why.
     */
    bool (*take)(void *context, const struct event *event, struct dump_place place);
    void *context;
    struct withheld *withheld; /* gets each Game Session's `sankid` member; or NULL */
    struct damage *damage;
    struct library *library; /* gets the house rules that the dump carries; or NULL */

    uint64_t events; /* passed to `take` */
};

/* "-" is standard input. False, after a message, when the file could not be read to its end. */
bool dump_read(struct dump_reader *reader, const char *path);
