/* The rules that one session is played under, whichever kernel runs them. */
#pragma once

#include "validator/finding.h"
#include "validator/forms.h"
#include "validator/library.h"

struct rulebook {
    const struct sanki_rules *native; /* NULL when the module judges alone */
    struct module *module;            /* beside `native`, it confirms wrong verdicts */
    uint32_t max_step;
};

/* Whether the Rule System event could tell us anything: it only leads to a module. */
bool rulebook_wants_event(const struct library *library, const struct rules_reference *reference);

/*
 * `event` is the one that the reference names, or NULL. On false, `refusal` says why: the rules
 * are unknown, or their module cannot run.
 */
bool rulebook_open(struct rulebook *rulebook, const struct library *library,
                   const struct rules_reference *reference, const struct event *event,
                   struct finding *refusal);

/* What is wrong with a Game Session under these rules, or NULL. */
const char *rulebook_admits(const struct rulebook *rulebook, const struct game_session *session);
