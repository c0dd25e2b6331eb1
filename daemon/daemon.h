/* What the parts of the daemon share. Everything here belongs to the loop's thread. */
#pragma once

#include "daemon/jobs.h"
#include "daemon/pipeline.h"

struct daemon {
    /* Made with explicit vhosts and TLS initialised; each part creates its own vhosts. */
    struct lws_context *lws;

    /* A reload replaces both. A job that judges retains the library. */
    struct config *config;
    struct library *library;

    const struct signer *signer;
    const char *database; /* its path */
    struct store *store;  /* for quick reads */
    struct pipeline *pipeline;
    struct jobs *jobs;
    struct moment started;

    struct timing_relay *timing_relay; /* NULL when we follow relays */
    struct followers *followers;
    struct feed *feed;
    struct admin *admin;
};

/*
 * Reads the configuration and the rules again. `done`, which may be NULL, gets NULL once they are
 * in force, or else a message, with the old ones still running.
 */
void daemon_reload(struct daemon *daemon, void (*done)(void *context, const char *error),
                   void *context);
