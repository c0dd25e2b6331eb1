/* Resolves a host name on a thread of its own, since that can block for many seconds. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

enum {
    ADDRESSES_MAX = 8
};

struct addresses {
    char numeric[ADDRESSES_MAX][INET6_ADDRSTRLEN];
    size_t count;
    const char *error; /* static; why there are none */
};

struct host_lookup;

/* NULL when out of memory or threads. */
struct host_lookup *lookup_start(const char *host);

/* NULL until it has finished. Lasts until lookup_release. */
const struct addresses *lookup_result(const struct host_lookup *lookup);

/* At any time. NULL is fine. */
void lookup_release(struct host_lookup *lookup);
