/*
 * Leaving a Ply out changes nothing until the chain would have selected it. So the search leaves
 * out selected Plies only, in the order of their slots, and meets each different chain once.
 */
#include "validator/judging.h"

#include <stdlib.h>

struct candidate {
    struct sanki_ply ply;
    size_t held; /* its index in the record */
    bool optional, left_out;
};

struct search {
    const struct view_rules *rules;
    struct candidate *candidates;
    size_t count;
    struct buffer slots;     /* a uint32_t for each: how many candidates it has */
    struct sanki_ply *plies; /* the view being replayed */
    size_t *places;          /* of those, among the candidates */
    bool by_invocation;      /* the claim is one that a chain which stops short can make right */
    size_t length, longest;  /* of the chain in this view, and in any */
};

static size_t slot_of(const struct sanki_ply *ply)
{
    return 2 * ((size_t)ply->step - 1) + ply->seat;
}

/* A chain is no longer than there are Plies, so later slots don't count. */
static uint32_t candidates_in_slot(const struct search *search, const struct sanki_ply *ply)
{
    size_t slot = slot_of(ply);
    return slot < search->count ? ((const uint32_t *)search->slots.bytes)[slot] : 0;
}

static bool could_matter(const struct search *search, const struct candidate *candidate)
{
    uint32_t count = candidates_in_slot(search, &candidate->ply);
    return candidate->optional && (count > 1 || (count == 1 && search->by_invocation));
}

static bool is_right_at(const struct search *search, const struct sanki_replay *replay,
                        int64_t cutoff)
{
    const struct invocation *invocation = search->rules->invocation;
    struct sanki_verdict verdict;
    if (cutoff < search->rules->earliest ||
        cutoff > invocation->timing.at + search->rules->leeway ||
        !sanki_replay_verdict(replay, (enum sanki_seat)invocation->seat, (uint64_t)cutoff,
                              &verdict))
        return false;
    struct claim claim = claim_of(verdict);
    return claim_equal(&claim, &invocation->claimed);
}

/* Between two half-moves only a flag can fall, so the ends of each stretch are enough. */
static bool is_right(struct search *search, const struct sanki_replay *replay)
{
    int64_t cutoff = search->rules->invocation->timing.at;
    struct sanki_half_move move;
    search->length = sanki_replay_state(replay, (uint64_t)cutoff).length;
    if (search->length > search->longest)
        search->longest = search->length;
    bool right = is_right_at(search, replay, cutoff) ||
                 is_right_at(search, replay, search->rules->earliest) ||
                 is_right_at(search, replay, cutoff + search->rules->leeway);
    for (size_t slot = 0;
         !right && search->rules->earliest < cutoff && sanki_replay_half_move(replay, slot, &move);
         slot++)
        right = is_right_at(search, replay, (int64_t)move.timing) ||
                is_right_at(search, replay, (int64_t)move.timing - 1);
    return right;
}

static struct sanki_replay *replay_view(struct search *search)
{
    const struct record *record = search->rules->record;
    struct sanki_session play = record->play;
    struct sanki_replay *replay;
    play.plies = search->plies;
    play.ply_count = 0;
    for (size_t i = 0; i < search->count; i++) {
        if (search->candidates[i].left_out)
            continue;
        search->places[play.ply_count] = i;
        search->plies[play.ply_count++] = search->candidates[i].ply;
    }
    *search->rules->effort += (int64_t)search->count + 1;
    sanki_replay_create(&replay, record->rulebook.native, &play);
    return replay;
}

static bool is_same_move(const struct sanki_ply *a, const struct sanki_ply *b)
{
    return a->timing == b->timing && a->draw == b->draw &&
           text_equal((struct text){a->content, a->content_size},
                      (struct text){b->content, b->content_size});
}

/* Tries the view as it is, and then without each Ply that it selects from `dropped`'s slot on. */
static enum view_search explore(struct search *search, const struct sanki_ply *dropped)
{
    if (*search->rules->effort > search->rules->effort_max)
        return VIEW_TOO_MANY;
    struct sanki_replay *replay = replay_view(search);
    if (!replay)
        return VIEW_OUT_OF_MEMORY;
    enum view_search outcome = is_right(search, replay) ? VIEW_FOUND : VIEW_NONE;
    struct buffer selected = {0};
    struct sanki_half_move move;
    for (size_t slot = dropped ? slot_of(dropped) : 0;
         slot < search->length && sanki_replay_half_move(replay, slot, &move); slot++) {
        size_t place = search->places[move.ply];
        if (could_matter(search, &search->candidates[place]))
            buffer_add(&selected, &place, sizeof place);
        /* A retry took its place, so what follows has been tried. */
        if (dropped && slot == slot_of(dropped) && is_same_move(dropped, &search->plies[move.ply]))
            break;
    }
    sanki_replay_destroy(replay);
    if (selected.failed)
        outcome = VIEW_OUT_OF_MEMORY;
    for (size_t i = selected.size / sizeof(size_t); outcome == VIEW_NONE && i-- > 0;) {
        struct candidate *candidate = &search->candidates[((const size_t *)selected.bytes)[i]];
        candidate->left_out = true;
        outcome = explore(search, &candidate->ply);
        candidate->left_out = outcome == VIEW_FOUND;
    }
    buffer_finish(&selected);
    return outcome;
}

