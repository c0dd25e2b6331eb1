/* sankictl's connection to the daemon. What fails prints why, and is remembered in `status`. */
#pragma once

#include "base/buffer.h"
#include "cli/ctl/verbs.h"

#include <cJSON.h>
#include <limits.h>
#include <stdio.h>

struct link {
    int status; /* the exit status so far; once it is not EXIT_FINE, the calls below do nothing */
    bool json;
    struct buffer request;
    struct text answer; /* the last line received */

    struct buffer path; /* of the socket */
    FILE *stream;       /* the rest is private */
    char *line;
    size_t capacity;
    cJSON *parsed;
};

/* Connects when the first request is sent, so that a fault of usage shows with no daemon. */
struct link link_of(const struct command *command);

/* The directory that the socket is in, or would be. */
void link_state_dir(struct link *link, char path[PATH_MAX]);

/* Fails the link if standard output could not be written. */
void link_flush(struct link *link);

/* Flushes, and returns the exit status. */
int link_finish(struct link *link);

/* Prints the message, with its control characters escaped. Returns false. */
bool link_fail(struct link *link, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A request is begun, given members, and sent. A NULL string or a negative number is left out. */
void link_begin(struct link *link, const char *verb);
void link_add_string(struct link *link, const char *name, const char *value);
void link_add_number(struct link *link, const char *name, int64_t value);
bool link_send(struct link *link);

/* Waits for the next line, which may not be an error. */
bool link_receive(struct link *link);

/* The last line as a tree, which lasts until the next is parsed; or NULL. */
const cJSON *link_parse(struct link *link);

/* Sends, receives and parses. */
const cJSON *link_ask(struct link *link);

/* The same, but with --json it prints the answer and returns NULL. */
const cJSON *link_ask_for_people(struct link *link);

/* Prints, one a line, the objects of the array that the answer starts with. Returns how many. */
int64_t link_print_list(struct link *link);

/* The number at `name` in the answer's closing "next" object, or -1. */
int64_t link_next(const struct link *link, const char *name);

/* From now on, waits for lines without a time limit. */
void link_be_patient(struct link *link);
