/* A reload reads on a job's thread, takes effect in the writer, and then on the loop. */
#include "base/log.h"
#include "daemon/club/admission.h"
#include "daemon/club/club.h"
#include "daemon/daemon.h"
#include "daemon/follow/followers.h"
#include "modules/rules.h"

#include <openssl/x509_vfy.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <time.h>

struct reload {
    struct job job;
    struct daemon *daemon;
    struct config *config;
    struct library *library;
    struct buffer error;
    void (*done)(void *context, const char *error);
    void *context;
};

static void on_module_answer(void *daemon, const struct id *session)
{
    pipeline_rejudge(((struct daemon *)daemon)->pipeline, session);
}

static bool has_certificates(const struct config *config, struct buffer *error)
{
    for (const struct relay_config *relay = config->relays;
         relay < config->relays + config->relay_count; relay++) {
        if (!relay->ca_file || !relay->url.tls)
            continue;
        X509_STORE *store = X509_STORE_new();
        bool read = store && X509_STORE_load_locations(store, relay->ca_file, NULL);
        X509_STORE_free(store);
        if (!read) {
            buffer_printf(error, "ca_file of [relay.%s]: cannot read PEM certificates from %s",
                          relay->label, relay->ca_file);
            return false;
        }
    }
    return true;
}

struct library *daemon_read_files(struct daemon *daemon, const struct config *config,
                                  struct buffer *error)
{
    return has_certificates(config, error) ? rules_load(config, on_module_answer, daemon, error)
                                           : NULL;
}

static void report(void (*done)(void *, const char *), void *context, const char *error)
{
    if (error)
        log_line(LOG_ERR, "not reloaded, the old settings stay: %s", error);
    else
        log_line(LOG_INFO, "reloaded");
    sd_notify(0, "READY=1");
    if (done)
        done(context, error);
}

static void finish(struct reload *reload, const char *error)
{
    report(reload->done, reload->context, error);
    config_destroy(reload->config);
    library_release(reload->library);
    buffer_finish(&reload->error);
    free(reload);
}

void daemon_close_club(struct daemon *daemon)
{
    admission_close(daemon->admission);
    club_stop(daemon->club);
    daemon->club = NULL;
}

bool daemon_open_club(struct daemon *daemon, struct alive alive, struct buffer *error)
{
    daemon->club = club_create(daemon->lws, daemon->pipeline, daemon->store,
                               daemon->config->public_url.name, alive, error);
    admission_open(daemon->admission, daemon->pipeline, daemon->club);
    return daemon->club;
}

static void configure_loop(struct item *item)
{
    struct reload *reload = item->owner;
    struct daemon *daemon = reload->daemon;
    if (item->outcome != OUTCOME_STORED || daemon->stopping) {
        finish(reload, "the daemon is stopping");
        return;
    }
    struct config old_config = *daemon->config;
    struct library *old_library = daemon->library;
    *daemon->config = *reload->config;
    daemon->library = reload->library;
    *reload->config = old_config;
    reload->library = old_library;
    log_set_level(daemon->config->log_level);
    if (!daemon->config->club)
        daemon_close_club(daemon);
    else if (!daemon->club && !daemon_open_club(daemon, (struct alive){0}, &reload->error))
        log_line(LOG_ERR, "the club stays closed until the next reload: %s",
                 buffer_string(&reload->error));
    followers_reconfigure(daemon->followers);
    retention_hasten(&daemon->retention);
    finish(reload, NULL);
}

static bool differ(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) != 0 : a != b;
}

static const char *needs_restart(const struct config *old, const struct config *new)
{
    if (differ(old->state_dir, new->state_dir) || differ(old->key_file, new->key_file))
        return "a change of state_dir or key_file needs a restart";
    if (differ(old->listen_host, new->listen_host) || old->listen_port != new->listen_port)
        return "a change of the feed's listen address needs a restart";
    return NULL;
}

static void read_settings(struct job *job, struct store *store)
{
    struct reload *reload = (struct reload *)job;
    (void)store;
    if ((reload->config = config_load(reload->daemon->arguments, &reload->error)))
        reload->library = daemon_read_files(reload->daemon, reload->config, &reload->error);
}

static const char *submit_settings(struct reload *reload)
{
    struct daemon *daemon = reload->daemon;
    if (!reload->library)
        return reload->error.size > 0 ? buffer_string(&reload->error) : "out of memory";
    if (daemon->stopping)
        return "the daemon is stopping";
    config_name_feed(reload->config, daemon->port.number);
    const char *refusal = needs_restart(daemon->config, reload->config);
    struct item *item =
        refusal ? NULL
                : item_of_request(&(struct request){
                      REQUEST_CONFIGURE, .configure = {reload->config, reload->library}});
    if (!item)
        return refusal ? refusal : "out of memory";
    /* Its clock must not speak for a relay that is about to be another's. */
    if (!reload->config->club)
        daemon_close_club(daemon);
    item->owner = reload;
    item->done = configure_loop;
    item->urgent = true;
    pipeline_submit(daemon->pipeline, item);
    return NULL;
}

static void on_settings_read(struct job *job)
{
    const char *error = submit_settings((struct reload *)job);
    if (error)
        finish((struct reload *)job, error);
}

void daemon_reload(void *daemon, void (*done)(void *context, const char *error), void *context)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%lld",
               (long long)now.tv_sec * 1000000 + now.tv_nsec / 1000);
    struct reload *reload = malloc(sizeof *reload);
    if (!reload) {
        report(done, context, "out of memory");
        return;
    }
    *reload = (struct reload){.job = {read_settings, on_settings_read, .queue = READ_SETTINGS},
                              .daemon = daemon,
                              .done = done,
                              .context = context};
    readers_submit(reload->daemon->readers, &reload->job);
}
