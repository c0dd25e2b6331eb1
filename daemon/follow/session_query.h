/* Asks the relay for all that it holds of some sessions, and says what the answers prove. */
#pragma once

#include "daemon/follow/query.h"
#include "storage/store.h"

struct session_query;

/* Copies the inquiries. NULL when out of memory. */
struct session_query *session_query_create(struct queries *queries, struct complaints *complaints,
                                           struct live *live, struct store *store, int64_t relay,
                                           const struct inquiry *inquiries, size_t count,
                                           int64_t begun_at);
void session_query_destroy(struct session_query *query);

enum session_query_state {
    SESSIONS_ASKING,
    SESSIONS_PROVED,
    SESSIONS_UNPROVED,  /* perhaps because of one of them */
    SESSIONS_UNPROVABLE /* the relay hides a kind, so fewer at a time would do no better */
};

/* Call it on each tick. */
enum session_query_state session_query_advance(struct session_query *query);

/* Whether the relay owes it an answer. */
bool session_query_is_waiting(const struct session_query *query);

/* Appends the tail of a REQUEST_ANSWERS. */
void session_query_write_answers(const struct session_query *query, struct buffer *tail);
