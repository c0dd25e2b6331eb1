#include "kernel/session/replay.h"

#include "kernel/position/feen.h"
#include "kernel/position/resolve.h"

#include <stdlib.h>

enum {
    BUCKET_BITS = 9
};

/* The hash only picks where to look: players choose the positions, so equality decides. */
static void count_occurrences(struct link *links, uint32_t index, uint32_t *buckets)
{
    struct link *link = &links[index];
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = (link->position.sides[0] + link->position.turn) * odd;
    hash = (hash ^ hash >> 32 ^ link->position.sides[1]) * odd;
    uint32_t *bucket = &buckets[hash >> (64 - BUCKET_BITS)];
    uint32_t earlier = link->same_bucket = *bucket;
    *bucket = index + 1;
    while (earlier && !position_equal(&links[earlier - 1].position, &link->position))
        earlier = links[earlier - 1].same_bucket;
    link->history.occurrences = 1 + (earlier ? links[earlier - 1].history.occurrences : 0);
}

static const struct sanki_ply *s1_select(const struct sanki_replay *replay, struct move *move)
{
    const struct link *link = &replay->links[replay->length];
    struct scan scan;
    s1_scan_init(&scan, replay->slots, replay->length, link->anchor,
                 link->position.rules->session.candidate_cap);
    for (const struct sanki_ply *ply; (ply = s1_scan_next(&scan));)
        if (a8_resolve(&link->position, ply_content(ply), move) == SANKI_LEGAL)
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
    count_occurrences(replay->links, 0, buckets);
    for (const struct sanki_ply *ply;
         replay->end.status == SANKI_ONGOING && (ply = s1_select(replay, &move));) {
        struct link *link = &replay->links[++replay->length];
        *link = link[-1];
        link->ply = ply;
        link->from = move.from;
        link->to = move.to;
        link->history.half_moves++;
        link->history.reversible = play(&link->position, move) ? 0 : link->history.reversible + 1;
        count_occurrences(replay->links, link->history.half_moves, buckets);

        bool in_time = s2_charge(replay->control, &link->clocks[ply->seat],
                                 s2_elapsed(link->anchor, ply->timing));
        link->anchor = s2_next_anchor(link->anchor, ply->timing);
        replay->end = in_time ? verdict_of_position(&link->position, link->history)
                              : verdict_scoring(SANKI_TIMEOUT, ply->seat, 0);
    }
}

enum sanki_error sanki_replay_create(struct sanki_replay **replay, const struct sanki_rules *rules,
                                     const struct sanki_session *session)
{
    struct time_control control = {session->periods, session->period_count};
    struct link start = {.anchor = session->start};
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
    made->links[0] = start;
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
        if (replay->links[middle].anchor <= cutoff)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
