#include "cli/ctl/damage.h"

#include "base/id_map.h"
#include "validator/kinds.h"
#include "validator/tags.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    PARTIES_MAX = 4, /* a founding's signer, its players and its timestamper */
    /* From an attestation to its Ply, the Game Session and the founding. */
    REFERENCES_MAX = 3
};

struct suspect {
    struct provenance provenance;
    struct dump_place place;
    const char *why;
    bool joins_session;  /* else it counts only when another event names it */
    bool tags_are_whole; /* so it is of the session that they name, and no other */
    size_t names_end;    /* in `names` */
};

struct reference {
    struct id from, to;
    bool from_is_held;
};

struct founding {
    struct id id;
    struct id parties[PARTIES_MAX];
    size_t count;
};

struct damage {
    struct verifier *verifier;
    struct damage_counts counts;
    bool everywhere, failed;
    struct buffer suspects, names, references, foundings;

    /* Filled by damage_assess. The first two lead to the struct; the others are sets. */
    struct id_map reference_from, founding_with_id;
    struct id_map held, named;
    struct id_map damaged_roots, damaged_parties;
};

/* clang-format off */
#define MAPS_OF(damage) \
    {&(damage)->reference_from, &(damage)->founding_with_id, &(damage)->held, &(damage)->named, \
     &(damage)->damaged_roots, &(damage)->damaged_parties}
/* clang-format on */

struct damage *damage_create(void)
{
    struct damage *damage = calloc(1, sizeof *damage);
    if (!damage || !(damage->verifier = verifier_create())) {
        free(damage);
        return NULL;
    }
    struct id_map *const maps[] = MAPS_OF(damage);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        (void)!getrandom(&maps[i]->seed, sizeof maps[i]->seed, 0);
    return damage;
}

void damage_destroy(struct damage *damage)
{
    if (!damage)
        return;
    struct id_map *const maps[] = MAPS_OF(damage);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        id_map_finish(maps[i]);
    verifier_destroy(damage->verifier);
    buffer_finish(&damage->suspects);
    buffer_finish(&damage->names);
    buffer_finish(&damage->references);
    buffer_finish(&damage->foundings);
    free(damage);
}

void damage_refuse(struct damage *damage, struct dump_place place, const char *why)
{
    warnx("%s:%" PRIu64 ": refused: %s", place.file, place.line, why);
    damage->counts.refused++;
}

static void report_damage(struct damage *damage, struct dump_place place, const char *why,
                          const char *remark)
{
    warnx("%s:%" PRIu64 ": damaged: %s%s", place.file, place.line, why, remark);
    damage->counts.damaged++;
}

void damage_unreadable(struct damage *damage, struct dump_place place, const char *why)
{
    report_damage(damage, place, why, "");
    damage->everywhere = true;
}

static bool joins_session(unsigned kind)
{
    return kind_is_play(kind) || kind == KIND_ATTESTATION || kind == KIND_GAME_SESSION;
}

void damage_suspect(struct damage *damage, const struct remains *remains, struct dump_place place,
                    const char *why)
{
    unsigned kind = remains_kind(remains);
    struct suspect suspect = {.place = place,
                              .why = why,
                              .joins_session = joins_session(kind) || remains_have_marker(remains)};
    bool recognised = suspect.joins_session || kind != 0 || remains->id.size > 0;
    damage->failed |= recognised && !remains_trace(remains, damage->verifier, &suspect.provenance);
    if (!recognised || suspect.provenance.as_signed) {
        damage_refuse(damage, place, why);
        return;
    }
    struct text tags = remains->tags;
    for (struct id name; remains_next_id(&tags, &name);)
        buffer_add(&damage->names, &name, sizeof name);
    suspect.names_end = damage->names.size / sizeof(struct id);
    buffer_add(&damage->suspects, &suspect, sizeof suspect);
}

void damage_suspect_signature(struct damage *damage, const struct damage_event *event,
                              struct dump_place place)
{
    buffer_add(&damage->names, &event->subject, sizeof event->subject);
    struct suspect suspect = {.provenance = {.ids = {event->id, event->id},
                                             .author = event->pubkey,
                                             .author_known = true},
                              .place = place,
                              .why = "the signature is wrong",
                              .joins_session = joins_session(event->kind),
                              .tags_are_whole = true,
                              .names_end = damage->names.size / sizeof(struct id)};
    buffer_add(&damage->suspects, &suspect, sizeof suspect);
}

bool damage_has_suspects(const struct damage *damage)
{
    return damage->suspects.size > 0;
}

static void refer(struct damage *damage, struct reference reference)
{
    buffer_add(&damage->references, &reference, sizeof reference);
}

void damage_note_play(struct damage *damage, const struct damage_event *ply_or_attestation)
{
    refer(damage, (struct reference){ply_or_attestation->id, ply_or_attestation->subject, true});
}

static void note_founding(struct damage *damage, const struct event *event)
{
    static const char *const roles[] = {"opponent", "player", "timestamper"};
    struct founding founding = {.id = event->id, .parties = {event->pubkey}, .count = 1};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        size_t room = PARTIES_MAX - founding.count;
        size_t found = tags_marked(event, "p", roles[i], founding.parties + founding.count, room);
        founding.count += found < room ? found : room;
    }
    buffer_add(&damage->foundings, &founding, sizeof founding);

    struct id challenges[2];
    if (tags_marked(event, "e", "open_challenge", challenges, 2) == 2)
        for (int i = 0; i < 2; i++)
            refer(damage, (struct reference){challenges[i], event->id, false});
}

