#include "daemon/core/steps.h"
#include "storage/agenda.h"
#include "storage/bans.h"
#include "storage/pins.h"
#include "storage/subjects.h"

enum {
    /* Events that come in bulk come with others of their session: one judging serves them all. */
    BULK_DELAY_MS = 250
};

static const struct packed_head *head_of(const struct item *item)
{
    return (const struct packed_head *)item->data;
}

void core_screen(struct core *core, struct item *items)
{
    store_begin_reading(core->store);
    for (struct item *item = items; item; item = item->next) {
        if (item->trust != TRUST_UNCHECKED)
            continue;
        /* The id was hashed from the values, so the same id and signature is the same event. */
        item->holding = store_holding(core->store, &item->filing.subject, head_of(item));
        if (item->holding.same_sig)
            item->trust = TRUST_GENUINE;
        else if (id_map_get(&core->in_flight, &item->id))
            item->trust = TRUST_LIKE_ANOTHER;
        else
            id_map_put(&core->in_flight, &item->id, 1); /* only saves work, so it may fail */
    }
    /* A failed read finds nothing, which only costs signature checks. */
    store_commit(core->store);
}

void core_verify(struct verifier *verifier, struct item *item)
{
    const struct packed_head *head = head_of(item);
    if (item->trust != TRUST_UNCHECKED)
        return;
    item->checked = true;
    item->trust = TRUST_GENUINE;
    if (!verifier_check(verifier, &head->id, &head->pubkey, head->sig))
        item->trust = TRUST_FORGED;
}

static bool starts_a_game(const struct item *item)
{
    return kind_sets_up(item->filing.kind) && item->filing.kind != KIND_RULE_SYSTEM;
}

static bool involves_banned_key(struct core *core, const struct item *item)
{
    if (!core_had_memory(core, event_unpack(&core->event, item->filing.packed)))
        return false;
    bool banned = store_is_banned(core->store, &core->event.pubkey);
    for (size_t i = 0; i < core->event.tag_count && !banned; i++) {
        const struct tag *tag = &core->event.tags[i];
        struct id pubkey;
        banned = tag_is(tag, "p") && text_is(tag_item(tag, 3), "player") &&
                 id_parse(&pubkey, tag_item(tag, 1)) && store_is_banned(core->store, &pubkey);
    }
    return banned;
}

/* Whether a game that is under way may need the event. */
static bool is_needed(struct core *core, const struct item *item)
{
    const struct filing *filing = &item->filing;
    /* A Game Session is a rival that could void one that is held; a founding may be awaited. */
    if (kind_sets_up(filing->kind))
        return store_subject(core->store, &filing->subject).wanted ||
               (!filing->served && store_sessions_founded(core->store, &filing->subject));
    if (kind_is_play(filing->kind))
        return !filing->served || store_subject(core->store, &filing->subject).event;
    return filing->kind == KIND_ATTESTATION;
}

/* NIP-01: the later revision stays, or at a tie the one with the lesser id. */
static bool displace_revision(struct core *core, const struct item *item)
{
    int64_t no = store_event_at(core->store, &item->filing.subject);
    const struct event *held = &core->event;
    if (!no || !store_load_event(core->store, no, &core->event))
        return true;
    if (held->created_at > item->created_at ||
        (held->created_at == item->created_at && id_compare(&held->id, &item->id) < 0))
        return false;
    store_remove_event(core->store, no);
    return true;
}

static enum outcome admit(struct core *core, const struct item *item)
{
    const struct filing *filing = &item->filing;
    if (kind_is_play(filing->kind) && store_subject(core->store, &filing->subject).sealed)
        return OUTCOME_DUPLICATE;
    if (filing->served && starts_a_game(item) && involves_banned_key(core, item))
        return OUTCOME_BANNED;
    if (core->short_of_space && !is_needed(core, item)) {
        store_add_to_counter(core->store, "refused_for_space", !filing->served);
        return OUTCOME_NO_SPACE;
    }
    if (!kind_is_sanki(filing->kind) && !displace_revision(core, item))
        return OUTCOME_DUPLICATE;
    return OUTCOME_STORED;
}

static void touch_sessions(struct core *core, const struct item *item, int64_t copied_by)
{
    struct appointment when = {core->now.monotonic_ms + (item->urgent ? 0 : BULK_DELAY_MS),
                               !item->urgent};
    store_touch(core->store, &item->filing.subject, copied_by, when);
    if (item->filing.kind == KIND_GAME_SESSION)
        store_touch(core->store, &item->id, copied_by, when);
}

static bool tells_nothing_new(const struct item *item)
{
    return item->holding.same_sig && item->holding.relay == item->filing.arrival.relay &&
           item->holding.served >= item->filing.served;
}

enum outcome intake_event(struct core *core, struct item *item)
{
    id_map_remove(&core->in_flight, &item->id);
    if (tells_nothing_new(item))
        return OUTCOME_DUPLICATE;
    /* Items ahead of this one have been applied since it was screened. */
    struct holding holding = item->holding;
    if (!store_still_holds(core->store, &holding))
        holding = store_holding(core->store, &item->filing.subject, head_of(item));
    if (item->trust == TRUST_LIKE_ANOTHER && !holding.same_sig) {
        item->trust = TRUST_UNCHECKED;
        core_verify(core->verifier, item);
    }
    if (item->trust == TRUST_FORGED)
        return OUTCOME_FORGED;

    if (holding.no) {
        if (store_add_copy(core->store, &holding, &item->filing))
            touch_sessions(core, item, item->filing.arrival.relay);
        if (item->filing.served && !holding.served)
            core_tell(core, &core->news.served, holding.no);
        return OUTCOME_DUPLICATE;
    }
    enum outcome outcome = admit(core, item);
    if (outcome != OUTCOME_STORED)
        return outcome;
    int64_t no = store_add_event(core->store, &item->filing);
    touch_sessions(core, item, 0);
    if (item->filing.served)
        core_tell(core, &core->news.served, no);
    return OUTCOME_STORED;
}
