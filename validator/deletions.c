/* What players took off a relay: by a request (NIP-09, NIP-62) or an expiration (NIP-40). */
#include "validator/record.h"

struct removal removal_of(const struct event *event, const struct delivery *delivery)
{
    if (delivery->deleted)
        return (struct removal){.vanished_at = -1, .expires_at = -1, .requested_at = NEVER};
    const struct tag *expiration = event_tag(event, "expiration");
    uint64_t expires_at;
    bool expires = expiration && decimal_parse(&expires_at, tag_item(expiration, 1)) &&
                   expires_at < SANKI_TIME_LIMIT;
    return (struct removal){.vanished_at = delivery->vanished ? delivery->vanished_at : NEVER,
                            .expires_at = expires ? (int64_t)expires_at : NEVER,
                            .requested_at = NEVER};
}

void ply_keep_removal(struct record *record, struct held_ply *held, struct removal removal,
                      bool own)
{
    static const struct removal none = {
        .vanished_at = NEVER, .expires_at = NEVER, .requested_at = NEVER};
    if (record->removals.size == 0)
        buffer_add(&record->removals, &none, sizeof none);
    if (!own && memcmp(&removal, &none, sizeof none) == 0)
        return;
    held->removal = (uint32_t)(record->removals.size / sizeof removal);
    buffer_add(&record->removals, &removal, sizeof removal);
}

bool removal_vanished(const struct removal *removal, const struct closing *closing)
{
    return removal->vanished_at != NEVER &&
           (!closing || removal->vanished_at <= closing->proved_at);
}

int64_t removal_time(const struct removal *removal, const struct closing *closing)
{
    bool known = !closing || removal->request_serial <= closing->last_event;
    return earlier(removal->expires_at, known ? removal->requested_at : NEVER);
}

/* One player's requests, on their way to the events of his that they name. */
struct requests {
    struct record *record;
    int seat;
    struct id_map own;    /* to the event's struct removal */
    struct buffer others; /* struct id: named since the session began, and not among those */
    struct removal untimed_claims; /* his Conclusions that came only from elsewhere, as one */
    bool erased;                   /* he asked for all his events to go */
};

static void note_request(struct removal *removal, int64_t at, int64_t serial)
{
    if (removal->requested_at == NEVER) {
        removal->requested_at = at;
        removal->request_serial = serial;
    }
}

/* We know that it was no move, though we may never have seen it. */
static bool is_open_challenge(const struct record *record, const struct id *id)
{
    const struct id *challenges = record->founding.open_challenges;
    return record->session.founding_kind == KIND_PAIRING &&
           (id_equal(id, &challenges[0]) || id_equal(id, &challenges[1]));
}

static void take_request(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct requests *requests = reader;
    /* A relay lets a request bear any date, so we go by when it came if we saw that. */
    int64_t at = delivery->way == WAY_PUSHED ? delivery->received_at : date_of(event);
    /* Our clock may have been behind, which a relay's own dates are not. */
    bool recent = later(at, date_of(event)) >= requests->record->date - STAMP_AHEAD;
    if (event->kind == KIND_ERASURE && recent && !requests->erased) {
        requests->erased = true;
        for (size_t i = 0; i < requests->own.capacity; i++)
            if (requests->own.slots[i].value)
                note_request((struct removal *)(uintptr_t)requests->own.slots[i].value, at,
                             delivery->serial);
    }
    for (size_t i = 0; event->kind == KIND_DELETION && i < event->tag_count; i++) {
        struct id id;
        if (!tag_is(&event->tags[i], "e") || !deletion_target(&id, tag_item(&event->tags[i], 1)))
            continue;
        struct removal *removal = (struct removal *)(uintptr_t)id_map_get(&requests->own, &id);
        if (removal)
            note_request(removal, at, delivery->serial);
        else if (recent && !is_open_challenge(requests->record, &id))
            buffer_add(&requests->others, &id, sizeof id);
    }
}

static bool list_own(struct requests *requests)
{
    struct record *record = requests->record;
    bool listed = true;
    for (size_t i = 0; i < record->play.ply_count + record->stray_count; i++) {
        struct held_ply *held = &record->plies[i];
        if ((int)ply_of(record, held)->seat == requests->seat)
            listed &= id_map_put(&requests->own, (const struct id *)ply_of(record, held)->id,
                                 (uintptr_t)ply_removal(record, held));
    }
    for (size_t i = 0; i < record->session_count; i++) {
        struct held_session *held = &record->sessions[i];
        if (held->seat == requests->seat)
            listed &= id_map_put(&requests->own, &held->id, (uintptr_t)&held->removal);
    }
    for (size_t i = 0; i < record->invocation_count; i++) {
        const struct invocation *claim = &record->invocations[i];
        if (claim->seat == requests->seat && !claim->fault && claim->timing.at == UNTIMED)
            listed &= id_map_put(&requests->own, &claim->id, (uintptr_t)&requests->untimed_claims);
    }
    return listed;
}

/* A copy from elsewhere does not tell whether the session's relay had it too. */
static bool removed_untimed_ply(const struct record *record, int seat)
{
    const struct held_ply *strays = record->plies + record->play.ply_count;
    for (size_t i = 0; i < record->stray_count; i++)
        if ((int)ply_of(record, &strays[i])->seat == seat && strays[i].timing.at == UNTIMED &&
            ply_removal(record, &strays[i])->requested_at != NEVER)
            return true;
    return false;
}

static bool read_seat(struct record *record, int seat)
{
    const struct archive *archive = record->archive;
    struct requests requests = {record, seat, .own.seed = (uintptr_t)record,
                                .untimed_claims.requested_at = NEVER};
    bool read = list_own(&requests) &&
                archive->deletions(archive->context, &record->session.players[seat],
                                   record->date - LONG_ABSENCE, take_request, &requests) &&
                !requests.others.failed;
    /* Only a gap can have hidden an event, so without one the look-ups are spared. */
    bool gap = record->trust.gap.from != NEVER;
    bool held = !(gap && (requests.erased || requests.untimed_claims.requested_at != NEVER ||
                          removed_untimed_ply(record, seat)));
    const struct id *others = (const struct id *)requests.others.bytes;
    size_t count = requests.others.size / sizeof *others;
    for (size_t i = 0; read && gap && held && i < count; i++)
        read = archive->holds(archive->context, &others[i], &held);
    record->unknown_deletions |= (unsigned)!held << seat;
    id_map_finish(&requests.own);
    buffer_finish(&requests.others);
    return read;
}

bool deletions_read(struct record *record)
{
    if (record->deletions_read || !record->archive->deletions)
        return true;
    record->deletions_read = true;
    for (size_t i = 0; i < record->play.ply_count + record->stray_count; i++) {
        struct held_ply *held = &record->plies[i];
        if (!held->removal)
            ply_keep_removal(record, held, *ply_removal(record, held), true);
    }
    return !record->removals.failed && read_seat(record, SANKI_FIRST) &&
           read_seat(record, SANKI_SECOND);
}
