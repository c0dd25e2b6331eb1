/* The built-in relay's answer to EVENT. */
#pragma once

#include "daemon/feed/state.h"

/* Refuses the event, or submits it and sends the OK after its commit. */
void intake_receive(struct connection *connection, struct event *event, size_t json_size);

/* Has the pipeline count what was meant as an event, and was refused unread. */
void intake_count_refusal(struct connection *connection, enum outcome outcome);
