#include "daemon/follow/lookup.h"

#include <netdb.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct host_lookup {
    atomic_int holders;
    atomic_bool finished;
    struct addresses addresses;
    char host[];
};

static bool resolve(struct host_lookup *lookup, int flags)
{
    struct addresses *addresses = &lookup->addresses;
    struct addrinfo *found = NULL;
    int fault =
        getaddrinfo(lookup->host, NULL,
                    &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = flags}, &found);
    addresses->error = gai_strerror(fault ? fault : EAI_NONAME);
    for (const struct addrinfo *one = found; one && addresses->count < ADDRESSES_MAX;
         one = one->ai_next)
        addresses->count +=
            getnameinfo(one->ai_addr, one->ai_addrlen, addresses->numeric[addresses->count],
                        INET6_ADDRSTRLEN, NULL, 0, NI_NUMERICHOST) == 0;
    if (!fault)
        freeaddrinfo(found);
    return addresses->count > 0;
}

static void *run(void *argument)
{
    struct host_lookup *lookup = argument;
    resolve(lookup, 0);
    lookup->finished = true;
    lookup_release(lookup);
    return NULL;
}

struct host_lookup *lookup_start(const char *host)
{
    size_t size = strlen(host) + 1;
    struct host_lookup *lookup = calloc(1, sizeof *lookup + size);
    if (!lookup)
        return NULL;
    memcpy(lookup->host, host, size);
    lookup->finished = resolve(lookup, AI_NUMERICHOST);
    lookup->holders = lookup->finished ? 1 : 2;
    if (lookup->finished)
        return lookup;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, lookup) != 0) {
        free(lookup);
        return NULL;
    }
    pthread_detach(thread);
    return lookup;
}

const struct addresses *lookup_result(const struct host_lookup *lookup)
{
    return lookup->finished ? &lookup->addresses : NULL;
}

void lookup_release(struct host_lookup *lookup)
{
    if (lookup && --lookup->holders == 0)
        free(lookup);
}
