#include "cli/ctl/alterations.h"

#include <sys/random.h>

bool alterations_init(struct alterations *alterations)
{
    *alterations = (struct alterations){.verifier = verifier_create()};
    (void)!getrandom(&alterations->lost.seed, sizeof alterations->lost.seed, 0);
    return alterations->verifier;
}

void alterations_finish(struct alterations *alterations)
{
    verifier_destroy(alterations->verifier);
    id_map_finish(&alterations->lost);
    buffer_finish(&alterations->places);
    buffer_finish(&alterations->genuine);
}

bool alterations_suspect(struct alterations *alterations, struct event *event,
                         struct dump_place place)
{
    struct id as_strfry;
    if (!event_hash_as_strfry(event, &as_strfry))
        return false;
    /* Nothing is lost of an event that strfry took, and anyone could stop an import with one. */
    if (id_equal(&as_strfry, &event->id) ||
        !verifier_check(alterations->verifier, &event->id, &event->pubkey, event->sig))
        return true;
    buffer_add(&alterations->places, &place, sizeof place);
    return !alterations->places.failed &&
           id_map_put(&alterations->lost, &event->id, alterations->places.size / sizeof place);
}

void alterations_note_genuine(struct alterations *alterations, const struct id *id)
{
    buffer_add(&alterations->genuine, id, sizeof *id);
}

void alterations_note_unchecked(struct alterations *alterations, const struct packed_head *head)
{
    if (id_map_get(&alterations->lost, &head->id) &&
        verifier_check(alterations->verifier, &head->id, &head->pubkey, head->sig))
        id_map_remove(&alterations->lost, &head->id);
}

bool alterations_report(struct alterations *alterations, struct dump_reader *reader)
{
    struct id_map *lost = &alterations->lost;
    const struct id *genuine = (const struct id *)alterations->genuine.bytes;
    const struct dump_place *places = (const struct dump_place *)alterations->places.bytes;
    if (alterations->genuine.failed)
        return false;
    for (size_t i = 0; lost->count > 0 && i < alterations->genuine.size / sizeof *genuine; i++)
        id_map_remove(lost, &genuine[i]);
    for (size_t i = 0; i < lost->capacity; i++)
        if (lost->slots[i].value)
            dump_damage(reader, places[lost->slots[i].value - 1],
                        "it was altered after it was signed, and the dump has no true copy");
    return true;
}
