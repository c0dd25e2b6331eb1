/* The terms that challenges, Pairings and Game Sessions repeat. Faults are as in forms.h. */
#pragma once

#include "validator/archive.h"
#include "validator/tags.h"

struct rules_reference {
    bool manifest; /* `id` is a manifest's digest, not a Rule System event's id */
    struct id id;
};

struct terms {
    struct designation designation;
    struct text game;
    struct rules_reference rules;
};

/* For a Game Session. `references` is how many `e` tags it has beside the rules reference. */
const char *terms_read(struct terms *terms, const struct event *event, size_t references);

/* Who a challenge or Pairing must name, beside any timestamper. */
struct parties {
    const char *role;
    struct id *pubkeys;
    size_t count;
};

/* For a challenge or Pairing: the terms, the parties and the form of the time control. */
const char *offer_read(struct terms *terms, const struct event *event, size_t references,
                       struct parties parties);

/* What both kinds of challenge need beside that. */
const char *challenge_read(uint64_t *accept_until, const struct event *event);

/* The sole tag of that name, if it is a decimal after the event's created_at. */
bool deadline_read(uint64_t *deadline, const struct event *event, const char *name);

/* Names the first term that differs, or returns NULL. */
const char *terms_compare(const struct terms *a, const struct terms *b);

/* Both take events that offer_read accepted. The first appends `struct sanki_period`s. */
void time_control_read(const struct event *event, struct buffer *periods);
bool time_controls_equal(const struct event *a, const struct event *b);

/* Appends a JSON array of {"duration","increment","plies"}, for the first `limit` periods. */
void time_control_write(const struct event *event, size_t limit, struct buffer *out);
