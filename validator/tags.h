/* The conventions that every Sanki kind shares: how tags are counted and their values spelled. */
#pragma once

#include "kernel/sanki.h"
#include "nostr/event.h"

enum {
    IDENTIFIER_MAX = 32
};

/* Counts the tags of that name, and sets `*first` (which may be NULL) if there is one. */
size_t tags_named(const struct event *event, const char *name, const struct tag **first);

/* Whether there is exactly one tag of that name; if so, gives its value. */
bool tag_sole(const struct event *event, const char *name, struct text *value);

/* Counts the `e` or `p` tags with that marker or role that name an id; writes the first few. */
size_t tags_marked(const struct event *event, const char *name, const char *marker, struct id *ids,
                   size_t capacity);

/* Whether there is exactly one tag of that name, and it has that marker and names an id. */
bool tag_sole_marked(const struct event *event, const char *name, const char *marker,
                     struct id *id);

/* Whether there are exactly two tags of that name, one for each player; gives their values. */
bool tags_per_player(const struct event *event, const char *name, const struct id players[2],
                     struct text values[2]);

/* Puts two players in seat order. False unless the `seat` tags give them a seat each. */
bool players_seat(const struct event *event, struct id players[2]);

/* Reads the two `player` tags, in seat order. Returns what is wrong, or NULL. */
const char *players_read(const struct event *event, struct id players[2]);

/* 0 or 1, or -1 for a stranger. */
int player_index(const struct id players[2], const struct id *pubkey);

/* SANKI_FIRST or SANKI_SECOND, or -1. */
int seat_parse(struct text name);
const char *seat_name(int seat);

bool decimal_parse(uint64_t *value, struct text text);
bool is_identifier(struct text text);
bool nonce_is_honoured(const struct event *event);

/* Whether UTF-8 text has at most `limit` code points, and none that controls how it is shown. */
enum prose {
    PROSE_PLY,
    PROSE_CHALLENGE
};

bool prose_is_clean(struct text text, size_t limit, enum prose prose);
