/* The admin and plugin sockets. */
#pragma once

#include "daemon/readers/readers.h"
#include "daemon/status/status.h"

struct lws_context;

/* All borrowed, and for the loop's thread. */
struct admin_parts {
    struct lws_context *lws;
    const struct config *config;
    struct library *const *library; /* a reload replaces it */
    struct store *store;            /* for quick reads */
    struct pipeline *pipeline;
    struct readers *readers;
    struct status_source status;

    /* Whether we hold all that our relays do, as far as can be told. */
    bool (*caught_up)(void *daemon);
    /* `done` gets NULL once the new settings are in force, or else a message. */
    void (*reload)(void *daemon, void (*done)(void *context, const char *error), void *context);
    void *daemon;

    int64_t plugin_asked_at; /* kept by the admin, in its own copy */
};

struct admin *admin_create(const struct admin_parts *parts, struct buffer *error);

/* Tells `sankictl watch` of judgements that were just committed. */
void admin_announce(struct admin *admin, const int64_t *judgements, size_t count);

/* Whether an import or export is under way, so that nothing may be removed. */
bool admin_is_transferring(const struct admin *admin);

/* When a question last came on the plugin's socket; 0 if none has. */
int64_t admin_plugin_asked_at(const struct admin *admin);

/* Submits no more items or jobs. */
void admin_stop(struct admin *admin);

/* After the pipeline, the jobs and the lws context are gone. */
void admin_destroy(struct admin *admin);
