/* Stored judgements, and what was published for them. */
#pragma once

#include "storage/store.h"
#include "validator/judge.h"

struct judgement_record {
    int64_t no; /* 0 when the Conclusion has no judgement yet */
    int64_t session;
    enum reason reason;
    bool at_fault;
    int64_t notice, notices;
};

/* Appends the judgement JSON to `json` unless that is NULL. */
struct judgement_record store_judgement(struct store *store, const struct id *conclusion,
                                        struct buffer *json);

/* Appends the JSON of the judgement with that number. False when there is none. */
bool store_judgement_json(struct store *store, int64_t no, struct buffer *json);

/* Whether a stored judgement and that JSON differ in their message, or `at_fault`, alone. */
bool store_same_verdict(struct store *store, int64_t no, struct text json);

/* Gives the record a number if it has none. */
void store_save_judgement(struct store *store, struct judgement_record *record,
                          const struct judgement *judgement, struct text json);

/* How many notices were ever issued against that player in that session. */
int64_t store_notices_issued(struct store *store, int64_t session, const struct id *player);

struct session_record {
    int64_t result;            /* the event, or 0 */
    int64_t result_conclusion; /* the judgement that it states; 0 when it is void */
    int64_t relay;             /* that it was judged by; 0 if none was */
};

void store_add_session(struct store *store, int64_t session, const struct event *game_session);
struct session_record store_session(struct store *store, int64_t session);
void store_save_session(struct store *store, int64_t session, const struct session_record *record,
                        const struct ruling *ruling);

/* Appends the value of the member "sankid" in docs/dumps.md; false when nothing is withheld. */
bool store_withheld(struct store *store, const struct id *session, struct buffer *out);
void store_set_result(struct store *store, int64_t session, int64_t result);
