/* Starts the parts, runs the loop, and stops them. */
#include "daemon/daemon.h"

#include "base/log.h"
#include "daemon/admin/admin.h"
#include "daemon/feed/feed.h"
#include "daemon/follow/followers.h"
#include "daemon/key.h"
#include "daemon/state_dir.h"
#include "nostr/nip19.h"
#include "storage/receipt_file.h"
#include "validator/library.h"

#include <libwebsockets.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum {
    /* libwebsockets sizes its tables by the limit, so an enormous one is lowered too. */
    DESCRIPTORS_MIN = 16384,
    DESCRIPTORS_SPARE = 256,
    /* One transaction that takes longer than this means that the writer is stuck. */
    WRITER_STUCK_MS = 300000
};

struct service {
    struct daemon daemon;
    int lock, alive, receipts;
    bool misconfigured;
    struct signer *signer;
    struct buffer database;
    char state_dir[PATH_MAX]; /* for the writer, which outlasts the settings */
    struct store *writer;
    struct ingest ingest;
    lws_sorted_usec_list_t watchdog;
    uint64_t watchdog_us;
};

static _Atomic(struct lws_context *) signalled_loop;
static atomic_bool stop_asked, reload_asked;

static void on_signal(int signal)
{
    struct lws_context *loop = signalled_loop;
    int saved = errno;
    *(signal == SIGHUP ? &reload_asked : &stop_asked) = true;
    if (loop)
        lws_cancel_service(loop); /* one write to a pipe */
    errno = saved;
}

static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void wake_loop(void *daemon)
{
    lws_cancel_service(((struct daemon *)daemon)->lws);
}

