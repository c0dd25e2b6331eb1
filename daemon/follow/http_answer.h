/* Reads the HTTP answer that follows a 1xx one, which libwebsockets hands over as a body. */
#pragma once

#include "base/buffer.h"

/* When an answer with those headers was made, in seconds; 0 if they don't say. Each may be "". */
int64_t http_answer_time(const char *date, const char *age);

struct http_answer {
    int status;
    int64_t time;
};

/* Appends as much of the body as there is. False while the head is not whole, or is no HTTP. */
bool http_answer_read(struct http_answer *answer, struct text text, struct buffer *body);
