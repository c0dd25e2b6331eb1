/* An archive in memory, taken as the complete, timed and watched record of every session in it. */
#pragma once

#include "validator/archive.h"
#include "validator/withheld.h"

struct dump;

/* `seed` is random unless the events are trusted. NULL when out of memory. */
struct dump *dump_create(uint64_t seed);
void dump_destroy(struct dump *dump); /* NULL is fine */

/*
 * Adds an event whose id and signature are good. A duplicate, or a kind that is not Sanki's, is
 * left out. False when out of memory.
 */
bool dump_add(struct dump *dump, const struct event *event);

/* The same for an event that is packed already. */
bool dump_add_packed(struct dump *dump, struct text packed, unsigned kind,
                     const struct id *subject);

/* The signature that the event with this id was added with, or NULL. */
const uint8_t *dump_signature(const struct dump *dump, const struct id *id);

/* The subjects of the Conclusions, once each, in order of first appearance; NULL past the last. */
const struct id *dump_session(const struct dump *dump, size_t index);

/* Visits every event, in no order. False when out of memory. */
bool dump_visit_all(const struct dump *dump, event_visitor *visit, void *reader);

/* Takes the session's record as damaged, and so never complete. False when out of memory. */
bool dump_doubt(struct dump *dump, const struct id *session);

/* Any number of threads may read it, while none adds. */
struct archive dump_archive(struct dump *dump);

/* For the dump's reader to fill. It counts only through a view. */
struct withheld *dump_withheld(struct dump *dump);

/* The dump as its writer saw it when he judged one session. */
struct dump_view {
    const struct dump *dump;
    const struct id *session;
};

struct archive dump_view_archive(struct dump_view *view);
