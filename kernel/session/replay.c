#include "kernel/session/replay.h"

#include "kernel/position/feen.h"
#include "kernel/position/resolve.h"

#include <stdlib.h>

enum {
    BUCKET_BITS = 9
};

/* The hash only picks where to look: players choose the positions, so equality decides. */
static void count_occurrences(struct chain_state *states, uint32_t index, uint32_t *buckets)
{
    struct chain_state *reached = &states[index];
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = (reached->position.sides[0] + reached->position.turn) * odd;
    hash = (hash ^ hash >> 32 ^ reached->position.sides[1]) * odd;
    uint32_t *bucket = &buckets[hash >> (64 - BUCKET_BITS)];
    uint32_t earlier = reached->same_bucket = *bucket;
    *bucket = index + 1;
    while (earlier && !position_equal(&states[earlier - 1].position, &reached->position))
        earlier = states[earlier - 1].same_bucket;
    reached->history.occurrences = 1 + (earlier ? states[earlier - 1].history.occurrences : 0);
}

static const struct sanki_ply *s1_select(const struct sanki_replay *replay, struct move *move)
{
    const struct chain_state *reached = &replay->states[replay->length];
    struct scan scan;
    s1_scan_init(&scan, replay->slots, replay->length, reached->anchor,
                 reached->position.rules->session.candidate_cap);
    for (const struct sanki_ply *ply; (ply = s1_scan_next(&scan));)
        if (a8_resolve(&reached->position, ply_content(ply), move) == SANKI_LEGAL)
            return ply;
    return NULL;
}

struct sanki_verdict verdict_of_position(const struct position *position, struct history history)
{
    enum sanki_status status = a9_classify(position, history);
    if (status == SANKI_ONGOING)
        return (struct sanki_verdict){SANKI_ONGOING, {0, 0}};
    unsigned score = status == SANKI_CHECKMATE   ? 0
                     : status == SANKI_STALEMATE ? position->rules->session.stalemated_score
                                                 : 50;
    return verdict_scoring(status, position->turn, score);
}

static void play_chain(struct sanki_replay *replay)
{
    uint32_t buckets[1 << BUCKET_BITS] = {0};
    struct move move;
    count_occurrences(replay->states, 0, buckets);
    for (const struct sanki_ply *ply;
         replay->end.status == SANKI_ONGOING && (ply = s1_select(replay, &move));) {
        struct chain_state *reached = &replay->states[++replay->length];
        *reached = reached[-1];
        reached->ply = ply;
        reached->from = move.from;
        reached->to = move.to;
        reached->history.half_moves++;
        reached->history.reversible =
            play(&reached->position, move) ? 0 : reached->history.reversible + 1;
        count_occurrences(replay->states, reached->history.half_moves, buckets);

        bool in_time = s2_charge(replay->control, &reached->clocks[ply->seat],
                                 s2_elapsed(reached->anchor, ply->timing));
        reached->anchor = s2_next_anchor(reached->anchor, ply->timing);
        replay->end = in_time ? verdict_of_position(&reached->position, reached->history)
                              : verdict_scoring(SANKI_TIMEOUT, ply->seat, 0);
    }
}

enum sanki_error sanki_replay_create(struct sanki_replay **replay, const struct sanki_rules *rules,
                                     const struct sanki_session *session)
{
    struct time_control control = {session->periods, session->period_count};
    struct chain_state start = {.anchor = session->start};
    *replay = NULL;
    if (!time_control_valid(control))
        return SANKI_BAD_TIME_CONTROL;
    if (feen_parse(&start.position, rules,
                   (struct text){session->position, session->position_size}) ||
        start.position.turn != SANKI_FIRST)
        return SANKI_BAD_POSITION;
    start.clocks[0].remaining = start.clocks[1].remaining = control.periods[0].duration;

    size_t longest = rules->session.move_cap;
    if (longest > session->ply_count)
        longest = session->ply_count;
    struct sanki_slots *slots = sanki_slots_create(
        session->plies, session->ply_count, session->start, sanki_rules_info(rules).max_step);
    struct sanki_replay *made = slots ? malloc(sizeof *made + (longest + 1) * sizeof start) : NULL;
    if (!made) {
        sanki_slots_destroy(slots);
        return SANKI_OUT_OF_MEMORY;
    }
    *made = (struct sanki_replay){.session = *session, .control = control, .slots = slots};
    made->states[0] = start;
    play_chain(made);
    *replay = made;
    return SANKI_OK;
}

void sanki_replay_destroy(struct sanki_replay *replay)
{
    if (replay)
        sanki_slots_destroy(replay->slots);
    free(replay);
}

size_t replay_length_at(const struct sanki_replay *replay, uint64_t cutoff)
{
    size_t low = 0;
    for (size_t high = replay->length; low < high;) {
        size_t middle = high - (high - low) / 2;
        if (replay->states[middle].anchor <= cutoff)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
