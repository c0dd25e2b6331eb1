/* An archive in memory, taken as the complete, timed and watched record of every session in it. */
#pragma once

#include "validator/archive.h"

struct record;

/* `seed` is random unless the events are trusted. NULL when out of memory. */
struct record *record_create(uint64_t seed);
void record_destroy(struct record *record); /* NULL is fine */

/*
 * Adds an event whose id and signature are good. A duplicate, or a kind that is not Sanki's, is
 * left out. False when out of memory.
 */
bool record_add(struct record *record, const struct event *event);

/* The same for an event that is packed already. */
bool record_add_packed(struct record *record, struct text packed, unsigned kind,
                       const struct id *subject);

/* The signature that the event with this id was added with, or NULL. */
const uint8_t *record_signature(const struct record *record, const struct id *id);

/* The subjects of the Conclusions, once each, in order of first appearance; NULL past the last. */
const struct id *record_session(const struct record *record, size_t index);

/* Takes the record as never complete. `doubt` says what for, and must outlive it. */
void record_doubt(struct record *record, const char *doubt);

/* Any number of threads may read it, while none adds. */
struct archive record_archive(struct record *record);
