#include "daemon/ingest/transaction.h"
#include "storage/agenda.h"
#include "storage/bans.h"
#include "storage/games.h"
#include "storage/mentions.h"
#include "storage/pins.h"
#include "storage/refusals.h"
#include "storage/subjects.h"

enum {
    /* Events that come in bulk come with others of their session: one judging serves them all. */
    BULK_DELAY_MS = 250,
    /* Packed. No client's Ply, Conclusion or attestation comes near it. */
    ORDINARY_SIZE_MAX = 4096,
    NEAR_DEADLINE_SECONDS = 3600
};

static const struct packed_head *head_of(const struct item *item)
{
    return (const struct packed_head *)item->data;
}

/* A followed relay has many deletion requests, and only a player's can bear on a verdict. */
static bool is_of_no_concern(struct ingest *ingest, const struct item *item)
{
    return kind_is_deletion(item->row.kind) && !item->row.served &&
           !store_is_player(ingest->store, &head_of(item)->pubkey);
}

void ingest_screen(struct ingest *ingest, struct item *items)
{
    store_begin_reading(ingest->store);
    for (struct item *item = items; item; item = item->next) {
        if (item->signature == SIGNATURE_UNCHECKED && is_of_no_concern(ingest, item))
            item->signature = SIGNATURE_DEFERRED;
        if (item->signature != SIGNATURE_UNCHECKED)
            continue;
        /* The id was hashed from the values, so the same id and signature is the same event. */
        item->holding =
            store_holding(ingest->store, &item->row.subject, item->row.kind, head_of(item));
        if (item->holding.same_sig)
            item->signature = SIGNATURE_GENUINE;
        else if (id_map_get(&ingest->in_flight, &item->id))
            item->signature = SIGNATURE_DEFERRED;
        else if (!item->holding.no && !store_failed(ingest->store))
            id_map_put(&ingest->in_flight, &item->id, 1); /* only saves work, so it may fail */
    }
    /* A failed read finds nothing, which only costs signature checks. */
    store_commit(ingest->store);
}

void ingest_verify(struct verifier *verifier, struct item *item)
{
    const struct packed_head *head = head_of(item);
    if (item->signature != SIGNATURE_UNCHECKED)
        return;
    item->checked = true;
    item->signature = SIGNATURE_GENUINE;
    if (!verifier_check(verifier, &head->id, &head->pubkey, head->sig))
        item->signature = SIGNATURE_FORGED;
}

static bool starts_a_game(const struct item *item)
{
    return kind_sets_up(item->row.kind) && item->row.kind != KIND_RULE_SYSTEM;
}

static bool involves_banned_key(struct ingest *ingest, const struct item *item)
{
    if (!ingest_had_memory(ingest, event_unpack(&ingest->event, item->row.packed)))
        return false;
    bool banned = store_is_banned(ingest->store, &ingest->event.pubkey);
    for (size_t i = 0; i < ingest->event.tag_count && !banned; i++) {
        const struct tag *tag = &ingest->event.tags[i];
        struct id pubkey;
        banned = tag_is(tag, "p") && text_is(tag_item(tag, 3), "player") &&
                 id_parse(&pubkey, tag_item(tag, 1)) && store_is_banned(ingest->store, &pubkey);
    }
    return banned;
}

/* Whether a game that is under way may need the event. */
static bool is_needed(struct ingest *ingest, const struct item *item)
{
    const struct event_row *row = &item->row;
    /* A Game Session is a rival that could void one that is held; a founding may be awaited. */
    if (kind_sets_up(row->kind))
        return store_subject(ingest->store, &row->subject).wanted ||
               (!row->served && store_sessions_founded(ingest->store, &row->subject));
    if (!row->served)
        return kind_is_sanki(row->kind) || kind_is_deletion(row->kind);
    return kind_is_sanki(row->kind) && item->size <= ORDINARY_SIZE_MAX &&
           store_would_belong(ingest->store, row);
}

/* NIP-01: the later revision stays, or at a tie the one with the lesser id. */
static bool displace_revision(struct ingest *ingest, const struct item *item)
{
    int64_t no = store_event_at(ingest->store, &item->row.subject, item->row.kind);
    const struct event *held = &ingest->event;
    if (!no || !store_load_event(ingest->store, no, &ingest->event))
        return true;
    if (held->created_at > item->created_at ||
        (held->created_at == item->created_at && id_compare(&held->id, &item->id) < 0))
        return false;
    store_remove_event(ingest->store, no);
    return true;
}

