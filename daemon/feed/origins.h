/*
 * Where WebSockets come from. Keys and connections are free, but addresses are not, so these decide
 * who gives way when there is not enough for all. An origin is an IPv4 address or an IPv6 /48. A
 * client of the operator's own network has none, unless a proxy there names it.
 */
#pragma once

#include "daemon/feed/http_head.h"
#include "daemon/feed/state.h"

/* Whether the request came from a public address, or through a proxy. */
bool origins_is_outside(const struct connection *connection, const struct http_head *request);

/* Without memory, the connection has no origin. */
void origins_join(struct connection *connection, const struct http_head *request);
void origins_leave(struct connection *connection);

/* How many WebSockets its origin has, itself included; 0 if it has none. */
size_t origins_company(const struct connection *connection);

/* The newest WebSocket of the origin that has most; or NULL. */
struct connection *origins_most_crowded(const struct feed *feed);
