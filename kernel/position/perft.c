#include "kernel/position/moves.h"

/* Baseline x86-64 has no bit-counting instruction; the loader picks the copy that the CPU runs. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define WITH_POPCOUNT __attribute__((target_clones("popcnt", "default")))
#else
#define WITH_POPCOUNT
#endif

WITH_POPCOUNT static uint64_t count_moves(const struct position *position,
                                          const struct move_set *set)
{
    const struct army *army = army_on_move(position);
    int count = 0;
    for (squares sources = set->sources; sources;) {
        unsigned from = take_lowest(&sources);
        count += __builtin_popcountll(set->targets[from]);
        if (set->targets[from] & army->promotion_ranks)
            count += __builtin_popcountll(set->targets[from] & promotion_squares(position, from)) *
                     (army->letters[letter_of(position->board[from])].promotion_count - 1);
    }
    for (uint64_t letters = set->letters; letters;)
        count += __builtin_popcountll(set->drops[take_lowest(&letters)]);
    return (uint64_t)count;
}

static uint64_t perft(const struct position *position, unsigned depth)
{
    struct move_set set;
    legal_set(position, &set);
    if (depth == 1)
        return count_moves(position, &set);
    uint64_t leaves = 0;
    for (struct move_cursor cursor = {0}; move_set_next(position, &set, &cursor);) {
        struct position after = *position;
        play(&after, cursor.move);
        leaves += perft(&after, depth - 1);
    }
    return leaves;
}

uint64_t sanki_perft(const struct sanki_position *position, unsigned depth)
{
    struct position root = position_import(position);
    if (depth > SANKI_PERFT_DEPTH_MAX)
        return 0;
    return depth == 0 ? 1 : perft(&root, depth);
}
