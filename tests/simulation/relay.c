#include "tests/simulation/relay.h"

#include "tests/simulation/connection.h"
#include "tests/simulation/faults.h"
#include "tests/simulation/node.h"
#include "tests/simulation/players.h"
#include "tests/simulation/plugin.h"

static struct stock stocks[2];
static int64_t clock_offset_ms;

const struct stock *relay_stock(bool elsewhere)
{
    return &stocks[elsewhere];
}

void relay_reset(void)
{
    stocks[0].count = stocks[1].count = 0;
    clock_offset_ms = 0;
}

int64_t relay_clock(void)
{
    return (now_ms() + clock_offset_ms) / 1000;
}

void relay_reads_clock(int64_t second)
{
    if (second != relay_clock())
        clock_offset_ms = second * 1000 + now_ms() % 1000 - now_ms();
}

bool relay_is_loose(void)
{
    return (world.attested && world.deployment != BUILT_IN) || fault_now(WINDOW_OPEN, RELAY) ||
           fault_now(NO_WINDOW_YET, RELAY) || fault_now(PLUGIN_DROPPED, RELAY);
}

int64_t relay_reachable_ms(const struct player *player)
{
    const struct fault *killed = fault_now(RELAY_KILLED, RELAY);
    if (world.deployment != BUILT_IN)
        return killed ? killed->until_ms + player->reconnect_ms : 0;
    const struct node *node = &nodes[0];
    return later_of(node->frozen_until, node->down_until + player->reconnect_ms);
}

static void remove_post(struct post *post, struct post *request)
{
    if (!post->stored_ms || post->vanished_ms)
        return;
    post->vanished_ms = now_ms();
    post->fatal = request;
    players_hide(post);
}

static void expire(void *post)
{
    remove_post(post, NULL);
}

static void honour_deletions(struct post *post)
{
    if (post->expires)
        run_at(later_of(post->expires * 1000, now_ms() + 1), expire, post);
    if (post->kind != DELETION && post->kind != VANISH_REQUEST)
        return;
    EACH_POST (other, post->game)
        if (other->author == post->author && other != post &&
            (post->kind == DELETION ? other == post->about : other->stamp <= post->stamp))
            remove_post(other, post);
}

void relay_loses_since(int64_t ms)
{
    for (size_t i = 0; i < stocks[0].count; i++)
        if (stocks[0].posts[i]->stored_ms > ms)
            remove_post(stocks[0].posts[i], NULL);
}

static void store(void *post)
{
    relay_stores(post);
}

static task arrive;

static void publish_attestation(void *subject)
{
    struct post *post = subject;
    post->sent_ms = now_ms();
    (world.deployment == BUILT_IN ? arrive : store)(post);
}

/* The timestamper dates an event when it gets to it, and publishes that when it can. */
static void attest(void *subject)
{
    struct post *post = subject;
    const struct fault *down = fault_now(TIMESTAMPER_DOWN, RELAY);
    const struct fault *held = fault_now(ATTESTATIONS_HELD, RELAY);
    if (down) {
        run_at(down->until_ms, attest, post);
        return;
    }
    post->attestation = post_create(&(struct post){.game = post->game,
                                                   .author = TIMESTAMPER,
                                                   .kind = ATTESTATION,
                                                   .stamp = relay_clock(),
                                                   .about = post});
    post->attestation->stalled = held && chance(20);
    run_at(post->attestation->stalled ? held->until_ms : now_ms() + between(5, 200),
           publish_attestation, post->attestation);
}

static void add_to_stock(struct post *post, bool elsewhere)
{
    struct stock *stock = &stocks[elsewhere];
    REQUIRE(stock->count < COUNT_OF(stock->posts));
    stock->posts[stock->count++] = post;
    connections_push(post, elsewhere);
}

static void store_elsewhere(void *post)
{
    add_to_stock(post, true);
}

void relay_stores(struct post *post)
{
    post->stored_ms = now_ms();
    add_to_stock(post, false);
    players_show(post);
    if (world.deployment == DELETING || (world.deployment == GUARDED && !plugin_runs()))
        honour_deletions(post);
    if (world.attested && post->kind >= GAME_SESSION) {
        players_expect(post);
        run_at(now_ms() + between(5, 700), attest, post);
    }
}

void relay_refuses(struct post *post)
{
    if (post->kind == ATTESTATION) {
        post->stalled = true;
        run_at(later_of(now_ms(), nodes[0].down_until) + 1000, publish_attestation, post);
        return;
    }
    post->refused_ms = now_ms();
    players_refuse(post);
}

/* The window is checked at once, and the event stored later: one game's events in their order. */
static void admit(struct post *post)
{
    bool is_timed = post->kind >= OPEN_CHALLENGE && !world.attested;
    int64_t lateness = is_timed ? later_of(0, relay_clock() - WINDOW_BACK - post->stamp) : 0;
    if ((lateness && !relay_is_loose()) || post->stamp > relay_clock() + WINDOW_AHEAD) {
        relay_refuses(post);
        return;
    }
    const struct fault *stall = fault_now(RELAY_STALLS, RELAY);
    int64_t *stored_to_ms = &post->game->stored_to_ms;
    int64_t takes_ms = between(1, chance(post->trick ? 8 : 1) ? (SETTLE - 2) * 1000 : 100);
    *stored_to_ms = later_of(*stored_to_ms, stall ? stall->until_ms : now_ms() + takes_ms);
    post->lateness = lateness;
    post->stalled = *stored_to_ms > now_ms() + 1000;
    run_at(*stored_to_ms, store, post);
}

static void arrive(void *subject)
{
    struct post *post = subject;
    const struct node *node = &nodes[0];
    if (world.deployment == GUARDED)
        plugin_receive(post);
    else if (world.deployment != BUILT_IN)
        admit(post);
    else if (node->running && node->frozen_until > now_ms())
        run_at(node->frozen_until + between(0, 3), arrive, post);
    else if (!node->running ||
             post->sent_ms <= node->down_until + post->game->players[post->author % 2].reconnect_ms)
        relay_refuses(post);
    else
        club_receive(post);
}

struct post *relay_send(const struct post *draft)
{
    struct post *post = post_create(draft);
    post->sent_ms = now_ms();
    if (post->elsewhere || (world.elsewhere && chance(post->trick ? 50 : 25)))
        run_at(now_ms() + between(5, 250), store_elsewhere, post);
    if (!post->elsewhere) {
        players_expect(post);
        run_at(now_ms() + between(5, 250), arrive, post);
    }
    return post;
}
