/*
 * Runs the real followers, core and database against simulated relays on a virtual clock.
 *
 *     simulation DELIVERIES SEED [waiting | settling | provenance]
 *
 * Plays one seeded world after another until that many events were delivered. It fails if anything
 * is published that `verify` on the whole record would not give, or a Conclusion never gets its
 * judgement. With a rule named, that rule is removed, and it fails unless that is noticed.
 */
#include "base/log.h"
#include "daemon/ingest/ingest.h"
#include "tests/simulation/check.h"
#include "tests/simulation/oracle.h"
#include "tests/simulation/sabotage.h"
#include "tools/games/games.h"
#include "validator/library.h"

#include <inttypes.h>

enum {
    START = 1800000000,
    STEP_MS = 50,
    SETTLE = 12,
    WRITER_STALL_MAX_MS = 10000,
    /* After the last event, the relays behave, and everything must be final within this. */
    PATIENCE_MS = 900000
};

enum {
    TIMING_RELAY,
    OTHER_RELAY,
    RELAYS
};

static struct world {
    struct dice dice;
    struct moment now;
    struct relay relays[RELAYS];
    struct relay_config settings[RELAYS];
    struct oracle oracle;
    struct store *store;
    struct signer *signer;
    struct library *library;
    enum sabotage sabotage;

    bool running;
    struct ingest ingest;
    struct item *first, *last; /* submitted, and lost in a crash */
    int64_t agenda_ms, tick_ms[RELAYS];
    uint64_t restarts, publications;
} world;

static struct moment world_clock(void)
{
    return world.now;
}

static int64_t up_to(int64_t bound)
{
    return (int64_t)dice_below(&world.dice, (uint64_t)bound);
}

/* Some Plies never reach the timing relay: any client can publish those elsewhere, at any time. */
static void publish_event(const struct event *event)
{
    int64_t stamp_ms = (int64_t)event->created_at * 1000;
    int64_t admitted_ms = up_to(10) == 0 ? stamp_ms - up_to(5000) : stamp_ms + up_to(2000);
    int64_t stall_ms = up_to(up_to(10) == 0 ? WRITER_STALL_MAX_MS : 100);
    bool withheld = event->kind == KIND_PLY && up_to(150) == 0;
    if (!withheld)
        relay_hold(&world.relays[TIMING_RELAY], event, admitted_ms + stall_ms);
    if (withheld || up_to(4) == 0)
        relay_hold(&world.relays[OTHER_RELAY], event, stamp_ms - 20000 + up_to(50000));
}

/* Returns when the last event becomes visible, on our clock. */
static int64_t publish_games(void)
{
    struct games_options options = games_defaults();
    options.seed = dice_roll(&world.dice);
    options.games = 12;
    options.players = 10;
    options.interleaved = 1 + (uint64_t)up_to(12);
    options.plies = 24;
    options.start = START;
    options.pace = 1 + (uint64_t)up_to(3);
    options.relay = world.settings[TIMING_RELAY].url.name;
    options.attested = 0;
    options.paired = 50;
    options.rivals = options.false_claims = options.redundant = 30;
    options.premoves = options.retries = options.illegal = 10;
    struct games *games = games_create(&options);
    REQUIRE(games);
    int64_t end = START;
    for (struct generated next; games_next(games, &next); end = (int64_t)next.event->created_at)
        publish_event(next.event);
    REQUIRE(!games_failed(games));
    games_destroy(games);
    return (end + 90) * 1000;
}

static void on_submit(void *context, struct item *item)
{
    (void)context;
    *(world.first ? &world.last->next : &world.first) = item;
    world.last = item;
}

static void on_wake(void *relay)
{
    world.tick_ms[(struct relay *)relay - world.relays] = 0;
}

