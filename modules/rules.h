/* The daemon's rule systems: the reference's, and those in the operator's rules directory. */
#pragma once

#include "config/config.h"
#include "modules/host.h"

/*
 * Reads the directory and starts each module once, which may take a second a module.
 * `answered` is called, from any thread, when a module's answer for a session is ready: judge the
 * session again. It is never called after the library's last release, which waits for a call in
 * progress; a session that still awaits a module then must be judged again with the next library.
 * NULL after appending the file and the cause to `error`.
 */
struct library *rules_load(const struct config *config,
                           void (*answered)(void *context, const struct id *session), void *context,
                           struct buffer *error);
