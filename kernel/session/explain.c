/* What a replay can tell people. Nothing here is worked out until it is asked for. */
#include "kernel/position/resolve.h"
#include "kernel/session/replay.h"

bool sanki_replay_half_move(const struct sanki_replay *replay, size_t slot,
                            struct sanki_half_move *half_move)
{
    if (slot >= replay->length)
        return false;
    const struct chain_state *after = &replay->states[slot + 1];
    uint64_t boundary = replay->states[slot].anchor;
    *half_move = (struct sanki_half_move){
        .ply = (size_t)(after->ply - replay->session.plies),
        .timing = after->ply->timing,
        .boundary = boundary,
        .premove = after->ply->timing < boundary,
        .from = after->from,
        .to = after->to,
        .clocks = {after->clocks[0], after->clocks[1]},
    };
    return true;
}

bool sanki_replay_position(const struct sanki_replay *replay, size_t length,
                           struct sanki_position *position)
{
    if (length > replay->length)
        return false;
    position_export(position, &replay->states[length].position);
    return true;
}

static struct sanki_ply_fate fate_when_tried(const struct position *position,
                                             const struct sanki_ply *ply)
{
    struct move move;
    enum sanki_legality legality = a8_resolve(position, ply_content(ply), &move);
    enum sanki_fate fate = legality == SANKI_LEGAL        ? SANKI_PLY_SELECTED
                           : legality == SANKI_NOT_A_MOVE ? SANKI_PLY_NOT_A_MOVE
                                                          : SANKI_PLY_ILLEGAL;
    return (struct sanki_ply_fate){fate, legality};
}

static void explain_slot(const struct sanki_replay *replay, size_t slot, uint64_t cutoff,
                         struct sanki_ply_fate *fates)
{
    const struct chain_state *reached = &replay->states[slot];
    struct scan scan;
    enum standing standing;
    bool filled = false;
    s1_scan_init(&scan, replay->slots, slot, reached->anchor,
                 reached->position.rules->session.candidate_cap);
    for (const struct sanki_ply *ply; (ply = s1_scan_step(&scan, &standing));) {
        struct sanki_ply_fate *fate = &fates[ply - replay->session.plies];
        if (ply->timing > cutoff)
            break;
        if (standing == DUPLICATE)
            fate->fate = SANKI_PLY_DUPLICATE;
        else if (filled)
            fate->fate = SANKI_PLY_SUPERSEDED;
        else if (standing == BEYOND_CAP)
            fate->fate = SANKI_PLY_BEYOND_CAP;
        else
            *fate = fate_when_tried(&reached->position, ply);
        filled |= fate->fate == SANKI_PLY_SELECTED;
    }
}

void sanki_replay_explain(const struct sanki_replay *replay, uint64_t cutoff,
                          struct sanki_ply_fate *fates)
{
    const struct sanki_session *session = &replay->session;
    for (size_t i = 0; i < session->ply_count; i++) {
        uint64_t timing = session->plies[i].timing;
        enum sanki_fate fate = timing < session->start ? SANKI_PLY_BEFORE_START
                               : timing > cutoff       ? SANKI_PLY_AFTER_CUTOFF
                                                       : SANKI_PLY_UNREACHED;
        fates[i] = (struct sanki_ply_fate){fate, SANKI_LEGAL};
    }
    struct sanki_state state = sanki_replay_state(replay, cutoff);
    size_t reached = state.length + (state.end.status == SANKI_ONGOING);
    for (size_t slot = 0; slot < reached; slot++)
        explain_slot(replay, slot, cutoff, fates);
}
