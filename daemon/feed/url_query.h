/* The parameters after a URL's "?". */
#pragma once

#include "base/buffer.h"

/* Returns what is wrong with the parameter, as a static sentence, or NULL. */
typedef const char *url_parameter_reader(void *context, struct text name, struct text value);

/* Reads each in turn, with its value decoded and lent for the call. Returns the first fault. */
const char *url_query_read(struct text query, url_parameter_reader *read, void *context);
