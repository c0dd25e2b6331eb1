/*
 * What the plugin let through lately. sankid learns of an event a moment after strfry stores it,
 * and this covers that moment. In a file, it also survives a restart and is shared with the copies
 * of the plugin that `strfry stream`, `sync` and `router` start.
 */
#pragma once

#include "base/id_map.h"

enum {
    MEMORY_SECONDS = 60,   /* nothing younger is forgotten unnoticed */
    MEMORY_ROWS = 1 << 15, /* a table holds rows * columns ids */
    MEMORY_COLUMNS = 16,
    MEMORY_HARMLESS = 49152 /* at least so many of the latest other events are known */
};

struct memory {
    struct tables *tables;
    struct id_map harmless[2]; /* the newer first */
    uint32_t last_added;
    bool shared, file_missing;
};

/* `path` may be NULL. An unusable file is reported, and leaves the memory incomplete for good. */
bool memory_init(struct memory *memory, const char *path);

/* Goes on in that file if it can be used, and otherwise as before. */
void memory_share(struct memory *memory, const char *path);
void memory_finish(struct memory *memory);

void memory_add_evidence(struct memory *memory, const struct id *id, int64_t now);
bool memory_has_evidence(const struct memory *memory, const struct id *id);

/* Whether it has all the evidence of the last MEMORY_SECONDS. */
bool memory_is_complete(const struct memory *memory, int64_t now);

/* Ids that their author asked to delete before we had seen them. False when there is no room. */
bool memory_add_doomed(struct memory *memory, const struct id *id, const struct id *author,
                       int64_t now);
bool memory_has_doomed(const struct memory *memory, const struct id *id, const struct id *author);

/* Events that are not evidence. These are this process's own, and free to be forgotten. */
void memory_add_harmless(struct memory *memory, const struct id *id);
bool memory_has_harmless(const struct memory *memory, const struct id *id);
