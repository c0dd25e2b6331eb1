/*
 * Streams the events of a dump: one a line, indented, in JSON arrays or in relay messages. Whatever
 * else it meets is reported on standard error with its file and line, and counted.
 */
#pragma once

#include "nostr/event.h"

enum {
    DUMP_VALUE_MAX = 32 << 20 /* one event or relay message, as spelled */
};

struct dump_place {
    const char *file;
    uint64_t line;
};

struct dump_reader {
    /*
     * Gets each event whose id is right; its signature is yet to be checked. The event is borrowed.
     * False stops the reading, after the callback has said why.
     */
    bool (*take)(void *context, const struct event *event, struct dump_place place);
    void *context;

    /* Unless NULL: gets, in the same way, each event that was refused for its id. */
    bool (*suspect)(void *context, struct event *event, struct dump_place place);

    uint64_t events;  /* passed to `take` */
    uint64_t refused; /* provably no event, so no evidence was lost */
    uint64_t damaged; /* unreadable: it may have been any event */
};

/* "-" is standard input. False, after a message, when the file could not be read to its end. */
bool dump_read(struct dump_reader *reader, const char *path);

/* Reports and counts an event that the caller refuses, such as one with a bad signature. */
void dump_refuse(struct dump_reader *reader, struct dump_place place, const char *why);

/* Reports and counts a place where an event was lost. */
void dump_damage(struct dump_reader *reader, struct dump_place place, const char *why);
