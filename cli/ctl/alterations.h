/*
 * A good signature for an id that the event's values don't give proves that some event has that id.
 * Unless the dump has that one too, it is lost.
 */
#pragma once

#include "base/id_map.h"
#include "cli/ctl/dump_reader.h"
#include "nostr/keys.h"
#include "nostr/packed.h"

struct alterations {
    struct verifier *verifier;
    struct id_map lost;    /* id to 1 + an index into `places` */
    struct buffer places;  /* struct dump_place */
    struct buffer genuine; /* struct id */
};

/* Each that returns a bool gives false when out of memory. Finish them either way. */
bool alterations_init(struct alterations *alterations);
void alterations_finish(struct alterations *alterations);

/* For an event whose id is not its hash. */
bool alterations_suspect(struct alterations *alterations, struct event *event,
                         struct dump_place place);

/* The dump has this event as it was signed. */
void alterations_note_genuine(struct alterations *alterations, const struct id *id);

/* The same, if its signature is good. Only once the whole dump has been read. */
void alterations_note_unchecked(struct alterations *alterations, const struct packed_head *head);

/* Reports each event that is lost as damage. */
bool alterations_report(struct alterations *alterations, struct dump_reader *reader);
