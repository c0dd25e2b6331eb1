/* A seeded random player that leans toward the rules that random play seldom meets. */
#pragma once

#include "kernel/sanki.h"

enum temper {
    BRAWLER,   /* captures, to reach mates, stalemates and dead positions */
    TACTICIAN, /* castles, takes en passant, promotes and drops */
    SHUFFLER,  /* takes moves back, for repetition */
    IDLER,     /* makes no irreversible move, for the move limit */
    MARATHON,  /* makes one only just in time, for the move cap */
    TEMPERS
};

enum rarity {
    CASTLING,
    EN_PASSANT,
    DROP,
    PROMOTION,
    NIFU,
    UCHIFUZUME,
    RARITIES
};

struct player {
    uint64_t dice;
    enum temper temper;
    struct sanki_position position;
    struct sanki_move previous[2]; /* by seat */
    unsigned reversible;
    bool chose_rarity;
    unsigned long met[RARITIES];
};

/* A number below `bound`. */
unsigned roll(struct player *player, unsigned bound);

void player_start(struct player *player, enum temper temper, char feen[SANKI_FEEN_SIZE]);

/* Replaces the position with a random one. */
void player_scatter(struct player *player);

/* False when there is no legal move. */
bool player_choose(struct player *player, struct sanki_move *move);
void player_play(struct player *player, const struct sanki_move *move);

/* A content with a random actor, or null. */
void player_spell(struct player *player, unsigned from, unsigned to, bool named,
                  char content[SANKI_MOVE_SIZE]);

/* A well-formed content that is seldom legal. */
void player_guess(struct player *player, char content[SANKI_MOVE_SIZE]);
