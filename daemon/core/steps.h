/* The steps of a transaction, in the order that an event meets them. Private to the core. */
#pragma once

#include "daemon/core/core.h"
#include "storage/judgements.h"

/* intake.c: stores an event item, and puts the sessions that it touches on the agenda. */
enum outcome intake_event(struct core *core, struct item *item);

/* revision.c: judges a session, and brings what is stored and published into line. */
void revise_session(struct core *core, int64_t session);

/* publishing.c: both update the record; the caller saves it. */
void revise_notice(struct core *core, struct judgement_record *record,
                   const struct judgement *judgement);
void revise_result(struct core *core, int64_t session, struct session_record *record,
                   const struct judgement *judgement, int64_t judgement_no);

/* waiting.c: plans the inquiries that the ruling calls for. */
void plan_inquiries(struct core *core, int64_t session);

static inline int64_t core_seconds(const struct core *core)
{
    return core->now.wall_ms / 1000;
}

static inline size_t core_outlets(const struct core *core, const struct outlet **outlets)
{
    *outlets = (const struct outlet *)core->outlets.bytes;
    return core->outlets.size / sizeof **outlets;
}

/* Fails the transaction unless `fine`, which it returns. */
static inline bool core_had_memory(struct core *core, bool fine)
{
    return fine || store_fail(core->store, "out of memory");
}

static inline void core_tell(struct core *core, struct buffer *list, int64_t no)
{
    buffer_add(list, &no, sizeof no);
    core_had_memory(core, !list->failed);
}
