/* How the daemon is doing. The status document is also the source of the health and the metrics. */
#pragma once

#include "daemon/admin/admin.h"

#include <cJSON.h>

/* As in docs/admin-socket.md. NULL when out of memory. */
cJSON *status_gather(struct admin *admin);

/* Whether config->relays[index] is connected and caught up. */
bool relay_is_live(const struct daemon *daemon, size_t index);
