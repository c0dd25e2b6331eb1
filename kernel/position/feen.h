/* FEEN, the text of a position: ranks, hands and styles. */
#pragma once

#include "kernel/position/position.h"

/* NULL, or a phrase that says what is wrong. */
const char *feen_parse(struct position *position, const struct sanki_rules *rules,
                       struct text feen);

/* Terminates the text and returns its length. */
size_t feen_write(const struct position *position, char feen[SANKI_FEEN_SIZE]);

struct hand_item {
    token piece;
    uint8_t count;
};

/* One hand in the order that a FEEN spells it. Returns how many items there are. */
size_t feen_hand(const struct position *position, unsigned holder,
                 struct hand_item items[SANKI_PIECES_MAX]);
