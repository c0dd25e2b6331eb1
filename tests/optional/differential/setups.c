/* Pieces set out at random: far more pins, mates and barred drops than games ever meet. */
#include "base/buffer.h"
#include "tests/optional/differential/player.h"

static const struct {
    char style, royal;
    const char *letters; /* the foot soldier first */
} armies[] = {{'W', 'K', "PPPPQRBN"}, {'J', 'K', "FFFTIRBN"}, {'C', 'G', "SSSSERBN"}};

struct cell {
    char state, letter;
    bool royal;
};

static char cased(char letter, unsigned side)
{
    return (char)(side == SANKI_FIRST ? letter : letter - 'A' + 'a');
}

static void set_out(struct player *player, struct cell board[64], unsigned army, unsigned side)
{
    unsigned home = side == SANKI_FIRST ? 0 : 56;
    unsigned royal = roll(player, 2) ? home + 4 : roll(player, 64);
    while (board[royal].letter)
        royal = roll(player, 64);
    board[royal] = (struct cell){0, cased(armies[army].royal, side), true};
    for (unsigned corner = home; royal == home + 4 && corner < home + 8; corner += 7)
        if (!board[corner].letter && roll(player, 2))
            board[corner] = (struct cell){'-', cased('R', side), false};
    for (unsigned left = roll(player, roll(player, 2) ? 4 : 14); left > 0; left--) {
        unsigned square = roll(player, 64);

        char letter = armies[army].letters[roll(player, 8)];
        bool soldier = letter == armies[army].letters[0];
        /* Near the middle files, on ranks from which en passant can follow. */
        if (soldier && roll(player, 4))
            square = home ^ (8 * (roll(player, 2) ? 1 : 4 + roll(player, 2)) + 2 + roll(player, 3));
        unsigned rank = (square ^ home) / 8;
        if (!board[square].letter && !(soldier && rank == 7))
            board[square] =
                (struct cell){soldier && rank == 1 ? '+' : 0, cased(letter, side), false};
    }
}

static void write_board(struct buffer *out, const struct cell board[64])
{
    for (unsigned i = 0; i < 64; i++) {
        const struct cell *cell = &board[i ^ 56];
        if (cell->letter)
            buffer_printf(out, "%.1s%c%s", &cell->state, cell->letter, cell->royal ? "^" : "");
        else if (i % 8 > 0 && !cell[-1].letter && !out->failed)
            out->bytes[out->size - 1]++;
        else
            buffer_add_char(out, '1');
        buffer_add(out, i == 63 ? " " : "/", i % 8 == 7);
    }
}

void player_scatter(struct player *player)
{
    struct buffer feen = {0};
    struct sanki_move move;
    /* One legal move makes the markers true, and leaves only the side on move in check. */
    for (bool ready = false; !ready;) {
        struct cell board[64] = {{0}};
        unsigned army[] = {roll(player, 3), roll(player, 3)};
        set_out(player, board, army[0], SANKI_FIRST);
        set_out(player, board, army[1], SANKI_SECOND);
        buffer_clear(&feen);
        write_board(&feen, board);
        buffer_printf(&feen, "%s/%s %c/%c", army[0] == 1 && roll(player, 2) ? "2F" : "",
                      army[1] == 1 && roll(player, 2) ? "2f" : "", armies[army[0]].style,
                      cased(armies[army[1]].style, SANKI_SECOND));
        ready =
            sanki_position_parse(&player->position, sanki_rules_builtin(), feen.bytes, feen.size) &&
            player_choose(player, &move) && !board[move.to].royal;
    }
    player_play(player, &move);
    buffer_finish(&feen);
}
