/*
 * Which sessions a dump may lack an event of. An unusable event is a suspect until the whole dump
 * has been read. It is then damage to the session that it names, unless a true copy came or its
 * author has no part in that session. Whatever is no evidence is reported, with its place.
 */
#pragma once

#include "cli/ctl/remains.h"

struct dump_place {
    const char *file;
    uint64_t line;
};

/* An event whose id is its hash. */
struct damage_event {
    struct id id, pubkey, subject;
    uint16_t kind;
};

struct damage_counts {
    uint64_t refused; /* no evidence was lost */
    uint64_t damaged;
};

struct damage;

struct damage *damage_create(void); /* NULL when out of memory */
void damage_destroy(struct damage *damage);

/* Text that is provably no evidence; and text that may have been any event. */
void damage_refuse(struct damage *damage, struct dump_place place, const char *why);
void damage_unreadable(struct damage *damage, struct dump_place place, const char *why);

/* `why` is a static phrase. */
void damage_suspect(struct damage *damage, const struct remains *remains, struct dump_place place,
                    const char *why);
void damage_suspect_signature(struct damage *damage, const struct damage_event *event,
                              struct dump_place place);

/* Without suspects, the genuine events need not be noted. */
bool damage_has_suspects(const struct damage *damage);
void damage_note(struct damage *damage, const struct event *genuine);
void damage_note_play(struct damage *damage, const struct damage_event *ply_or_attestation);

/* Reports each suspect as refused or damaged. False when memory ran out in any of these calls. */
bool damage_assess(struct damage *damage);

/* Afterwards: whether the session of this event, or with this id, is damaged. */
bool damage_touches(const struct damage *damage, const struct id *id);

struct damage_counts damage_counts(const struct damage *damage);
