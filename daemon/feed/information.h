#pragma once

#include "daemon/feed/feed.h"

/* Appends the feed's NIP-11 document. */
void information_write(const struct feed_parts *parts, struct buffer *out);