static void start_daemon(void)
{
    struct config config = {
        .relays = world.settings, .relay_count = RELAYS, .settle = SETTLE, .outbox_size = 1000};
    REQUIRE(ingest_init(&world.ingest, world.store, world.signer));
    sabotage(&world.ingest.archive.archive, world.sabotage);
    world.ingest.now = world.now;
    store_begin(world.store);
    ingest_configure(&world.ingest, &config, world.library);
    REQUIRE(store_commit(world.store));
    for (size_t i = 0; i < RELAYS; i++) {
        struct follower_hooks hooks = relay_hooks(&world.relays[i]);
        hooks.submit = on_submit;
        hooks.wake = on_wake;
        world.relays[i].follower = follower_create(&world.settings[i], world.store, world.signer,
                                                   &hooks, dice_roll(&world.dice));
        REQUIRE(world.relays[i].follower);
        world.tick_ms[i] = 0;
    }
    world.agenda_ms = 0;
    world.running = true;
}

static void kill_daemon(void)
{
    for (struct item *item; (item = world.first); free(item))
        world.first = item->next;
    for (size_t i = 0; i < RELAYS; i++) {
        follower_destroy(world.relays[i].follower);
        relay_hang_up(&world.relays[i]);
    }
    ingest_finish(&world.ingest);
    world.running = false;
    world.restarts++;
}

static bool check_publications(void)
{
    const int64_t *served = (const int64_t *)world.ingest.news.served.bytes;
    struct event event = {0};
    bool fine = true;
    store_begin_reading(world.store);
    for (size_t i = 0; i < world.ingest.news.served.size / sizeof *served;
         i++, world.publications++)
        fine &= store_load_event(world.store, served[i], &event) &&
                oracle_allows(&world.oracle, &event);
    REQUIRE(store_commit(world.store));
    event_finish(&event);
    return fine;
}

/* As the pipeline does, but for a random share of what is waiting. */
static bool write_batch(void)
{
    struct item *items = world.first;
    struct item **end = &items;
    while (*end && up_to(200) > 0)
        end = &(*end)->next;
    world.first = *end;
    *end = NULL;

    ingest_screen(&world.ingest, items);
    for (struct item *item = items; item; item = item->next)
        ingest_verify(world.ingest.verifier, item);
    REQUIRE(ingest_apply(&world.ingest, items, world_clock, &world.agenda_ms));
    bool fine = check_publications();
    for (struct item *item; (item = items); free(item)) {
        items = item->next;
        if (item->done)
            item->done(item);
    }
    for (size_t i = 0; i < RELAYS && world.ingest.news.work; i++)
        follower_wake(world.relays[i].follower);
    news_finish(&world.ingest.news);
    return fine;
}

static bool step(bool unreliable)
{
    world.now.wall_ms += STEP_MS;
    world.now.monotonic_ms += STEP_MS;
    if (world.running && unreliable && up_to(2000) == 0)
        kill_daemon();
    else if (!world.running && (!unreliable || up_to(400) == 0))
        start_daemon();
    for (size_t i = 0; i < RELAYS; i++) {
        world.relays[i].unreliable = unreliable;
        relay_step(&world.relays[i], world.now);
        if (world.running && world.tick_ms[i] <= world.now.monotonic_ms) {
            world.tick_ms[i] = INT64_MAX;
            int64_t next = follower_tick(world.relays[i].follower, world.now);
            world.tick_ms[i] = next < world.tick_ms[i] ? next : world.tick_ms[i];
        }
    }
    bool due = world.first || (world.agenda_ms >= 0 && world.agenda_ms <= world.now.monotonic_ms);
    return !world.running || !due || up_to(3) > 0 || write_batch();
}

static void create_relays(void)
{
    static const char *const urls[] = {"wss://timing.example.org", "wss://other.example.org"};
    for (size_t i = 0; i < RELAYS; i++) {
        struct relay_config *settings = &world.settings[i];
        *settings = (struct relay_config){
            .label = (char *)urls[i], .trusted_since = -1, .publish_notices = true};
        REQUIRE(relay_url_parse(&settings->url, text_of(urls[i])));
        settings->public_url = settings->url;
        world.relays[i] = (struct relay){.dice = {dice_roll(&world.dice)},
                                         .lag_ms = up_to(2) ? up_to(30000) : 0,
                                         .cap = 30 + (size_t)up_to(up_to(2) ? 30 : 470)};
    }
}

