/*
 * The file in which copies of the strfry plugin leave receipts for the daemon: a ring of records
 * after a header. It is beside the daemon's sockets, and the daemon makes it.
 */
#pragma once

#include "base/buffer.h"

#define RECEIPT_FILE "plugin.receipts"
#define PLUGIN_MEMORY_FILE "plugin.memory"

/* The plugin's answer to a probe, which its process's number follows in hex. */
#define PROBE_ANSWER "blocked: this only tests sankid-strfry, process "

enum {
    /* 112 MiB when it is full: three hours at 200 events a second. */
    RECEIPTS_MAX = 1 << 21,
    BEAT_INTERVAL_MS = 500,
    /* An ephemeral kind. The daemon sends one to learn that the relay has stored all before it. */
    KIND_PROBE = 23425
};

enum receipt_type {
    RECEIPT_BEAT = 1, /* the process runs */
    RECEIPT_ADMITTED,
    RECEIPT_HELD_UP /* the relay could take nothing, as its writer waited for the plugin */
};

struct receipt {
    union {
        struct {
            uint16_t past, future; /* its window */
            char version[28];
        } beat;
        struct id admitted;
        int64_t held_up_since_ms;
    };
    int64_t origin;   /* of an admitted event: see receipt_origin */
    int64_t at_ms;    /* on the system's clock */
    uint32_t process; /* random */
    uint16_t count;   /* of the process's records, also those that it could not write */
    uint8_t type;
    uint8_t serves_clients; /* it is the relay's own, not that of sync, stream or router */
};

/* Records are numbered from 0. Those from `next` - RECEIPTS_MAX on are there. */
struct receipt_header {
    char magic[16];
    int64_t identity; /* random, so that a new file is not taken for the old one */
    int64_t next;
    char unused[24];
};

/* Stands for one author's events with one event_subject(). Nobody can make another's. */
int64_t receipt_origin(const struct id *subject, const struct id *author);

/* Makes both of the plugin's files. Returns the receipts' descriptor, or -1 with an `error`. */
int receipt_file_create(const char *state_dir, struct buffer *error);

/* Whether that open file is still the one at the path. */
bool receipt_file_is_at(int file, const char *path);

/* If the file was removed or replaced, makes `file` the one that is there now, and returns true. */
bool receipt_file_renew(int file, const char *state_dir);

/* When it was last written, in seconds; 0 if it is not there. */
int64_t receipt_file_written_at(const char *state_dir);

bool receipt_header_is_sound(const struct receipt_header *header);

/* False when it is not there to be read, or is something else. */
bool receipt_file_header(int file, struct receipt_header *header);

/* Reads records from that number on, and returns how many: at most `count`, and 0 on failure. */
size_t receipt_file_read(int file, int64_t from, struct receipt *receipts, size_t count);

/* The caller holds the file's lock. */
bool receipt_file_append(int file, const struct receipt *receipt);
