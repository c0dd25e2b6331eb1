/* Every part, for the files of this folder alone. It belongs to the loop's thread. */
#pragma once

#include "daemon/ingest/pipeline.h"
#include "daemon/large_job.h"
#include "daemon/port.h"
#include "daemon/readers/readers.h"
#include "daemon/retention_timer.h"
#include "daemon/status/status.h"

struct daemon {
    /* Made with explicit vhosts and TLS initialised; each part creates its own vhosts. */
    struct lws_context *lws;

    struct config *config;   /* a reload replaces what it holds, and not its address */
    struct library *library; /* a reload replaces it; a job that judges retains it */

    const struct signer *signer;
    const char *database; /* its path */
    struct store *store;  /* for quick reads */
    struct pipeline *pipeline;
    struct readers *readers;
    struct status_source status;
    struct port port;
    struct moment started;
    const struct config_arguments *arguments;
    bool stopping;

    struct club *club; /* NULL unless we are a timing relay */
    struct admission *admission;
    struct followers *followers;
    struct feed *feed;
    struct admin *admin;
    struct retention_timer retention;
    struct large_job large_job;
};

/*
 * Runs until SIGTERM or SIGINT, and returns the exit status: EX_CONFIG when only the operator can
 * mend the fault. After one it appends to `error`, unless memory ran out.
 */
int daemon_run(const struct config_arguments *arguments, struct buffer *error);

/* On any thread: reads what the configuration names, and returns the rules. NULL on a fault. */
struct library *daemon_read_files(struct daemon *daemon, const struct config *config,
                                  struct buffer *error);

/* Once the writer knows the configuration. False after appending to `error`, or out of memory. */
bool daemon_open_club(struct daemon *daemon, struct alive alive, struct buffer *error);
void daemon_close_club(struct daemon *daemon);

/* For daemon->status. */
struct status *daemon_status(void *context);

/*
 * Reads the configuration and the rules again. `done`, which may be NULL, gets NULL once they are
 * in force, or else a message, with the old ones still running.
 */
void daemon_reload(void *daemon, void (*done)(void *context, const char *error), void *context);
