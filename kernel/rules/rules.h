/*
 * A compiled rule system. It is one block with no pointers in it, so the build can store the
 * reference rules as constant data.
 *
 * A GGN possibility is *regular* when it asks only for an empty or enemy destination and a clear
 * straight line to it, if there is one. Those become bit sets (struct reach). The others, such as
 * castling, en passant, a lame leap or a hop, stay as conditions (struct special).
 */
#pragma once

#include "base/hex.h"
#include "kernel/rules/geometry.h"

enum {
    VARIANTS_MAX = 8,
    IDENTIFIER_MAX = 32,
    PIECE_NAME_MAX = 16,
    INITIAL_RANKS_MAX = 4,
    NAMED_PIECES_MAX = 4, /* QPI conditions in one possibility */
    MOVE_CAP_MAX = 10000
};

/* The regular possibilities of one token on one square. */
struct reach {
    squares quiet;
    squares capture;
    squares screens; /* where a piece would block one of them */
};

struct row {
    struct reach from[SQUARES];
};

/* When several specials of one move are satisfied, the last of these wins. */
enum form {
    FORM_PLAIN,
    FORM_CASTLING,
    FORM_EN_PASSANT,
    FORMS
};

struct named_piece {
    token piece;
    uint8_t square;
    uint8_t style; /* a letter */
    bool denied;
};

struct special {
    squares empty, enemy, not_empty, not_enemy;
    struct named_piece named[NAMED_PIECES_MAX];
    uint16_t row; /* of the token that moves */
    uint8_t named_count;
    uint8_t from; /* or SANKI_HAND */
    uint8_t to;
    uint8_t form;
    uint8_t key; /* the rook in castling, the victim en passant, and otherwise `from` */
};

struct letter_rules {
    char name[PIECE_NAME_MAX + 1]; /* "" when the variant has no such piece */
    bool royal;
    uint8_t demoted; /* itself, unless the demote table says otherwise */
    uint8_t promotion_count;
    uint64_t promotions; /* a set of letters */
    squares promotion_rank;
    squares drop_squares; /* by regular possibilities */
};

/* A variant as one side plays it. */
struct army {
    uint8_t variant;
    uint8_t style;   /* a letter */
    uint8_t soldier; /* the foot soldier's letter, or 0 */
    uint8_t foreign; /* what a captured piece of another variant becomes, or 0 */
    bool flips;
    bool soldiers_start_marked;
    bool irregular;                          /* it has captures that are not regular */
    uint64_t drops, nifu, uchifuzume, rooks; /* sets of letters */
    squares home_rank;
    squares promotion_ranks;
    squares rook_homes, royal_homes; /* where castling rights can be held */
    squares keys[FORMS];
    squares attack_sources[SQUARES];       /* whence any regular capture reaches a square */
    uint32_t specials[FORMS][SQUARES + 2]; /* where those of each key start, in the one array */
    uint16_t rows[TOKENS / 2];             /* by token without its ' marker; row 0 has no moves */
    struct letter_rules letters[LETTERS];
    char initial[INITIAL_RANKS_MAX * 33];
};

/* A terminated string at an offset into the texts. */
struct stored_text {
    uint32_t at;
    uint32_t size;
};

struct variant {
    char name[IDENTIFIER_MAX + 1];
    struct stored_text ggn; /* empty for a reference document, which is generated on demand */
    struct army armies[2];
};

enum dead_position {
    LONE_ROYALS,
    ROYAL_AND_BISHOP_VS_ROYAL,
    ROYAL_AND_KNIGHT_VS_ROYAL,
    ROYALS_AND_SAME_COLOUR_BISHOPS,
    ROYALS_ONLY_WITH_INERT_HANDS,
    DEAD_POSITIONS
};

struct pairing {
    bool defined;
    bool dead[DEAD_POSITIONS];
};

struct session_rules {
    uint32_t candidate_cap, move_cap, move_limit, repetition;
    uint8_t stalemated_score;
    bool capture_resets, drop_resets, soldier_move_resets;
};

struct sanki_rules {
    size_t size, specials_at, texts_at; /* in bytes, from the start */
    struct id digest;
    char game[IDENTIFIER_MAX + 1];
    struct stored_text name;
    struct stored_text parameters, vocabulary; /* `parameters` and `variants` in `describe` */
    struct session_rules session;
    struct pairing pairings[VARIANTS_MAX][VARIANTS_MAX];
    unsigned variant_count;
    struct variant variants[VARIANTS_MAX];
    struct geometry geometry;
    struct row rows[];
};

static inline const struct special *rules_specials(const struct sanki_rules *rules)
{
    return (const void *)((const char *)rules + rules->specials_at);
}

static inline struct text rules_text(const struct sanki_rules *rules, struct stored_text text)
{
    return (struct text){(const char *)rules + rules->texts_at + text.at, text.size};
}

static inline unsigned row_of(const struct army *army, token piece)
{
    return army->rows[piece / 2];
}

/* NULL when there is none. */
const struct variant *rules_variant(const struct sanki_rules *rules, struct text name);
const struct army *rules_army(const struct sanki_rules *rules, unsigned style, unsigned side);

/* 0 when there is none. */
unsigned army_letter_named(const struct army *army, struct text name);
