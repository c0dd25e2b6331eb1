#include "tests/simulation/truth.h"

enum {
    DOUBTED_MAX = 10,
    /* In seconds. Beyond it, nobody can say that he had not seen a Ply. */
    SURELY_SEEN = 12
};

/* The record, less some of the events in doubt. Any beyond the first few go together. */
struct selection {
    const struct post *doubted[PLIES_MAX];
    size_t count;
    unsigned left_out;
    bool dropped[PLIES_MAX];
    int64_t gone_by_ms; /* those that had vanished by then are left out too */
};

static int64_t true_timing(const struct post *post, const void *context)
{
    const struct selection *selection = context;
    for (size_t i = 0; selection && i < selection->count; i++)
        if (selection->doubted[i] == post &&
            (selection->dropped[i] ||
             selection->left_out >> (i < DOUBTED_MAX ? i : DOUBTED_MAX - 1) & 1 ||
             (post->vanished_ms && post->vanished_ms <= selection->gone_by_ms)))
            return UNTIMED;
    if (!post->stored_ms || post->lateness)
        return UNTIMED;
    if (!world.attested)
        return post->stamp;
    return post->attestation && post->attestation->stored_ms ? post->attestation->stamp : UNTIMED;
}

int64_t true_time(const struct post *post)
{
    return true_timing(post, NULL);
}

static void doubt(struct selection *selection, const struct post *post)
{
    REQUIRE(selection->count < COUNT_OF(selection->doubted));
    /* A flood's Plies only fill a slot, so they come last. */
    size_t place = selection->count++;
    for (; place > 0 && post->move[0] != 'j'; place--)
        selection->doubted[place] = selection->doubted[place - 1];
    selection->doubted[place] = post;
}

static bool select_next(struct selection *selection)
{
    return ++selection->left_out >> earlier_of((int64_t)selection->count, DOUBTED_MAX) == 0;
}

int winner_of(struct sanki_verdict verdict)
{
    return verdict.result[0] == verdict.result[1] ? NOBODY : verdict.result[1] > verdict.result[0];
}

static const struct post *ending_of(const struct game *game, const struct selection *selection)
{
    struct board board;
    const struct post *session = first_session(game, true_timing, selection);
    if (!session)
        return NULL;
    board_open(&board, session, true_timing, selection);
    const struct post *ending = first_right_claim(&board, session, true_timing, selection);
    board_close(&board);
    return ending;
}

const struct post *true_ending(const struct game *game)
{
    return ending_of(game, NULL);
}

/* At its cutoff; or with `slack`, up to so many seconds before, or by a clock that is ahead. */
static bool is_right_on(const struct post *conclusion, const struct selection *selection,
                        int64_t slack)
{
    struct board board;
    int64_t cutoff = true_timing(conclusion, selection);
    bool right = false;
    if (cutoff == UNTIMED || true_timing(conclusion->about, selection) == UNTIMED)
        return false;
    board_open(&board, conclusion->about, true_timing, selection);
    for (int64_t time = cutoff - slack; time <= cutoff + (slack ? WINDOW_AHEAD : 0) && !right;
         time++)
        right = board_bears_out(&board, conclusion, time);
    board_close(&board);
    return right;
}

bool is_right(const struct post *conclusion)
{
    return is_right_on(conclusion, NULL, 0);
}

/* A later right claim says the same as the first. One that favours a deleter is not in its way. */
static bool ends_game(const struct post *conclusion, const struct selection *selection,
                      bool loser_deleted)
{
    const struct post *ending = loser_deleted ? conclusion : ending_of(conclusion->game, selection);
    return ending && winner_of(ending->claim) == winner_of(conclusion->claim) &&
           first_session(conclusion->game, true_timing, selection) == conclusion->about &&
           is_right_on(conclusion, selection, 0);
}

/* Leaves out, slot by slot, Plies that the chain selects: no other changes it, but in a flood. */
static bool ends_without_selected(const struct post *conclusion, struct selection *selection,
                                  size_t slot)
{
    struct board *board = malloc(sizeof *board);
    struct sanki_half_move move;
    bool ends = ends_game(conclusion, selection, true);
    REQUIRE(board);
    board_open(board, conclusion->about, true_timing, selection);
    for (; !ends && sanki_replay_half_move(board->replay, slot, &move); slot++) {
        for (size_t i = 0; i < selection->count && !ends; i++) {
            if (memcmp(&selection->doubted[i]->event.id, board->plies[move.ply].id,
                       sizeof(struct id)) != 0)
                continue;
            selection->dropped[i] = true;
            ends = ends_without_selected(conclusion, selection, slot);
            selection->dropped[i] = false;
        }
    }
    board_close(board);
    free(board);
    return ends;
}

