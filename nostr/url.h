#pragma once

#include "base/text.h"

#include <stdint.h>

enum {
    RELAY_URL_MAX = 512
};

struct relay_url {
    /* The spelling by which relays compare: lowercase host, no default port or trailing slash. */
    char name[RELAY_URL_MAX];
    char host[256];           /* lowercase; an IPv6 address has no brackets */
    char path[RELAY_URL_MAX]; /* as written, with any query; at least "/" */
    uint16_t port;
    bool tls;
};

/* False unless the text is a ws:// or wss:// URL in printable ASCII, with no user or fragment. */
bool relay_url_parse(struct relay_url *url, struct text text);

/* Whether it is fit to tell the world: not loopback, private or local, and with no query. */
bool relay_url_is_public(const struct relay_url *url);

/* The same of a host name or a numeric address. */
bool host_is_public(const char *host);
