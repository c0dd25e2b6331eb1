/* What a parser accepts is a legal move, or a position, that is written and read back unchanged. */
#include "tests/fuzz/position_laws.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require_round_trip(const struct sanki_position *position, const struct sanki_move *move)
{
    char text[SANKI_NOTATION_SIZE];
    struct sanki_move read;
    size_t size = strlen(move->content);
    require(sanki_pmn_write(position, move->content, size, text) == SANKI_LEGAL);
    require(sanki_pmn_parse(position, text, strlen(text), &read) == SANKI_LEGAL);
    require(strcmp(read.content, move->content) == 0);
    if (!sanki_position_is_chess(position))
        return;
    require(sanki_san_write(position, move->content, size, text) == SANKI_LEGAL);
    require(sanki_san_parse(position, text, strlen(text), &read) == SANKI_LEGAL);
    require(strcmp(read.content, move->content) == 0);
    struct sanki_position after = *position;
    sanki_apply(&after, move->content, size, NULL);
    require(sanki_position_is_chess(&after));
}

static void try_as_move(const char *feen, const char *text, size_t size)
{
    struct sanki_position position;
    struct sanki_move move;
    require(sanki_position_parse(&position, sanki_rules_builtin(), feen, strlen(feen)));
    if (sanki_pmn_parse(&position, text, size, &move) == SANKI_LEGAL)
        require_round_trip(&position, &move);
    if (sanki_san_parse(&position, text, size, &move) == SANKI_LEGAL)
        require_round_trip(&position, &move);
}

static void try_as_position(const char *text, size_t size)
{
    static struct sanki_move moves[LISTED_MOVES_MAX];
    const struct sanki_rules *rules = sanki_rules_builtin();
    struct sanki_position position;
    struct sanki_position again;
    struct sanki_counters counters;
    char fen[SANKI_FEN_SIZE];
    if (sanki_fen_parse(&position, &counters, rules, text, size)) {
        require(sanki_fen_write(&position, &counters, fen));
        require(sanki_fen_parse(&again, NULL, rules, fen, strlen(fen)));
        require(memcmp(&position, &again, sizeof again) == 0);
    } else if (!sanki_position_parse(&position, rules, text, size)) {
        return;
    }
    size_t count = sanki_legal_moves(&position, moves, LISTED_MOVES_MAX);
    for (size_t i = 0; i < count && i < LISTED_MOVES_MAX; i++)
        require_round_trip(&position, &moves[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_as_move("1n2k^3/P7/8/3-pP3/8/1N3N2/8/4K^2+R / W/w", (const char *)bytes, size);
    try_as_move("1t2g^3/F7/8/8/8/8/8/K^7 FR/ J/c", (const char *)bytes, size);
    try_as_position((const char *)bytes, size);
    return 0;
}
