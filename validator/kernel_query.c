#include "validator/kernel_query.h"

struct claim claim_of(struct sanki_verdict verdict)
{
    struct claim claim = {.first = verdict.result[0], .second = verdict.result[1]};
    claim_name(&claim, text_of(sanki_status_name(verdict.status)));
    return claim;
}

static void note_chain(struct chain *chain, const struct sanki_replay *replay, uint64_t cutoff)
{
    struct sanki_state state = sanki_replay_state(replay, cutoff);
    struct sanki_half_move move;
    buffer_clear(&chain->timings);
    for (size_t slot = 0; slot < state.length && sanki_replay_half_move(replay, slot, &move);
         slot++)
        buffer_add(&chain->timings, &move.timing, sizeof move.timing);
    chain->ended = state.end.status != SANKI_ONGOING;
}

bool answer_natively(void *kernel, struct kernel_query *query)
{
    struct sanki_replay *replay;
    if (sanki_replay_create(&replay, kernel, &query->play) != SANKI_OK)
        return false;
    for (size_t i = 0; i < query->question_count; i++) {
        struct question *question = &query->questions[i];
        struct sanki_verdict verdict = {0};
        bool given = sanki_replay_verdict(replay, question->invoker, question->cutoff, &verdict);
        question->answer = given ? ANSWER_GIVEN : ANSWER_FAILED;
        question->verdict = claim_of(verdict);
    }
    if (query->wants_chain)
        note_chain(&query->chain, replay, query->questions[query->question_count - 1].cutoff);
    sanki_replay_destroy(replay);
    return !query->chain.timings.failed;
}