enum fate {
    FATE_RIGHT,
    FATE_FALSE_VERDICT,
    FATE_NO_VERDICT
};

static enum fate run_world(int64_t end_ms)
{
    /* The daemon first comes before the games, among them, or after. */
    int64_t first_ms = (int64_t)START * 1000 - 30000;
    world.now = (struct moment){first_ms + (up_to(2) ? up_to(end_ms - first_ms) : 0), 1000};
    while (world.now.wall_ms < end_ms)
        if (!step(true))
            return FATE_FALSE_VERDICT;
    for (int64_t waited = 0; waited < PATIENCE_MS; waited += STEP_MS) {
        if (!step(false))
            return FATE_FALSE_VERDICT;
        if (waited % 10000 == 0 &&
            oracle_is_met(&world.oracle, world.store, &world.relays[TIMING_RELAY], false))
            return FATE_RIGHT;
    }
    oracle_is_met(&world.oracle, world.store, &world.relays[TIMING_RELAY], true);
    return FATE_NO_VERDICT;
}

static enum fate play_world(uint64_t seed, uint64_t *deliveries)
{
    struct buffer error = {0};
    world.dice = (struct dice){seed};
    world.store = store_open(":memory:", STORE_WRITE, &error);
    REQUIRE(world.store);
    create_relays();
    int64_t end_ms = publish_games();
    for (size_t i = 0; i < RELAYS; i++)
        relay_open(&world.relays[i]);
    oracle_init(&world.oracle, &world.relays[TIMING_RELAY], world.library);

    enum fate fate = run_world(end_ms);
    if (world.running)
        kill_daemon();
    for (size_t i = 0; i < RELAYS; i++) {
        *deliveries += world.relays[i].deliveries;
        relay_finish(&world.relays[i]);
    }
    oracle_finish(&world.oracle);
    store_close(world.store);
    return fate;
}

int main(int argc, char **argv)
{
    static const char *const rules[] = {"", "waiting", "settling", "provenance"};
    for (size_t i = 1; argc == 4 && i < COUNT_OF(rules); i++)
        if (strcmp(argv[3], rules[i]) == 0)
            world.sabotage = (enum sabotage)i;
    if (argc != (world.sabotage ? 4 : 3)) {
        fputs("usage: simulation DELIVERIES SEED [waiting | settling | provenance]\n", stderr);
        return 2;
    }
    uint64_t wanted = strtoull(argv[1], NULL, 10);
    uint64_t seed = strtoull(argv[2], NULL, 10);
    uint64_t deliveries = 0;
    uint64_t worlds = 0;
    log_set_level(getenv("SIMULATION_LOG") ? LOG_DEBUG : LOG_CRIT);
    world.signer = signer_create((const uint8_t[32]){1});
    world.library = library_create();
    REQUIRE(world.signer && world.library);

    enum fate fate = FATE_RIGHT;
    while (fate == FATE_RIGHT && deliveries < wanted)
        fate = play_world(seed + worlds++, &deliveries);
    printf("%" PRIu64 " deliveries, %" PRIu64 " worlds, %" PRIu64 " stops, %" PRIu64
           " publications\n",
           deliveries, worlds, world.restarts, world.publications);
    if (fate != FATE_RIGHT)
        printf("seed %" PRIu64 " gave %s\n", seed + worlds - 1,
               fate == FATE_FALSE_VERDICT ? "a false verdict" : "no verdict");
    library_release(world.library);
    signer_destroy(world.signer);
    return fate == (world.sabotage ? FATE_FALSE_VERDICT : FATE_RIGHT) ? 0 : 1;
}
