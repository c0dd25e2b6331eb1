/*
 * Any line gets exactly one line of JSON back. The verbs, the core and the database are real; the
 * sockets, threads and other parts of the daemon are stood in for.
 */
#include "daemon/admin/verbs.h"
#include "validator/library.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static struct ingest ingest;
static struct library *library;
static struct admin_parts parts;
static struct item *submitted, **last = &submitted;

void readers_submit(struct readers *readers, struct job *job)
{
    (void)readers;
    job->run(job, ingest.store);
    job->done(job);
}

void pipeline_submit(struct pipeline *pipeline, struct item *item)
{
    (void)pipeline;
    *last = item;
    last = &item->next;
}

void pipeline_flush(struct pipeline *pipeline)
{
    (void)pipeline;
}

static struct status *take_status(void *context)
{
    (void)context;
    struct status *status = calloc(1, sizeof *status);
    if (status)
        *status = (struct status){.config = parts.config, .pubkey = signer_pubkey(ingest.signer)};
    return status;
}

static bool is_caught_up(void *daemon)
{
    return !daemon;
}

static void reload(void *daemon, void (*done)(void *, const char *), void *context)
{
    (void)daemon;
    done(context, NULL);
}

static void apply_submitted(void)
{
    int64_t next_ms;
    ingest_screen(&ingest, submitted);
    for (struct item *item = submitted; item; item = item->next)
        ingest_verify(ingest.verifier, item);
    if (!ingest_apply(&ingest, submitted, clock_now, &next_ms))
        abort();
    news_finish(&ingest.news);
    for (struct item *item; (item = submitted); free(item)) {
        submitted = item->next;
        item->done(item);
    }
    last = &submitted;
}

static void start(void)
{
    struct buffer error = {0};
    library = library_create();
    parts = (struct admin_parts){
        .config = config_load(&(struct config_arguments){.state_dir = "state"}, &error),
        .library = &library,
        .store = store_open(":memory:", STORE_WRITE, &error),
        .status = {take_status, NULL},
        .caught_up = is_caught_up,
        .reload = reload,
    };
    if (!ingest_init(&ingest, parts.store, signer_create((const uint8_t[32]){1})))
        abort();
    store_begin(ingest.store);
    ingest_configure(&ingest, parts.config, library);
    store_commit(ingest.store);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!parts.store)
        start();
    /* While it is being served, a client's answers stay in its buffer. */
    struct client client = {.trusted = true, .serving = true};
    admin_take_line(&parts, &client, (struct text){(const char *)bytes, size});
    if (submitted)
        apply_submitted();

    struct text answer = buffer_text(&client.out);
    struct json json = json_of(answer);
    if (client.calls || client.load || !json_skip(&json, JSON_SKIP_DEPTH_MAX) || !json_end(&json) ||
        memchr(answer.bytes, '\n', answer.size) != answer.bytes + answer.size - 1)
        abort();
    buffer_finish(&client.out);
    return 0;
}
