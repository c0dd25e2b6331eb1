/* HTTP requests and responses. routes.c says what each path gives. */
#pragma once

#include "daemon/feed/state.h"

#define JSON_TYPE "application/json"

void http_receive(struct connection *connection, struct text bytes);

/* All that was queued has been written. */
void http_written(struct connection *connection);

/* Answers the first request that has come, if it is whole. */
void http_take_request(struct connection *connection);

void http_respond(struct connection *connection, unsigned status, const char *type,
                  struct text body);

/* The same, for a body that may have run out of memory. Finishes the buffer. */
void http_respond_with(struct connection *connection, unsigned status, const char *type,
                       struct buffer *body);

/* A response of unknown length: its head, and then its pieces, while the connection is open. */
void http_begin_stream(struct connection *connection, const char *type);
void http_stream(struct connection *connection, struct text piece, bool last);

/* Responds with {"error":sentence}. */
void http_refuse(struct connection *connection, unsigned status, const char *sentence);

/* What was queued was written, or never will be. */
void http_end_response(struct connection *connection);