/* Returns whether the view differs from the record before any optional Ply is left out. */
static bool gather(struct search *search, size_t held_count)
{
    const struct view_rules *rules = search->rules;
    const struct record *record = rules->record;
    int64_t cutoff = rules->invocation->timing.at;
    bool differs = false;
    for (size_t i = 0; i < held_count; i++) {
        const struct held_ply *held = &record->plies[i];
        int64_t timing = held->timing.at;
        enum presence presence =
            ply_of(record, held)->step > 0 ? rules->presence(rules, held, &timing) : PLY_ABSENT;
        bool present = presence != PLY_ABSENT && timing != UNTIMED && timing <= cutoff;
        bool input = i < record->play.ply_count && held->timing.at <= cutoff;
        differs |= present != input || (present && timing != held->timing.at);
        if (!present)
            continue;
        struct candidate *candidate = &search->candidates[search->count++];
        *candidate = (struct candidate){*ply_of(record, held), i, presence == PLY_OPTIONAL, false};
        candidate->ply.timing = (uint64_t)timing;
    }
    *rules->effort += (int64_t)held_count / SORTING_RATIO;
    return differs;
}

/*
 * Past the cap, a Ply that is never selected still decides which others are tried. A signer who
 * crowds his own slot, or one that no chain reaches, gains nothing by it.
 */
static bool is_crowded(const struct search *search)
{
    uint32_t cap = sanki_rules_info(search->rules->record->rulebook.native).candidate_cap;
    for (const struct candidate *candidate = search->candidates;
         candidate < search->candidates + search->count; candidate++)
        if (candidate->optional && (int)candidate->ply.seat != search->rules->invocation->seat &&
            slot_of(&candidate->ply) <= search->longest &&
            candidates_in_slot(search, &candidate->ply) > cap)
            return true;
    return false;
}

static enum view_search run(struct search *search, size_t held_count)
{
    const struct view_rules *rules = search->rules;
    const struct rulebook *rulebook = &rules->record->rulebook;
    bool worth_trying =
        gather(search, held_count) ||
        (search->by_invocation && rules->earliest < rules->invocation->timing.at + rules->leeway);
    uint32_t *slots = (uint32_t *)buffer_room(&search->slots, search->count * sizeof *slots);
    if (!slots)
        return VIEW_OUT_OF_MEMORY;
    memset(slots, 0, search->count * sizeof *slots);
    for (size_t i = 0; i < search->count; i++)
        if (slot_of(&search->candidates[i].ply) < search->count)
            slots[slot_of(&search->candidates[i].ply)]++;

    for (size_t i = 0; i < search->count; i++)
        worth_trying |= could_matter(search, &search->candidates[i]);
    if (!worth_trying)
        return VIEW_NONE;
    /* A module answers too slowly to be asked about views. */
    enum view_search outcome = rulebook->native ? explore(search, NULL) : VIEW_TOO_MANY;
    return outcome == VIEW_NONE && is_crowded(search) ? VIEW_TOO_MANY : outcome;
}

enum view_search views_search(const struct view_rules *rules, bool *used, size_t *length)
{
    if (*rules->effort > rules->effort_max)
        return VIEW_TOO_MANY;
    const char *status = rules->invocation->claimed.status;
    size_t held_count = rules->record->play.ply_count + rules->record->stray_count;
    struct search search = {
        .rules = rules,
        .candidates = reallocarray(NULL, held_count + 1, sizeof *search.candidates),
        .plies = reallocarray(NULL, held_count + 1, sizeof *search.plies),
        .places = reallocarray(NULL, held_count + 1, sizeof *search.places),
        .by_invocation = strcmp(status, "timeout") == 0 || strcmp(status, "resignation") == 0 ||
                         strcmp(status, "agreement") == 0};
    enum view_search outcome = search.candidates && search.plies && search.places
                                   ? run(&search, held_count)
                                   : VIEW_OUT_OF_MEMORY;
    if (outcome == VIEW_FOUND && used) {
        memset(used, 0, held_count * sizeof *used);
        for (size_t i = 0; i < search.count; i++)
            used[search.candidates[i].held] = !search.candidates[i].left_out;
        *length = search.length;
    }
    free(search.candidates);
    free(search.plies);
    free(search.places);
    buffer_finish(&search.slots);
    return outcome;
}
