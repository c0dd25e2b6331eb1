/* The steps of a transaction, in the order that an event meets them. Private to the core. */
#pragma once

#include "daemon/ingest/ingest.h"
#include "storage/judgements.h"

/* events.c: stores an event item, and puts the sessions that it touches on the agenda. */
enum outcome ingest_event(struct ingest *ingest, struct item *item);

/* requests.c */
void ingest_request(struct ingest *ingest, struct item *item);

/*
 * configure.c: each puts what a source says of a relay in the ledger, and returns whether that is
 * news. `change` is from when the old word last held to when the new one is given.
 */
bool declare_relay(struct ingest *ingest, int64_t relay, enum ledger_source source,
                   const struct advertised *said, struct span change);
bool declare_vouched(struct ingest *ingest, const struct relay_record *relay, int64_t now);

/* reports.c: what we learn of a relay. */
void take_nip11(struct ingest *ingest, const struct request *request);
void take_watch(struct ingest *ingest, const struct request *request);
void take_cursor(struct ingest *ingest, const struct request *request);
void take_scan(struct ingest *ingest, const struct request *request);
void take_answers(struct ingest *ingest, const struct item *item);
void take_tick(struct ingest *ingest, const struct request *request);
void take_distrust(struct ingest *ingest, struct request *request);
void note_no_clock(struct ingest *ingest, int64_t no, struct span span);

/* Notes that the relay is no clock if it pushed this new event later than its window allows. */
void check_push(struct ingest *ingest, const struct item *item);

/* retention.c */
void run_retention(struct ingest *ingest, struct retention_slice *slice);

/* revision.c: judges a session, and brings what is stored and published into line. */
void revise_session(struct ingest *ingest, int64_t session);

/* publishing.c: both update the record; the caller saves it. */
void revise_notice(struct ingest *ingest, struct judgement_record *record,
                   const struct judgement *judgement);
void revise_result(struct ingest *ingest, int64_t session, struct session_record *record,
                   const struct judgement *judgement, int64_t judgement_no);

/* waiting.c: plans the inquiries that the ruling calls for. */
void plan_inquiries(struct ingest *ingest, int64_t session);

static inline int64_t ingest_seconds(const struct ingest *ingest)
{
    return ingest->now.wall_ms / 1000;
}

static inline size_t ingest_outlets(const struct ingest *ingest, const struct outlet **outlets)
{
    *outlets = (const struct outlet *)ingest->outlets.bytes;
    return ingest->outlets.size / sizeof **outlets;
}

/* Fails the transaction unless `fine`, which it returns. */
static inline bool ingest_had_memory(struct ingest *ingest, bool fine)
{
    return fine || store_fail(ingest->store, "out of memory");
}

static inline void ingest_tell(struct ingest *ingest, struct buffer *list, int64_t no)
{
    buffer_add(list, &no, sizeof no);
    ingest_had_memory(ingest, !list->failed);
}
