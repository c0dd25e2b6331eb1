/* The protocol's rules of selection, on top of the kernel and apart from validator/. */
#include "tests/simulation/game.h"

const char *initial_position(void)
{
    static char feen[SANKI_FEEN_SIZE];
    REQUIRE(feen[0] || sanki_initial_feen(sanki_rules_builtin(), "chess", "chess", feen));
    return feen;
}

static bool is_play(const struct post *post, int kind, const struct post *session)
{
    return post->kind == kind && post->about == session && post->author < STRANGER &&
           !post->malformed;
}

void board_open(struct board *board, const struct post *session, timing_of *timing,
                const void *context)
{
    size_t count = 0;
    EACH_POST (post, session->game) {
        int64_t time = is_play(post, PLY, session) ? timing(post, context) : UNTIMED;
        if (time == UNTIMED)
            continue;
        REQUIRE(count < PLIES_MAX);
        struct sanki_ply *ply = &board->plies[count++];
        *ply = (struct sanki_ply){.content = post->move,
                                  .content_size = strlen(post->move),
                                  .timing = (uint64_t)time,
                                  .step = (uint32_t)post->step,
                                  .seat = (enum sanki_seat)post->author,
                                  .draw = post->draw};
        memcpy(ply->id, post->event.id.bytes, sizeof ply->id);
    }
    board->start = timing(session, context);
    struct sanki_session input = {initial_position(),
                                  strlen(initial_position()),
                                  &session->game->period,
                                  1,
                                  (uint64_t)board->start,
                                  board->plies,
                                  count};
    REQUIRE(board->start != UNTIMED &&
            sanki_replay_create(&board->replay, sanki_rules_builtin(), &input) == SANKI_OK);
}

void board_close(struct board *board)
{
    sanki_replay_destroy(board->replay);
}

bool board_bears_out(const struct board *board, const struct post *conclusion, int64_t cutoff)
{
    struct sanki_verdict verdict;
    return cutoff != UNTIMED && is_play(conclusion, CONCLUSION, conclusion->about) &&
           sanki_replay_verdict(board->replay, (enum sanki_seat)conclusion->author,
                                (uint64_t)cutoff, &verdict) &&
           verdict.status == conclusion->claim.status &&
           verdict.result[0] == conclusion->claim.result[0];
}

bool comes_before(const struct post *a, const struct post *b, timing_of *timing,
                  const void *context)
{
    if (!b)
        return true;
    int64_t lead = timing(b, context) - timing(a, context);
    return lead ? lead > 0 : id_compare(&a->event.id, &b->event.id) < 0;
}

struct post *first_session(const struct game *game, timing_of *timing, const void *context)
{
    struct post *first = NULL;
    EACH_POST (post, game)
        if (post->kind == GAME_SESSION && timing(post, context) != UNTIMED &&
            comes_before(post, first, timing, context))
            first = post;
    return first;
}

const struct post *first_right_claim(const struct board *board, const struct post *session,
                                     timing_of *timing, const void *context)
{
    const struct post *first = NULL;
    EACH_POST (post, session->game)
        if (is_play(post, CONCLUSION, session) &&
            board_bears_out(board, post, timing(post, context)) &&
            comes_before(post, first, timing, context))
            first = post;
    return first;
}
