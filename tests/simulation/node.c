#include "tests/simulation/node.h"

#include "tests/simulation/connection.h"
#include "tests/simulation/faults.h"
#include "tests/simulation/oracle.h"
#include "tests/simulation/plugin.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/wrap.h"
#include "validator/library.h"

#include <sqlite3.h>

enum {
    RETRY_MS = 200,
    RETENTION_INTERVAL_MS = 15000,
    UPTIME_MS = 1000000
};

struct node nodes[NODES_MAX];

static struct node *acting;
static bool commit_fails;
static struct library *library;
static struct id timestamper;

struct moment node_enter(struct node *node)
{
    acting = node;
    return clock_now();
}

WRAP(struct moment, clock_now, void)
{
    const struct fault *step = fault_now(CLOCK_STEPPED, acting->number);
    return (struct moment){now_ms() + acting->fast_ms + (step ? step->amount : 0),
                           now_ms() - OPENING_MS + UPTIME_MS};
}

/* The database lives in memory, and is carried over a restart as an image. */
WRAP(int, sqlite3_open_v2, const char *path, sqlite3 **database, int flags, const char *vfs)
{
    struct image disk = acting->disk;
    REQUIRE(__real_sqlite3_open_v2(path, database, flags, vfs) == SQLITE_OK);
    acting->database = *database;
    acting->disk = (struct image){0};
    return !disk.bytes ? SQLITE_OK
                       : sqlite3_deserialize(*database, "main", disk.bytes, disk.size, disk.size,
                                             SQLITE_DESERIALIZE_FREEONCLOSE |
                                                 SQLITE_DESERIALIZE_RESIZEABLE);
}

WRAP(bool, store_commit, struct store *store)
{
    if (commit_fails)
        store_fail(store, "disk I/O error");
    return __real_store_commit(store);
}

static struct image image_of(const struct node *node)
{
    struct image image = node->disk;
    if (node->running)
        image.bytes = sqlite3_serialize(node->database, "main", &image.size, 0);
    else if (image.bytes)
        image.bytes = memcpy(sqlite3_malloc64(image.size), image.bytes, image.size);
    return image;
}

void node_submit(struct node *node, struct item *item)
{
    REQUIRE(item);
    item->next = NULL;
    *(node->first ? &node->last->next : &node->first) = item;
    node->last = item;
    timer_set(&node->writer, now_ms() + between(1, 30));
}

static void complete(struct item *item)
{
    if (item->done)
        item->done(item);
    free(item);
}

static void note_known(const struct node *node, const struct item *item)
{
    struct post *post = item->request ? NULL : post_with_id(&item->id);
    if (post && item->row.arrival.relay != node->other_relay &&
        item->outcome <= OUTCOME_DUPLICATE && !post->known[node->number].first_ms) {
        post->known[node->number].first_ms = now_ms();
        post->known[node->number].pushed = item->row.arrival.way == WAY_PUSHED;
    }
}

static void hand_back(void *subject)
{
    struct node *node = subject;
    node_submit(node, node->large_ruling);
    node->large_ruling = NULL;
}

static void spread_news(struct node *node)
{
    static struct event event;
    struct news *news = &node->ingest.news;
    const int64_t *served = (const int64_t *)news->served.bytes;
    for (size_t i = 0; i < news->served.size / sizeof *served; i++) {
        store_begin_reading(node->store);
        if (store_load_event(node->store, served[i], &event) &&
            id_equal(&event.pubkey, signer_pubkey(node->signer)))
            oracle_read(node->number, &event);
        REQUIRE(store_commit(node->store));
    }
    if (news->work)
        connections_wake(node);
    if (news->large_ruling) {
        large_session_judge(&node->ingest.large, node->store);
        node->large_ruling = news->large_ruling;
        news->large_ruling = NULL;
        timer_set(&node->reader, now_ms() + between(1, 400));
    }
    news_finish(news);
}

