#include "daemon/follow/followers.h"

#include "base/log.h"
#include "daemon/follow/transport.h"

#include <stdlib.h>

struct entry {
    struct entry *next;
    struct transport *transport;
    const struct relay_config *config; /* NULL once it is stopped, and waits for its last items */
};

struct followers {
    struct followers_setup setup;
    struct dialer *dialers;
    struct entry *entries;
};

static bool follow(struct followers *followers, const struct relay_config *config,
                   struct entry **old, struct buffer *error)
{
    struct dialer *dialer = dialer_for(&followers->dialers, followers->setup.lws, config, error);
    if (!dialer)
        return false;
    while (*old && !((*old)->config && transport_reconfigure((*old)->transport, config, dialer)))
        old = &(*old)->next;
    struct entry *entry = *old;
    if (entry) {
        *old = entry->next;
    } else if (!(entry = malloc(sizeof *entry)) ||
               !(entry->transport = transport_create(&followers->setup, config, dialer))) {
        buffer_printf(error, "cannot follow %s: memory or the database failed", config->url.name);
        free(entry);
        return false;
    }
    *entry = (struct entry){followers->entries, entry->transport, config};
    followers->entries = entry;
    return true;
}

static void retire(struct followers *followers, struct entry *entries)
{
    for (struct entry *next; entries; entries = next) {
        next = entries->next;
        transport_stop(entries->transport);
        if (follower_status(transport_follower(entries->transport)).items_in_flight > 0) {
            *entries = (struct entry){followers->entries, entries->transport, NULL};
            followers->entries = entries;
        } else {
            transport_destroy(entries->transport);
            free(entries);
        }
    }
}

struct followers *followers_create(struct followers_setup setup, struct buffer *error)
{
    struct followers *followers = calloc(1, sizeof *followers);
    if (!followers)
        return NULL;
    followers->setup = setup;
    for (size_t i = 0; i < setup.config->relay_count; i++) {
        if (!follow(followers, &setup.config->relays[i], &(struct entry *){NULL}, error)) {
            followers_stop(followers);
            followers_destroy(followers);
            return NULL;
        }
    }
    return followers;
}

void followers_reconfigure(struct followers *followers)
{
    const struct config *config = followers->setup.config;
    struct entry *old = followers->entries;
    followers->entries = NULL;
    for (size_t i = 0; i < config->relay_count; i++) {
        struct buffer error = {0};
        if (!follow(followers, &config->relays[i], &old, &error))
            log_line(LOG_ERR, "%s; it is not followed until the next reload",
                     buffer_string(&error));
        buffer_finish(&error);
    }
    retire(followers, old);
}

void followers_wake(struct followers *followers)
{
    for (const struct entry *entry = followers->entries; entry; entry = entry->next)
        follower_wake(transport_follower(entry->transport));
}

struct follower_status followers_status(const struct followers *followers, size_t index)
{
    for (const struct entry *entry = followers->entries; entry; entry = entry->next)
        if (entry->config == &followers->setup.config->relays[index])
            return follower_status(transport_follower(entry->transport));
    return (struct follower_status){FOLLOWER_DOWN, "it could not be set up", "", -1,
                                    .complete_to = -1};
}

void followers_stop(struct followers *followers)
{
    for (const struct entry *entry = followers->entries; entry; entry = entry->next)
        transport_stop(entry->transport);
}

void followers_destroy(struct followers *followers)
{
    for (struct entry *next; followers->entries; followers->entries = next) {
        next = followers->entries->next;
        transport_destroy(followers->entries->transport);
        free(followers->entries);
    }
    dialers_destroy(followers->dialers);
    free(followers);
}
