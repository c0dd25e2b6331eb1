/* The kernel ABI as a filter: one request a line on standard input, one answer a line out. */
#pragma once

#include "base/buffer.h"

/*
 * Appends the answer to `out`, without a line break; false stops the loop with an error, which the
 * callback has reported. A line past SANKI_REQUEST_MAX arrives cut to one byte more than that.
 */
typedef bool line_answer(void *context, struct text request, struct buffer *out);

/* Runs to the end of the input and returns the exit status. Answers are sent before each wait. */
int lines_serve(line_answer *answer, void *context);