void damage_note(struct damage *damage, const struct event *genuine)
{
    refer(damage, (struct reference){genuine->id, event_subject(genuine), true});
    if (genuine->kind == KIND_PAIRING || genuine->kind == KIND_DIRECT_CHALLENGE)
        note_founding(damage, genuine);
}

static void put(struct damage *damage, struct id_map *map, const struct id *key, const void *value)
{
    damage->failed |= !id_map_put(map, key, (uintptr_t)value);
}

static const void *get(const struct id_map *map, const struct id *key)
{
    return (const void *)(uintptr_t)id_map_get(map, key);
}

static void index_genuine(struct damage *damage)
{
    const struct reference *references = (const void *)damage->references.bytes;
    for (size_t i = 0; i < damage->references.size / sizeof *references; i++) {
        const struct reference *reference = &references[i];
        if (reference->from_is_held)
            put(damage, &damage->held, &reference->from, reference);
        if (id_equal(&reference->from, &reference->to))
            continue;
        put(damage, &damage->named, &reference->to, reference);
        /* Anyone's Pairing may name a Ply as its Open Challenge. */
        if (reference->from_is_held || !get(&damage->reference_from, &reference->from))
            put(damage, &damage->reference_from, &reference->from, reference);
    }
    const struct founding *foundings = (const void *)damage->foundings.bytes;
    for (size_t i = 0; i < damage->foundings.size / sizeof *foundings; i++)
        put(damage, &damage->founding_with_id, &foundings[i].id, &foundings[i]);
}

/* The founding that an event leads to, or the first event on the way there that we lack. */
static const struct id *root_of(const struct damage *damage, const struct id *id)
{
    for (int i = 0; i < REFERENCES_MAX && !get(&damage->founding_with_id, id); i++) {
        const struct reference *reference = get(&damage->reference_from, id);
        id = reference ? &reference->to : id;
    }
    return id;
}

static bool is_known(const struct damage *damage, const struct id *id)
{
    return get(&damage->named, id) || get(&damage->reference_from, id) ||
           get(&damage->founding_with_id, id);
}

/* Marks the session that the id leads to, unless the author is a stranger to it. */
static bool charge(struct damage *damage, const struct id *id, const struct id *author)
{
    const struct id *root = root_of(damage, id);
    const struct founding *founding = get(&damage->founding_with_id, root);
    bool party = !author || !founding;
    for (size_t i = 0; !party && i < founding->count; i++)
        party = id_equal(&founding->parties[i], author);
    if (party)
        put(damage, &damage->damaged_roots, root, damage);
    return party;
}

static bool is_damage(struct damage *damage, const struct suspect *suspect, const struct id *names,
                      size_t count)
{
    const struct id *ids = suspect->provenance.ids;
    const struct id *author = suspect->provenance.author_known ? &suspect->provenance.author : NULL;
    if (get(&damage->held, &ids[0]) || get(&damage->held, &ids[1]))
        return false;
    if (!suspect->joins_session)
        return (is_known(damage, &ids[0]) && charge(damage, &ids[0], NULL)) ||
               (is_known(damage, &ids[1]) && charge(damage, &ids[1], NULL));

    bool placed = false, charged = false;
    for (size_t i = 0; i < count; i++) {
        if (suspect->tags_are_whole || is_known(damage, &names[i])) {
            placed = true;
            charged |= charge(damage, &names[i], author);
        }
    }
    /* If it was a Game Session, nothing else leads from its Conclusions to the founding. */
    if (charged)
        charge(damage, &ids[0], NULL);
    if (placed)
        return charged;
    if (author)
        put(damage, &damage->damaged_parties, author, damage);
    damage->everywhere |= !author;
    return true;
}

bool damage_assess(struct damage *damage)
{
    const struct suspect *suspects = (const void *)damage->suspects.bytes;
    const struct id *names = (const void *)buffer_text(&damage->names).bytes;
    damage->failed |= damage->suspects.failed || damage->names.failed ||
                      damage->references.failed || damage->foundings.failed;
    if (damage_has_suspects(damage))
        index_genuine(damage);
    size_t start = 0;
    for (size_t i = 0; !damage->failed && i < damage->suspects.size / sizeof *suspects; i++) {
        const struct suspect *suspect = &suspects[i];
        if (is_damage(damage, suspect, names + start, suspect->names_end - start))
            report_damage(damage, suspect->place, suspect->why, ", and the dump has no true copy");
        else
            damage_refuse(damage, suspect->place, suspect->why);
        start = suspect->names_end;
    }
    return !damage->failed;
}

bool damage_touches(const struct damage *damage, const struct id *id)
{
    if (damage->everywhere || damage->counts.damaged == 0)
        return damage->everywhere;
    const struct id *root = root_of(damage, id);
    const struct founding *founding = get(&damage->founding_with_id, root);
    for (size_t i = 0; founding && i < founding->count; i++)
        if (get(&damage->damaged_parties, &founding->parties[i]))
            return true;
    return get(&damage->damaged_roots, root);
}

struct damage_counts damage_counts(const struct damage *damage)
{
    return damage->counts;
}