static void write_batch(struct node *node, bool fails)
{
    struct item *items = node->first;
    int64_t agenda_ms;
    node->first = NULL;
    struct moment now = node_enter(node);
    ingest_screen(&node->ingest, items);
    for (struct item *item = items; item; item = item->next) {
        ingest_verify(node->ingest.verifier, item);
        sabotage_item(item);
    }
    commit_fails = fails;
    bool written = ingest_apply(&node->ingest, items, clock_now, &agenda_ms);
    commit_fails = false;
    if (written == fails)
        fprintf(stderr, "seed %llu: %s\n", (unsigned long long)world.seed,
                store_error(node->store));
    REQUIRE(written != fails);

    for (struct item *item; (item = items);) {
        items = item->next;
        if (written)
            note_known(node, item);
        else if (item->impatient)
            item->outcome = OUTCOME_FAILED;
        if (written || item->impatient)
            complete(item);
        else
            node_submit(node, item);
    }
    spread_news(node);
    if (!written) {
        node->writes_held_until = later_of(node->writes_held_until, now_ms() + RETRY_MS);
        timer_set(&node->writer, now_ms() + RETRY_MS);
    } else if (agenda_ms >= 0) {
        timer_set(&node->writer, now_ms() + later_of(1, agenda_ms - now.monotonic_ms));
    }
}

static void write_due(void *subject)
{
    struct node *node = subject;
    write_batch(node, fault_now(FAILING_DISK, node->number));
}

void node_flush(struct node *node)
{
    while (node->first)
        write_batch(node, false);
}

static void slice_done(struct item *item)
{
    struct node *node = item->owner;
    if (item->outcome == OUTCOME_STORED)
        node->slice.before = node->slice.after;
    timer_set(&node->retainer, now_ms() + RETENTION_INTERVAL_MS);
}

static void retain(void *subject)
{
    struct node *node = subject;
    node->slice.database = "/";
    node->slice.evidence_age = node->slice.before.strays.age = RETENTION_AGE;
    node->slice.before.strays.bytes = node->slice.outbox_age = INT32_MAX;
    node->slice.may_remove = connections_are_live(node);
    struct item *item =
        item_of_request(&(struct request){REQUEST_RETENTION, .retention = &node->slice});
    node_submit(node, item);
    item->owner = node;
    item->done = slice_done;
    item->impatient = true;
}

static struct relay_config relay_settings(const char *url)
{
    struct relay_config relay = {
        .label = (char *)url, .trusted_since = -1, .publish_notices = true};
    REQUIRE(relay_url_parse(&relay.url, text_of(url)));
    relay.public_url = relay.url;
    return relay;
}

static void write_settings(struct node *node)
{
    struct config *config = &node->config;
    struct relay_config timing = relay_settings(TIMING_URL);
    *config = (struct config){
        .relays = node->relays, .settle = SETTLE, .grace = GRACE, .outbox_size = 1000};
    if (fault_now(MISNAMED, node->number))
        timing.public_url = relay_settings("wss://timing.example.com").url;
    config->public_url =
        node->is_relay ? timing.public_url : relay_settings("ws://127.0.0.1:1").url;
    config->feed_name = "sankid";
    config->club = node->is_relay;
    config->club_timestampers = &timestamper;
    config->club_timestamper_count = node->is_relay && world.attested;
    if (node->is_relay)
        return;
    timing.label = fault_now(RELOADED, node->number) ? "renamed" : timing.label;
    timing.trusted_since = node->trusted_since;
    timing.keeps_evidence = world.deployment == KEEPING;
    timing.past_tolerance = world.vouched ? WINDOW_BACK : 0;
    timing.timestampers = &timestamper;
    timing.timestamper_count = world.attested;
    bool follows = !fault_now(UNFOLLOWED, node->number);
    if (follows)
        node->relays[config->relay_count++] = timing;
    if (world.elsewhere || !follows)
        node->relays[config->relay_count++] = relay_settings(OTHER_URL);
}

static void configure(struct node *node)
{
    write_settings(node);
    sabotage_settings(&node->config);
    node->ingest.now = node_enter(node);
    store_begin(node->store);
    ingest_configure(&node->ingest, &node->config, library);
    struct relay_record other = {0};
    store_relay_named(node->store, relay_settings(OTHER_URL).url.name, &other);
    node->other_relay = other.no;
    REQUIRE(store_commit(node->store));
    const struct relay_config *followed[2] = {NULL, NULL};
    for (size_t i = 0; i < node->config.relay_count; i++)
        followed[strcmp(node->relays[i].label, OTHER_URL) == 0] = &node->relays[i];
    connection_follow(node, false, followed[0]);
    connection_follow(node, true, followed[1]);
    timer_set(&node->writer, now_ms());
}

