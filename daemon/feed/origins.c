#include "daemon/feed/origins.h"

#include "base/sha256.h"
#include "nostr/url.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    IPV6_PREFIX_SIZE = 6
};

struct origin {
    struct share share; /* by how many it has, most first */
    struct id key;
    lws_dll2_owner_t connections;
};

static bool peer_is_public(const struct connection *connection, char peer[NI_MAXHOST])
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    peer[0] = '\0';
    return getpeername(connection->socket, (struct sockaddr *)&address, &size) != 0 ||
           getnameinfo((struct sockaddr *)&address, size, peer, NI_MAXHOST, NULL, 0,
                       NI_NUMERICHOST) != 0 ||
           host_is_public(peer);
}

bool origins_is_outside(const struct connection *connection, const struct http_head *request)
{
    char peer[NI_MAXHOST];
    return request->forwarded || peer_is_public(connection, peer);
}

static bool key_of(const struct connection *connection, const struct http_head *request,
                   struct id *key)
{
    char host[NI_MAXHOST];
    if (!peer_is_public(connection, host))
        snprintf(host, sizeof host, "%.*s", (int)request->client.size, request->client.bytes);
    struct in6_addr address = {.s6_addr[10] = 0xff, .s6_addr[11] = 0xff}; /* IPv4, mapped */
    if (inet_pton(AF_INET, host, &address.s6_addr32[3]) != 1 &&
        inet_pton(AF_INET6, host, &address) != 1)
        return false;
    *key = sha256(&address, IN6_IS_ADDR_V4MAPPED(&address) ? sizeof address : IPV6_PREFIX_SIZE);
    /* It may be one more proxy, with everyone behind it. */
    return host_is_public(host);
}

static struct origin *origin_of(const struct connection *connection)
{
    lws_dll2_owner_t *owner = connection->of_origin.owner;
    return owner ? lws_container_of(owner, struct origin, connections) : NULL;
}

static void rank(struct feed *feed, struct origin *origin)
{
    fair_queue_remove(&feed->crowds, &origin->share);
    if (origin->connections.count > 0) {
        fair_queue_add(&feed->crowds, &origin->share, 0, -(int64_t)origin->connections.count);
    } else {
        id_map_remove(&feed->origins, &origin->key);
        free(origin);
    }
}

void origins_join(struct connection *connection, const struct http_head *request)
{
    struct feed *feed = connection->feed;
    struct id key;
    if (!key_of(connection, request, &key))
        return;
    struct origin *origin = (struct origin *)(uintptr_t)id_map_get(&feed->origins, &key);
    if (!origin) {
        origin = calloc(1, sizeof *origin);
        if (!origin || !id_map_put(&feed->origins, &key, (uintptr_t)origin)) {
            free(origin);
            return;
        }
        origin->key = key;
    }
    lws_dll2_add_tail(&connection->of_origin, &origin->connections);
    connection->sender.company = &origin->connections.count;
    rank(feed, origin);
}

void origins_leave(struct connection *connection)
{
    struct origin *origin = origin_of(connection);
    if (!origin)
        return;
    lws_dll2_remove(&connection->of_origin);
    connection->sender.company = NULL;
    rank(connection->feed, origin);
}

size_t origins_company(const struct connection *connection)
{
    return connection->sender.company ? *connection->sender.company : 0;
}

struct connection *origins_most_crowded(const struct feed *feed)
{
    const struct origin *origin = (const struct origin *)fair_queue_first(&feed->crowds);
    return origin ? lws_container_of(origin->connections.tail, struct connection, of_origin) : NULL;
}
