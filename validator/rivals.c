/* One founding has one session: of the conforming Game Sessions on it, the first. */
#include "validator/record.h"

enum {
    DISPLACERS_MAX = 4096,
    /* Seconds. The other player may never have seen a Game Session that was deleted this soon. */
    WITHDRAWN_WITHIN = 30
};

static void take_session(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct record *record = reader;
    bool own = record->session_list.size == 0;
    if (!own && !setup_has_rival(record, event))
        return;
    struct held_session held = {.id = event->id,
                                .seat = player_index(record->session.players, &event->pubkey),
                                .timing = timing_of(record, event, delivery),
                                .removal = removal_of(event, delivery)};
    buffer_add(&record->session_list, &held, sizeof held);
    if (own)
        record->deliveries[SETUP_SESSION] = *delivery;
}

bool session_precedes(const struct held_session *a, const struct held_session *b)
{
    return a->timing.at != UNTIMED &&
           (a->timing.at < b->timing.at ||
            (a->timing.at == b->timing.at && id_compare(&a->id, &b->id) < 0));
}

/* Times the sessions just taken, and keeps the rivals among them that come before this one. */
static bool keep_earlier(struct record *record)
{
    struct held_session *sessions = (struct held_session *)record->session_list.bytes;
    size_t count = record->session_list.size / sizeof *sessions;
    for (size_t i = record->session_count; i < count; i++) {
        if (!timing_attest(record, &sessions[i].id, &sessions[i].timing))
            return false;
        if (i == 0 || session_precedes(&sessions[i], &sessions[0]))
            sessions[record->session_count++] = sessions[i];
    }
    record->sessions = sessions;
    record->session_list.size = record->session_count * sizeof *sessions;
    return !record->session_list.failed && record->session_count > 0;
}

static bool read_one(struct record *record, const struct id *id)
{
    const struct archive *archive = record->archive;
    return archive->event(archive->context, id, record->relay.no, take_session, record) &&
           keep_earlier(record);
}

static const struct id *displacer_recalled(const struct record *record)
{
    const struct displacers *known = record->displacers;
    uint64_t place = known ? id_map_get(&known->by_founding, &record->inquiry.founding) : 0;
    return place ? (const struct id *)known->ids.bytes + place - 1 : NULL;
}

/* It only saves work, so it may fail. */
static void displacer_remember(const struct record *record)
{
    struct displacers *known = record->displacers;
    if (known->ids.size == 0 || known->ids.size >= DISPLACERS_MAX * sizeof(struct id)) {
        id_map_clear(&known->by_founding);
        known->by_founding.seed = (uintptr_t)known;
        buffer_clear(&known->ids);
    }
    buffer_add(&known->ids, &record->displacer->id, sizeof(struct id));
    if (!known->ids.failed)
        id_map_put(&known->by_founding, &record->inquiry.founding,
                   known->ids.size / sizeof(struct id));
}

bool rivals_read(struct record *record)
{
    const struct archive *archive = record->archive;
    if (!read_one(record, &record->id))
        return false;
    record->timing = record->sessions[0].timing;
    if (record->timing.at == UNTIMED)
        return true;

    /* One rival that stands is enough, so a founding's many losers need not read each other. */
    const struct id *recalled = displacer_recalled(record);
    if (recalled && !read_one(record, recalled))
        return false;
    if (record->session_count > 1 && record->sessions[1].timing.lateness == ON_TIME &&
        record->sessions[1].removal.vanished_at == NEVER)
        return true;
    record->session_count = 1;
    record->session_list.size = sizeof *record->sessions;
    return archive->about(archive->context, &record->inquiry.founding, KIND_GAME_SESSION,
                          record->relay.no, take_session, record) &&
           keep_earlier(record);
}

/* Else a player could void a game that he has lost, with a rival that nobody saw. */
static bool was_withdrawn(const struct record *record, const struct held_session *rival)
{
    const struct closing *first = record->relay.closing_count > 0 ? record->relay.closings : NULL;
    int64_t removed = removal_time(&rival->removal, first);
    return removal_vanished(&rival->removal, first) && removed != NEVER &&
           (record->moved[rival->seat] || removed <= rival->timing.at + WITHDRAWN_WITHIN);
}

bool rivals_weigh(struct record *record)
{
    for (size_t i = 0; i < record->session_count; i++)
        if (record->sessions[i].removal.vanished_at != NEVER)
            record->vanished |= 1u << record->sessions[i].seat;
    for (size_t i = 1; i < record->session_count; i++) {
        struct held_session *rival = &record->sessions[i];
        if (rival->removal.vanished_at != NEVER && !deletions_read(record))
            return false;
        rival->set_aside = was_withdrawn(record, rival);
        if (!rival->set_aside && rival->timing.lateness == ON_TIME &&
            (!record->displacer || session_precedes(rival, record->displacer)))
            record->displacer = rival;
    }
    const struct id *recalled = displacer_recalled(record);
    if (record->displacer && record->displacers &&
        !(recalled && id_equal(recalled, &record->displacer->id)))
        displacer_remember(record);
    return true;
}