static void start(void *subject)
{
    struct node *node = subject;
    struct buffer error = {0};
    const struct fault *waiting = fault_now(NOT_YET_STARTED, node->number);
    const struct fault *failing = fault_now(FAILING_DISK, node->number);
    if (waiting || failing) {
        node_stop(node, false, waiting ? waiting->until_ms : failing->until_ms);
        return;
    }
    node_enter(node);
    node->store = store_open(":memory:", STORE_WRITE, &error);
    REQUIRE(node->store && ingest_init(&node->ingest, node->store, node->signer));
    sabotage_archive(&node->ingest.archive.archive);
    /* So that ordinary games take the way of large ones. */
    if (world.seed % 8 == 7)
        node->ingest.allowance = 20;
    node->ingest.alive = node->alive;
    node->ingest.receipt_file = plugin_receipt_file();
    if (without(ROLLBACK_COUNTER))
        node->ingest.alive.last_event = 0;
    node->running = true;
    configure(node);
    if (node->is_relay)
        club_start();
    node->slice = (struct retention_slice){0};
    if (world.pruning)
        retain(node);
}

static void crash(struct node *node)
{
    if (node->is_relay)
        club_stop();
    connections_break(node, true);
    for (struct item *item; (item = node->first); free(item))
        node->first = item->next;
    connections_destroy(node);
    node->disk = image_of(node);
    node->alive = node->ingest.alive;
    ingest_finish(&node->ingest);
    store_close(node->store);
    timer_cancel(&node->writer);
    timer_cancel(&node->retainer);
    timer_cancel(&node->reader);
    free(node->large_ruling);
    node->large_ruling = NULL;
    node->running = false;
}

static bool can_write(const struct node *node)
{
    return node->running && node->writes_held_until <= now_ms() &&
           !fault_now(FAILING_DISK, node->number);
}

void node_stop(struct node *node, bool gracefully, int64_t until_ms)
{
    node_enter(node);
    if (gracefully && can_write(node)) {
        connections_stop(node);
        node_flush(node);
    }
    if (node->running)
        crash(node);
    node->down_until = later_of(node->down_until, until_ms);
    timer_cancel(&node->starter);
    timer_set(&node->starter, node->down_until);
}

static void reload(void *node)
{
    node_reload(node);
}

void node_reload(struct node *node)
{
    if (can_write(node)) {
        node_flush(node);
        configure(node);
    } else if (node->running) {
        run_at(now_ms() + 500, reload, node);
    }
}

void node_recheck(struct node *node)
{
    if (node->running)
        node_submit(node, item_of_request(&(struct request){REQUEST_RECHECK, .recheck.all = true}));
}

void node_back_up(struct node *node)
{
    node->backup = image_of(node);
    node->alive_at_backup = node->running ? node->ingest.alive : node->alive;
}

void node_restore(struct node *node, bool whole_machine)
{
    sqlite3_free(node->disk.bytes);
    node->disk = node->backup;
    node->backup = (struct image){0};
    if (whole_machine)
        node->alive = node->alive_at_backup;
}

void nodes_begin(void)
{
    static struct signer *signers[NODES_MAX];
    library = library ? library : library_create();
    timestamper = key_of(NULL, TIMESTAMPER);
    for (int i = 0; i < world.nodes; i++) {
        struct node *node = &nodes[i];
        signers[i] = signers[i] ? signers[i] : signer_create((const uint8_t[32]){(uint8_t)(i + 1)});
        REQUIRE(library && signers[i]);
        *node = (struct node){
            .number = i,
            .is_relay = i == 0 && world.deployment == BUILT_IN,
            .trusted_since = -1,
            .signer = signers[i],
            .starter = {.run = start, .subject = node, .held_until = &node->frozen_until},
            .reader = {.run = hand_back, .subject = node},
            .writer = {.run = write_due, .subject = node, .held_until = &node->writes_held_until},
            .retainer = {.run = retain, .subject = node, .held_until = &node->frozen_until}};
        node->fast_ms =
            !node->is_relay && world.deployment != GUARDED && chance(30) ? between(0, 30000) : 0;
        timer_set(&node->starter, now_ms() + between(1, 10000));
    }
}

void nodes_finish(void)
{
    for (struct node *node = nodes; node < nodes + world.nodes; node++) {
        node_stop(node, false, now_ms());
        sqlite3_free(node->disk.bytes);
        sqlite3_free(node->backup.bytes);
    }
}
