#pragma once

#include "daemon/daemon.h"

/* Appends the feed's NIP-11 document. */
void information_write(const struct daemon *daemon, struct buffer *out);
