/* What the operator lets into the club: which kinds, from whom, and with how much work. */
#pragma once

#include "config/config.h"
#include "storage/store.h"
#include "validator/admission.h"

/* For a well-formed event. False, with the refusal filled, when the club does not want it. */
bool policy_allows(const struct config *config, struct store *store, const struct event *event,
                   struct refusal *refusal);
