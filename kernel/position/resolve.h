/* A Ply's content, and its resolution against a position (I.4). */
#pragma once

#include "kernel/position/play.h"

/* A8: resolution only reads the position, so a rejected ply changes nothing. */
enum sanki_legality a8_resolve(const struct position *position, struct text content,
                               struct move *move);

/* The move with its content. Only the squares and the letter are read, and need not be legal. */
struct sanki_move move_export(const struct position *position, struct move move);

/* Calls `visit` with each legal move, in the bytewise order of their compact contents. */
typedef void move_visitor(void *context, unsigned from, unsigned to, const char *actor);
void visit_legal_moves(const struct position *position, move_visitor *visit, void *context);

/* Writes a compact content with `quote` for each quotation mark, and returns its end. */
char *content_write(char *out, struct text quote, unsigned from, unsigned to, const char *actor);
