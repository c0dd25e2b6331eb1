/* The steps of a transaction, in the order that an event meets them. Private to the core. */
#pragma once

#include "daemon/ingest/ingest.h"
#include "storage/judgements.h"
#include "storage/outbox.h"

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
void take_outage(struct ingest *ingest, const struct request *request);
void take_watch(struct ingest *ingest, const struct request *request);
void take_scan(struct ingest *ingest, const struct request *request);
void take_answers(struct ingest *ingest, const struct item *item);
void take_tick(struct ingest *ingest, const struct request *request);
void take_distrust(struct ingest *ingest, struct request *request);
void note_no_clock(struct ingest *ingest, int64_t no, struct span span);

/* Notes that the relay is no clock if it pushed this new event later than its window allows. */
void check_push(struct ingest *ingest, const struct item *item);

/* receipts.c: what the strfry plugin has witnessed. The first runs as a transaction begins. */
void read_receipts(struct ingest *ingest, const struct item *items);
void take_probe(struct ingest *ingest, const struct request *request);

/* Whether the stored event has a receipt. If it should have one, the relay was no clock. */
bool check_receipt(struct ingest *ingest, const struct item *item, int64_t event);

/* retention.c */
void run_retention(struct ingest *ingest, struct retention_slice *slice);

/* revision.c: judges a session, and brings what is stored and published into line. */
void revise_session(struct ingest *ingest, int64_t session);

/*
 * Its second half, for ingest->ruling, which was made when that event was the last and `asked`
 * about those ids. True if a judgement, or what the session waits for, has changed.
 */
bool store_ruling(struct ingest *ingest, int64_t session, const struct buffer *asked,
                  int64_t last_event);

/* large.c: see large.h. The first returns whether the session is the one that is away. */
bool wait_if_away(struct ingest *ingest, int64_t session);
void send_away(struct ingest *ingest, int64_t session, const struct id *id);
void take_large_ruling(struct ingest *ingest, const struct request *request);

/* The archive, for reading no more of one session than the writer has time for. */
const struct archive *writers_archive(struct ingest *ingest);

/* publishing.c. These take ingest->published, and leave it in ingest->packed too. */
bool sign_and_pack(struct ingest *ingest);

/* Dates it now, or `earliest` if that is later, and returns its number; 0 on failure. */
int64_t sign_and_serve(struct ingest *ingest, int64_t earliest);

/* The same for a result or notice, if it was `built`: it is also logged, and queued for relays. */
int64_t publish(struct ingest *ingest, bool built, int64_t earliest, struct outbox_entry entry);

/* publishing.c and results.c: both update the record; the caller saves it. */
void revise_notice(struct ingest *ingest, struct judgement_record *record,
                   const struct judgement *judgement);
void revise_result(struct ingest *ingest, int64_t session, struct session_record *record,
                   const struct judgement *judgement, int64_t judgement_no);

/* results.c: publishes ingest->published in place of the record's result, of that date or -1. */
void replace_result(struct ingest *ingest, struct session_record *record, int64_t previous_at,
                    struct outbox_entry entry);

/* announcing.c */
void draft_announcements(struct ingest *ingest, const struct config *config);

/* Work that waits for a time. Each returns the monotonic time at which to call it again, or -1. */
int64_t publish_waiting_results(struct ingest *ingest);
int64_t announce(struct ingest *ingest);
int64_t republish(struct ingest *ingest, struct moment (*clock)(void));
int64_t replay_stale_games(struct ingest *ingest, struct moment (*clock)(void));

/* waiting.c: plans the inquiries that the ruling calls for. */
void plan_inquiries(struct ingest *ingest, int64_t session);

static inline int64_t ingest_seconds(const struct ingest *ingest)
{
    return ingest->now.wall_ms / 1000;
}

/* On the monotonic clock. */
static inline int64_t ingest_next_second(const struct ingest *ingest)
{
    return ingest->now.monotonic_ms + 1000 - ingest->now.wall_ms % 1000;
}

enum {
    /* A date further ahead shows that the clock went back, and nothing waits for that. */
    REVISION_WAIT_MAX = 5
};

/* A revision must be dated after the event that it replaces, and not ahead of the clock. */
static inline bool revision_must_wait(const struct ingest *ingest, int64_t previous_at)
{
    int64_t now = ingest_seconds(ingest);
    return previous_at >= now && previous_at <= now + REVISION_WAIT_MAX;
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
