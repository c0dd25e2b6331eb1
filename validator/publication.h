/* The events that we publish. Each fills one but for its date and signature; false when out of
 * memory. */
#pragma once

#include "validator/judge.h"

/* `issue` counts the notices that this Conclusion has had, from 1. */
bool notice_build(struct event *event, const struct ruling *ruling,
                  const struct judgement *judgement, int64_t issue);

/* The kind 5 for a notice's ids (relays that want proof of work hold it under others). */
bool notice_deletion_build(struct event *event, const struct id *ids, size_t count);

/* The `retracted` label. `judgement` is the one that now holds. */
bool notice_retraction_build(struct event *event, const struct event *notice,
                             const struct judgement *judgement);

bool result_build(struct event *event, const struct ruling *ruling,
                  const struct judgement *canonical);

/* The revision that withdraws `result`. `judgement` is what its Conclusion now has. */
bool result_void_build(struct event *event, const struct event *result,
                       const struct judgement *judgement);
