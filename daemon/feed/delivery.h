/* Sends subscriptions their events. The two that send do a slice of the work. */
#pragma once

#include "daemon/feed/subscriptions.h"

void delivery_send_announced(struct connection *connection);

/* Stored events, and live ones that had to wait: whether there are any, and room for them. */
bool delivery_has_stored_work(const struct connection *connection);
void delivery_send_stored(struct connection *connection);

/* Forgets what was announced to a connection that has closed. */
void delivery_forget(struct connection *connection);
