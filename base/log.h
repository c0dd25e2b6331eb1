/* One line on standard error, from any thread. Control characters in it are escaped. */
#pragma once

#include <syslog.h>

/* `priority` is LOG_ERR, LOG_WARNING, LOG_INFO or LOG_DEBUG. */
void log_line(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Lines less urgent than this are left out. LOG_INFO at first. */
void log_set_level(int priority);
