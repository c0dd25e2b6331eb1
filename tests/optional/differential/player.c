#include "tests/optional/differential/player.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOVES_MAX = 1024
};

unsigned roll(struct player *player, unsigned bound)
{
    player->dice = player->dice * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((player->dice >> 32) * bound >> 32);
}

void player_start(struct player *player, enum temper temper, char feen[SANKI_FEEN_SIZE])
{
    const struct sanki_rules *rules = sanki_rules_builtin();
    const char *first = sanki_variant_name(rules, roll(player, 3));
    sanki_initial_feen(rules, first, sanki_variant_name(rules, roll(player, 3)), feen);
    sanki_position_parse(&player->position, rules, feen, strlen(feen));
    player->temper = temper;
    player->reversible = 0;
    memset(player->previous, 0, sizeof player->previous);
}

static void read_board(const struct player *player, struct sanki_piece board[SANKI_HAND + 1])
{
    struct sanki_piece pieces[SANKI_PIECES_MAX];
    size_t count = sanki_position_pieces(&player->position, pieces);
    memset(board, 0, (SANKI_HAND + 1) * sizeof *board);
    for (size_t i = 0; i < count && pieces[i].square != SANKI_HAND; i++)
        board[pieces[i].square] = pieces[i];
}

static bool is_soldier(const struct sanki_piece *piece)
{
    return piece->letter == 'P' || piece->letter == 'F' || piece->letter == 'S';
}

/* RARITIES for an ordinary move. */
static enum rarity rarity_of(const struct sanki_piece *board, const struct sanki_move *move)
{
    const struct sanki_piece *piece = &board[move->from];
    if (move->from == SANKI_HAND)
        return DROP;
    if (piece->royal && abs(move->from - move->to) == 2 && !board[move->to].letter)
        return CASTLING;
    if (!is_soldier(piece))
        return RARITIES;
    if (move->to / 8 % 7 == 0)
        return PROMOTION;
    const struct sanki_piece *behind = &board[move->to + (piece->side == SANKI_FIRST ? -8 : 8)];
    return is_soldier(behind) && behind->state == '-' ? EN_PASSANT : RARITIES;
}

static unsigned tactical_weight(const struct sanki_piece *board, const struct sanki_move *move)
{
    const struct sanki_piece *piece = &board[move->from];
    enum rarity rarity = rarity_of(board, move);
    if (rarity != RARITIES)
        return rarity == DROP ? 20 : 1500;
    if (is_soldier(piece) && abs(move->from - move->to) == 16)
        return board[move->to - 1].letter || board[move->to + 1].letter ? 1500 : 60;
    if (is_soldier(piece))
        return piece->state == '+' ? 5 : 200;
    if (piece->royal || piece->state)
        return 4;
    return move->from / 8 % 7 == 0 ? 200 : 25;
}

static unsigned weight_of(struct player *player, const struct sanki_piece *board,
                          const struct sanki_move *move)
{
    const struct sanki_move *previous = &player->previous[sanki_position_turn(&player->position)];
    bool captures = board[move->to].letter;
    bool resets = captures || is_soldier(&board[move->from]);
    switch (player->temper) {
    case BRAWLER:
        return captures ? 200 : 10;
    case TACTICIAN:
        return tactical_weight(board, move);
    case SHUFFLER:
        return move->from == previous->to && move->to == previous->from ? 900 : 10;
    case MARATHON:
        return resets == (player->reversible > 80 || roll(player, 30) == 0) ? 10000 : 1;
    default:
        return resets ? 1 : 10000;
    }
}

/* Counts the barred drops of a Fu in front of the enemy royal. */
static void probe_drop(struct player *player, const struct sanki_piece *board)
{
    enum sanki_seat turn = sanki_position_turn(&player->position);
    for (int square = 0; square < 64; square++) {
        int to = square + (turn == SANKI_FIRST ? -8 : 8);
        if (!board[square].royal || board[square].side == turn || to < 0 || to > 63)
            continue;
        char content[] = "[null,\"a1\",\"fu\"]";
        content[7] = (char)('a' + to % 8);
        content[8] = (char)('1' + to / 8);
        struct sanki_position trial = player->position;
        enum sanki_legality legality = sanki_apply(&trial, content, strlen(content), NULL);
        player->met[NIFU] += legality == SANKI_NIFU;
        player->met[UCHIFUZUME] += legality == SANKI_UCHIFUZUME;
    }
}

bool player_choose(struct player *player, struct sanki_move *move)
{
    struct sanki_move moves[MOVES_MAX];
    struct sanki_piece board[SANKI_HAND + 1];
    size_t count = sanki_legal_moves(&player->position, moves, MOVES_MAX);
    unsigned total = 0;
    if (count == 0)
        return false;
    read_board(player, board);
    probe_drop(player, board);
    *move = moves[0];
    for (size_t i = 0; i < count && i < MOVES_MAX; i++) {
        unsigned weight = weight_of(player, board, &moves[i]);
        if (roll(player, total += weight) < weight)
            *move = moves[i];
    }
    player->chose_rarity = rarity_of(board, move) != RARITIES;
    if (player->chose_rarity)
        player->met[rarity_of(board, move)]++;
    return true;
}

void player_play(struct player *player, const struct sanki_move *move)
{
    bool irreversible = false;
    player->previous[sanki_position_turn(&player->position)] = *move;
    sanki_apply(&player->position, move->content, strlen(move->content), &irreversible);
    player->reversible = irreversible ? 0 : player->reversible + 1;
}

void player_spell(struct player *player, unsigned from, unsigned to, bool named,
                  char content[SANKI_MOVE_SIZE])
{
    static const char *const actors[] = {"queen", "fu",      "rook",    "tokin",   "bear",
                                         "king",  "chariot", "knight",  "bishop",  "princess",
                                         "pawn",  "empress", "soldier", "general", "zzz"};
    char source[] = {'"', (char)('a' + from % 8), (char)('1' + from / 8), '"', '\0'};
    const char *quote = named ? "\"" : "";
    snprintf(content, SANKI_MOVE_SIZE, "[%s,\"%c%c\",%s%s%s]", from == SANKI_HAND ? "null" : source,
             'a' + to % 8, '1' + to / 8, quote, named ? actors[roll(player, 15)] : "null", quote);
}

void player_guess(struct player *player, char content[SANKI_MOVE_SIZE])
{
    struct sanki_piece pieces[SANKI_PIECES_MAX];
    size_t count = sanki_position_pieces(&player->position, pieces);
    unsigned from = pieces[roll(player, (unsigned)count)].square;
    unsigned to = (roll(player, 2) ? roll(player, 64) : from + 54 + roll(player, 21)) % 64;
    player_spell(player, from, to, from == SANKI_HAND || roll(player, 4) == 0, content);
}
