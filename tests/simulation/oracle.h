/* What `verify` says of the timing relay's whole record, held against what the core does. */
#pragma once

#include "base/id_map.h"
#include "storage/store.h"
#include "tests/simulation/relay.h"
#include "validator/judge.h"

struct oracle {
    struct buffer judgements;   /* struct judgement */
    struct buffer publications; /* struct publication, one for each judgement */
    struct id_map places;       /* from a Conclusion to 1 + its index */
};

void oracle_init(struct oracle *oracle, const struct relay *relay, struct library *library);
void oracle_finish(struct oracle *oracle);

/* Prints why, and returns false, if the event should not have been published. */
bool oracle_allows(struct oracle *oracle, const struct event *published);

/* Whether every judgement is the oracle's, is published, and has reached the relay if it must. */
bool oracle_is_met(const struct oracle *oracle, struct store *store, const struct relay *relay,
                   bool explain);