bool may_be_blessed(const struct post *conclusion)
{
    struct selection selection = {0};
    bool loser_deleted = false;
    EACH_POST (post, conclusion->game) {
        if (!post->vanished_ms || post->kind < GAME_SESSION || post == conclusion ||
            post->author == winner_of(conclusion->claim))
            continue;
        loser_deleted |= post->kind != CONCLUSION;
        if (post != conclusion->about && true_time(post) <= true_time(conclusion))
            doubt(&selection, post);
    }
    do {
        if (ends_game(conclusion, &selection, loser_deleted))
            return true;
    } while (select_next(&selection));

    /* Where there are too many selections: those that matter, and those that the relay showed. */
    selection.left_out = 0;
    if (selection.count > DOUBTED_MAX && loser_deleted && true_time(conclusion->about) != UNTIMED &&
        ends_without_selected(conclusion, &selection, 0))
        return true;
    for (size_t i = 0; i < selection.count; i++) {
        selection.gone_by_ms = selection.doubted[i]->vanished_ms;
        if (ends_game(conclusion, &selection, loser_deleted))
            return true;
    }
    return false;
}

/* Some clients drop such an event, whatever the relay does. */
static bool was_withdrawn(const struct post *post)
{
    EACH_POST (request, post->game)
        if (request->author == post->author &&
            (request->kind == VANISH_REQUEST ||
             (request->kind == DELETION && request->about == post)))
            return true;
    return post->vanished_ms || post->expires;
}

static bool is_in_flooded_slot(const struct post *ply)
{
    uint32_t count = 0;
    EACH_POST (post, ply->game)
        count += post->kind == PLY && post->author == ply->author && post->step == ply->step;
    return count > sanki_rules_info(sanki_rules_builtin()).candidate_cap;
}

bool is_plain_lie(const struct post *conclusion)
{
    const struct game *game = conclusion->game;
    int64_t cutoff = true_timing(conclusion, NULL);
    int64_t slack =
        world.attested ? GRACE + later_of(0, cutoff - conclusion->stamp) + SURELY_SEEN : 0;
    if (conclusion->author >= STRANGER || cutoff == UNTIMED ||
        conclusion->about != first_session(game, true_timing, NULL) ||
        cutoff < true_timing(conclusion->about, NULL))
        return false;
    struct selection selection = {0};
    EACH_POST (post, game) {
        int64_t timing = post->kind == PLY ? true_timing(post, NULL) : UNTIMED;
        bool is_recent = later_of(timing, post->stored_ms / 1000) >= cutoff - SURELY_SEEN - slack;
        /* By its date, he may have counted on one that was attested only after his claim. */
        if (world.attested && post->kind == PLY && post->stamp <= cutoff + WINDOW_AHEAD &&
            (timing == UNTIMED || timing > earlier_of(cutoff - 2, conclusion->stamp)))
            return false;
        /* Nobody can tell whether it was stamped ahead, and so was on his board already. */
        if (!world.attested && timing != UNTIMED && timing > cutoff &&
            timing <= cutoff + WINDOW_AHEAD)
            return false;
        if (timing == UNTIMED || timing > cutoff || !(is_recent || was_withdrawn(post)))
            continue;
        if (selection.count == DOUBTED_MAX || is_in_flooded_slot(post))
            return false;
        doubt(&selection, post);
    }
    do {
        if (is_right_on(conclusion, &selection, slack))
            return false;
    } while (select_next(&selection));
    return true;
}

void last_turn(const struct post *conclusion, int64_t *began, int64_t *flagged)
{
    struct board board;
    board_open(&board, conclusion->about, true_timing, NULL);
    struct sanki_state state = sanki_replay_state(board.replay, (uint64_t)true_time(conclusion));
    struct sanki_half_move late;
    *began = (int64_t)state.anchor;
    *flagged = *began + (int64_t)state.clocks[state.length % 2].remaining;
    if (state.end.status && sanki_replay_half_move(board.replay, state.length - 1, &late))
        *began = *flagged = (int64_t)late.boundary; /* he moved too late; take the turn as tight */
    board_close(&board);
}

enum sanki_status status_at(const struct post *session, int64_t time)
{
    struct board board;
    struct sanki_verdict verdict;
    board_open(&board, session, true_timing, NULL);
    bool begun = sanki_replay_verdict(board.replay, SANKI_FIRST, (uint64_t)time, &verdict);
    board_close(&board);
    return begun ? verdict.status : SANKI_ONGOING;
}
