/* A session's story and its evidence. Both read the whole session, so each is a job. */
#pragma once

#include "daemon/feed/state.h"

#define NO_SUCH_ID "no Conclusion or session with this id is known here"

/* `id` is a session's or a Conclusion's. */
void documents_answer_story(struct connection *connection, const struct id *id);
void documents_answer_evidence(struct connection *connection, const struct id *id);