static void log_library_line(int level, const char *line)
{
    (void)level;
    log_line(LOG_DEBUG, "libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

static bool create_loop(struct daemon *daemon, struct buffer *error)
{
    struct rlimit limit;
    rlim_t wanted = (rlim_t)daemon->config->max_connections + DESCRIPTORS_SPARE;
    getrlimit(RLIMIT_NOFILE, &limit);
    wanted = wanted > DESCRIPTORS_MIN ? wanted : DESCRIPTORS_MIN;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);

    lws_set_log_level(LLL_ERR, log_library_line);
    daemon->lws = lws_create_context(&(struct lws_context_creation_info){
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT,
        .port = CONTEXT_PORT_NO_LISTEN,
        .pt_serv_buf_size = 64 << 10,
        .max_http_header_data = 16 << 10,
        .gid = -1,
        .uid = -1,
        .user = daemon,
    });
    if (!daemon->lws)
        buffer_add_string(error, "cannot start libwebsockets");
    signalled_loop = daemon->lws;
    return daemon->lws;
}

static bool open_key(struct service *service, struct buffer *error)
{
    struct identity identity;
    store_begin(service->writer);
    service->signer = key_open(service->daemon.config, service->writer, &identity, error);
    if (service->signer)
        store_save_identity(service->writer, &identity);
    if (store_commit(service->writer)) {
        service->misconfigured = !service->signer;
        return service->signer;
    }
    buffer_clear(error);
    buffer_printf(error, "cannot write %s: %s", service->daemon.database,
                  store_error(service->writer));
    return false;
}

/* The state directory comes before the rules, which are usually in it. */
static bool read_settings(struct service *service, struct buffer *error)
{
    struct daemon *daemon = &service->daemon;
    if (!(daemon->config = config_load(daemon->arguments, error)))
        return false;
    buffer_printf(&service->database, "%s/sankid.db", daemon->config->state_dir);
    daemon->database = buffer_string(&service->database);
    return !service->database.failed &&
           state_dir_prepare(daemon->config->state_dir, daemon->database, error) &&
           (daemon->library = daemon_read_files(daemon, daemon->config, error));
}

static bool open_state(struct service *service, struct buffer *error)
{
    struct daemon *daemon = &service->daemon;
    const char *directory = daemon->config->state_dir;
    return (service->lock = state_dir_lock(directory, error)) >= 0 &&
           (service->alive = alive_open(directory, error)) >= 0 &&
           (service->receipts = receipt_file_create(directory, error)) >= 0 &&
           (service->writer = store_open(daemon->database, STORE_WRITE, error)) &&
           (daemon->store = store_open(daemon->database, STORE_READ, error)) &&
           open_key(service, error) &&
           ingest_init(&service->ingest, service->writer, daemon->signer = service->signer);
}

static bool configure_ingest(struct service *service, struct buffer *error)
{
    struct daemon *daemon = &service->daemon;
    config_name_feed(daemon->config, daemon->port.number);
    service->ingest.now = clock_now();
    service->ingest.alive_file = service->alive;
    service->ingest.receipt_file = service->receipts;
    snprintf(service->state_dir, sizeof service->state_dir, "%s", daemon->config->state_dir);
    service->ingest.state_dir = service->state_dir;
    service->ingest.alive = alive_read(service->alive);
    store_begin(service->writer);
    ingest_configure(&service->ingest, daemon->config, daemon->library);
    if (store_commit(service->writer))
        return true;
    buffer_printf(error, "cannot write %s: %s", daemon->database, store_error(service->writer));
    return false;
}

static void pet_watchdog(lws_sorted_usec_list_t *timer)
{
    struct service *service = lws_container_of(timer, struct service, watchdog);
    if (pipeline_status(service->daemon.pipeline).busy_ms < WRITER_STUCK_MS)
        sd_notify(0, "WATCHDOG=1");
    lws_sul_schedule(service->daemon.lws, 0, timer, pet_watchdog,
                     (lws_usec_t)service->watchdog_us / 3);
}

/* With the plugin's relay. Until a probe has shown which that is, any live one may be it. */
static bool is_caught_up(void *context)
{
    struct daemon *daemon = context;
    bool followed = false, any_live = false;
    if (pipeline_status(daemon->pipeline).failure[0])
        return false;
    for (size_t i = 0; i < daemon->config->relay_count; i++) {
        if (daemon->config->relays[i].publish_only)
            continue;
        struct follower_status follower = followers_status(daemon->followers, i);
        if (follower.has_plugin && follower.state != FOLLOWER_LIVE)
            return false;
        followed = true;
        any_live |= follower.state == FOLLOWER_LIVE;
    }
    return any_live || !followed;
}

static bool start_feed(struct daemon *daemon, struct buffer *error)
{
    struct feed_parts parts = {.lws = daemon->lws,
                               .socket = daemon->port.socket,
                               .config = daemon->config,
                               .library = &daemon->library,
                               .pubkey = signer_pubkey(daemon->signer),
                               .store = daemon->store,
                               .readers = daemon->readers,
                               .admission = daemon->admission,
                               .status = daemon->status};
    return (daemon->feed = feed_create(&parts, error));
}

static bool start_admin(struct daemon *daemon, struct buffer *error)
{
    struct admin_parts parts = {.lws = daemon->lws,
                                .config = daemon->config,
                                .library = &daemon->library,
                                .store = daemon->store,
                                .pipeline = daemon->pipeline,
                                .readers = daemon->readers,
                                .status = daemon->status,
                                .caught_up = is_caught_up,
                                .reload = daemon_reload,
                                .daemon = daemon};
    return (daemon->admin = admin_create(&parts, error));
}

static bool start(struct service *service, struct buffer *error)
{
    struct daemon *daemon = &service->daemon;
    service->misconfigured = !read_settings(service, error);
    if (service->misconfigured)
        return false;
    log_set_level(daemon->config->log_level);
    daemon->status = (struct status_source){daemon_status, daemon};
    bool is_relay = daemon->config->club;
    if (!open_state(service, error) || !create_loop(daemon, error) ||
        !(daemon->readers = readers_create(daemon->database, wake_loop, daemon, error)) ||
        !(daemon->admission = admission_create(daemon->store, daemon->config)) ||
        !port_open(&daemon->port, daemon->config, error) || !start_feed(daemon, error) ||
        !configure_ingest(service, error) ||
        !(daemon->pipeline = pipeline_create(&service->ingest, wake_loop, daemon)) ||
        (is_relay && !daemon_open_club(daemon, alive_read(service->alive), error)) ||
        !start_admin(daemon, error) ||
        !(daemon->followers =
              followers_create((struct followers_setup){daemon->lws, daemon->config, daemon->store,
                                                        daemon->pipeline, daemon->signer},
                               error)))
        return false;
    retention_start(&daemon->retention, daemon);
    daemon->large_job =
        (struct large_job){.large = &service->ingest.large, .pipeline = daemon->pipeline};

    log_line(LOG_INFO, "ready: %s %s on port %u, signing as %s", is_relay ? "timing relay" : "feed",
             daemon->config->public_url.name, daemon->port.number,
             nip19_npub(signer_pubkey(daemon->signer)).text);
    port_announce(&daemon->port);
    if (sd_watchdog_enabled(0, &service->watchdog_us) > 0)
        pet_watchdog(&service->watchdog);
    return true;
}

static void spread_news(struct daemon *daemon)
{
    struct news news;
    pipeline_collect(daemon->pipeline, &news);
    if (news.served.size > 0)
        feed_announce(daemon->feed, (const int64_t *)news.served.bytes,
                      news.served.size / sizeof(int64_t));
    feed_tell_spectators(daemon->feed, &news);
    if (news.judged.size > 0)
        admin_announce(daemon->admin, (const int64_t *)news.judged.bytes,
                       news.judged.size / sizeof(int64_t));
    if (news.work)
        followers_wake(daemon->followers);
    large_job_start(&daemon->large_job, daemon->readers, &news);
    news_finish(&news);
}

static bool serve(struct daemon *daemon, struct buffer *error)
{
    while (!stop_asked) {
        pipeline_flush(daemon->pipeline);
        lws_service(daemon->lws, 0);
        spread_news(daemon);
        readers_collect(daemon->readers);
        feed_take_turn(daemon->feed);
        if (atomic_exchange(&reload_asked, false))
            daemon_reload(daemon, NULL, NULL);
        if (pipeline_status(daemon->pipeline).damaged || readers_saw_damage(daemon->readers) ||
            store_damaged(daemon->store)) {
            buffer_printf(error, "%s is damaged: restore it from a backup", daemon->database);
            return false;
        }
    }
    return true;
}

static void stop_sources(struct service *service)
{
    struct daemon *daemon = &service->daemon;
    daemon->stopping = true;
    lws_sul_cancel(&service->watchdog);
    retention_stop(&daemon->retention);
    if (daemon->followers)
        followers_stop(daemon->followers);
    if (daemon->admin)
        admin_stop(daemon->admin);
    if (daemon->admission)
        daemon_close_club(daemon);
    if (daemon->feed)
        feed_stop(daemon->feed);
}

static void stop(struct service *service)
{
    struct daemon *daemon = &service->daemon;
    stop_sources(service);
    if (daemon->readers)
        readers_destroy(daemon->readers);
    if (daemon->pipeline)
        pipeline_stop(daemon->pipeline);
    /* A module may call the pipeline until its library is released. */
    ingest_finish(&service->ingest);
    library_release(daemon->library);
    daemon->library = NULL;
    if (daemon->pipeline)
        pipeline_destroy(daemon->pipeline);
    daemon->pipeline = NULL;
    feed_destroy(daemon->feed);
    signalled_loop = NULL;
    if (daemon->lws)
        lws_context_destroy(daemon->lws);

    if (daemon->followers)
        followers_destroy(daemon->followers);
    if (daemon->admin)
        admin_destroy(daemon->admin);
    admission_destroy(daemon->admission);
    store_close(daemon->store);
    store_close(service->writer);
    signer_destroy(service->signer);
    buffer_finish(&service->database);
    config_destroy(daemon->config);
    port_close(&daemon->port);
    if (service->alive >= 0)
        close(service->alive);
    if (service->receipts >= 0)
        close(service->receipts);
    if (service->lock >= 0)
        close(service->lock);
}

int daemon_run(const struct config_arguments *arguments, struct buffer *error)
{
    struct service service = {
        .daemon = {.arguments = arguments, .port.socket = -1, .started = clock_now()},
        .lock = -1,
        .alive = -1,
        .receipts = -1};
    umask(0077);
    /* Bursts reuse their memory; the writer gives it back once all is quiet. */
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 512 << 10);
    catch_signals();
    bool fine = start(&service, error) && serve(&service.daemon, error);
    sd_notify(0, "STOPPING=1");
    stop(&service);
    return fine                                       ? EXIT_SUCCESS
           : service.misconfigured && error->size > 0 ? EX_CONFIG
                                                      : EXIT_FAILURE;
}
