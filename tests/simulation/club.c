/* The built-in relay without its sockets: the product's clock, and its rules of admission. */
#include "daemon/club/clock.h"
#include "tests/simulation/node.h"
#include "tests/simulation/relay.h"
#include "validator/admission.h"

static struct node *const node = &nodes[0];
static struct club_clock club_clock;
static struct timer timer;

static void await_tick(void)
{
    timer_set(&timer, now_ms() + later_of(1, club_clock.tick_due - clock_now().monotonic_ms));
}

static void submit(struct item *item, void (*done)(struct item *item), void *owner)
{
    node_submit(node, item);
    item->urgent = item->impatient = true;
    item->done = done;
    item->owner = owner;
}

static struct arrival read_clock(void)
{
    struct arrival arrival = club_clock_arrival(&club_clock, node_enter(node));
    relay_reads_clock(arrival.received_at);
    return arrival;
}

static void ticked(struct item *item)
{
    club_clock_ticked(&club_clock, item->outcome == OUTCOME_STORED, clock_now());
    await_tick();
}

static void tick(void *subject)
{
    struct request request;
    (void)subject;
    if (club_clock_tick(&club_clock, node_enter(node), &request)) {
        submit(item_of_request(&request), ticked, NULL);
        relay_reads_clock(request.tick.now);
    } else {
        await_tick();
    }
}

void club_start(void)
{
    store_begin_reading(node->store);
    club_clock_init(&club_clock, node->store, node->config.public_url.name,
                    node->alive.served_until, clock_now());
    REQUIRE(store_commit(node->store));
    timer = (struct timer){.run = tick, .held_until = &node->frozen_until};
    await_tick();
}

static void landed(struct item *item)
{
    if (item->outcome == OUTCOME_STORED)
        relay_stores(item->owner);
    else
        relay_refuses(item->owner);
}

void club_stop(void)
{
    timer_cancel(&timer);
    for (struct item *item = node->first; item; item = item->next)
        if (item->done == landed)
            relay_refuses(item->owner);
}

void club_receive(struct post *post)
{
    struct refusal refusal;
    struct arrival arrival = read_clock();
    if (post->kind == VANISH_REQUEST || !admit_form(&post->event, &refusal) ||
        !admit_timing(&post->event, STRICT_WINDOW, arrival.received_at, &refusal)) {
        relay_refuses(post);
        return;
    }
    struct item *item = item_of_event(&post->event, post->json.size);
    submit(item, landed, post);
    item->row.arrival = arrival;
    item->row.served = true;
}

void club_describe(struct buffer *document)
{
    club_clock_describe(&club_clock, node->store, document);
}
