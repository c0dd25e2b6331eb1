/* The state of a session at a cutoff, and S3: the post-chain resolution (II.6). */
#include "kernel/session/replay.h"

static bool ends_by_itself(const struct sanki_replay *replay, size_t length)
{
    return length == replay->length && replay->end.status != SANKI_ONGOING;
}

/* Runs the clock of the player on move up to the cutoff. False when it flags. */
static bool run_to_cutoff(const struct sanki_replay *replay, const struct chain_state *last,
                          uint64_t cutoff, struct sanki_clock *clock)
{
    *clock = last->clocks[last->position.turn];
    return s2_run(replay->control, clock, s2_elapsed(last->anchor, cutoff));
}

static struct sanki_verdict s3_resolve(const struct sanki_replay *replay,
                                       const struct chain_state *last, enum sanki_seat invoker,
                                       uint64_t cutoff)
{
    struct sanki_clock clock;
    if (last->ply && last->ply->draw && last->ply->seat != invoker)
        return verdict_scoring(SANKI_AGREEMENT, SANKI_FIRST, 50);
    if (!run_to_cutoff(replay, last, cutoff, &clock))
        return verdict_scoring(SANKI_TIMEOUT, last->position.turn, 0);
    return verdict_scoring(SANKI_RESIGNATION, invoker != SANKI_FIRST, 0);
}

bool sanki_replay_verdict(const struct sanki_replay *replay, enum sanki_seat invoker,
                          uint64_t cutoff, struct sanki_verdict *verdict)
{
    if (cutoff < replay->session.start)
        return false;
    size_t length = replay_length_at(replay, cutoff);
    *verdict = ends_by_itself(replay, length)
                   ? replay->end
                   : s3_resolve(replay, &replay->states[length], invoker, cutoff);
    return true;
}

struct sanki_state sanki_replay_state(const struct sanki_replay *replay, uint64_t cutoff)
{
    struct sanki_state state = {.length = replay_length_at(replay, cutoff)};
    const struct chain_state *last = &replay->states[state.length];
    state.anchor = last->anchor;
    memcpy(state.clocks, last->clocks, sizeof state.clocks);
    memcpy(state.clocks_at_cutoff, last->clocks, sizeof state.clocks);
    if (ends_by_itself(replay, state.length))
        state.end = replay->end;
    else
        run_to_cutoff(replay, last, cutoff, &state.clocks_at_cutoff[last->position.turn]);
    return state;
}