static bool has_far_deadline(struct ingest *ingest, const struct item *item)
{
    return ingest_had_memory(ingest, event_unpack(&ingest->event, item->row.packed)) &&
           offer_deadline(&ingest->event) > item->row.arrival.received_at + NEAR_DEADLINE_SECONDS;
}

static enum outcome admit(struct ingest *ingest, const struct item *item)
{
    const struct event_row *row = &item->row;
    if (kind_is_play(row->kind) && store_subject(ingest->store, &row->subject).sealed)
        return OUTCOME_DUPLICATE;
    if (row->served && starts_a_game(item) && involves_banned_key(ingest, item))
        return OUTCOME_BANNED;
    /* Its players would play a game that nobody can judge. */
    if (item_is_offered(item) && row->kind == KIND_GAME_SESSION &&
        !store_subject(ingest->store, &row->subject).event)
        return OUTCOME_NO_FOUNDING;
    if (item_is_offered(item) && ingest->full_of_offers && has_far_deadline(ingest, item))
        return OUTCOME_FAR_DEADLINE;
    if (ingest->short_of_space && !is_needed(ingest, item)) {
        if (!row->served)
            store_note_refusal(ingest->store, row->arrival.received_at);
        return OUTCOME_NO_SPACE;
    }
    if (!kind_is_sanki(row->kind) && !displace_revision(ingest, item))
        return OUTCOME_DUPLICATE;
    return OUTCOME_STORED;
}

static void touch_sessions(struct ingest *ingest, const struct item *item, int64_t copied_by)
{
    /* On the built-in relay a verdict comes with a tick, and only a player's claim asks for one. */
    bool bulk = !item->urgent ||
                (item_is_offered(item) && (item->row.kind != KIND_CONCLUSION ||
                                           !store_would_belong(ingest->store, &item->row)));
    struct appointment when = {ingest->now.monotonic_ms + (bulk ? BULK_DELAY_MS : 0), bulk};
    if (!item->urgent)
        ingest->bulk_at_ms = ingest->now.monotonic_ms;
    store_touch(ingest->store, &item->row.subject, copied_by, when);
    buffer_add(&ingest->news.changed, &item->row.subject, sizeof item->row.subject);
    if (item->row.kind == KIND_GAME_SESSION) {
        store_touch(ingest->store, &item->id, copied_by, when);
        buffer_add(&ingest->news.changed, &item->id, sizeof item->id);
        ingest->news.game_began = true;
    }
}

static bool tells_nothing_new(const struct item *item)
{
    return item->holding.same_sig && item->holding.relay == item->row.arrival.relay &&
           item->holding.served >= item->row.served && item->row.arrival.way != WAY_IMPORTED;
}

enum outcome ingest_event(struct ingest *ingest, struct item *item)
{
    bool is_new = id_map_get(&ingest->in_flight, &item->id);
    id_map_remove(&ingest->in_flight, &item->id);
    if (tells_nothing_new(item) || is_of_no_concern(ingest, item))
        return OUTCOME_DUPLICATE;
    /* Items ahead of this one have been applied since it was screened. */
    struct holding holding = is_new ? (struct holding){0} : item->holding;
    if (!is_new && !store_still_holds(ingest->store, &holding))
        holding = store_holding(ingest->store, &item->row.subject, item->row.kind, head_of(item));
    if (item->signature == SIGNATURE_DEFERRED && !holding.same_sig) {
        item->signature = SIGNATURE_UNCHECKED;
        ingest_verify(ingest->verifier, item);
    }
    if (item->signature == SIGNATURE_FORGED)
        return OUTCOME_FORGED;

    if (holding.no) {
        if (store_add_copy(ingest->store, &holding, &item->row)) {
            if (!check_receipt(ingest, item, holding.no))
                check_push(ingest, item);
            touch_sessions(ingest, item, item->row.arrival.relay);
        }
        if (item->row.served && !holding.served)
            ingest_tell(ingest, &ingest->news.served, holding.no);
        return OUTCOME_DUPLICATE;
    }
    enum outcome outcome = admit(ingest, item);
    if (outcome != OUTCOME_STORED)
        return outcome;
    int64_t no = store_add_event(ingest->store, &item->row);
    if (!check_receipt(ingest, item, no))
        check_push(ingest, item);
    touch_sessions(ingest, item, 0);
    store_touch_games(ingest->store, item->row.kind, &item->id, &item->row.subject);
    if (item->row.served)
        ingest_tell(ingest, &ingest->news.served, no);
    return OUTCOME_STORED;
}
