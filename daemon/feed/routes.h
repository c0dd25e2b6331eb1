#pragma once

#include "daemon/feed/http_head.h"
#include "daemon/feed/state.h"

/* Answers a GET, now or when a reader has written the document. */
void routes_answer(struct connection *connection, const struct http_head *request);
