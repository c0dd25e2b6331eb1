#include "daemon/club/club.h"

#include "daemon/club/clock.h"

#include <libwebsockets.h>
#include <stdlib.h>

struct club {
    lws_sorted_usec_list_t timer;
    struct lws_context *lws;
    struct pipeline *pipeline; /* NULL once stopped */
    struct club_clock clock;
};

static void tick(lws_sorted_usec_list_t *timer);

static void await_tick(struct club *club)
{
    int64_t delay_ms = later(1, club->clock.tick_due - clock_now().monotonic_ms);
    lws_sul_schedule(club->lws, 0, &club->timer, tick, delay_ms * LWS_US_PER_MS);
}

static void ticked(struct item *item)
{
    struct club *club = item->owner;
    if (!club->pipeline) {
        free(club);
        return;
    }
    club_clock_ticked(&club->clock, item->outcome == OUTCOME_STORED, clock_now());
    await_tick(club);
}

static void tick(lws_sorted_usec_list_t *timer)
{
    struct club *club = lws_container_of(timer, struct club, timer);
    struct request request;
    bool due = club_clock_tick(&club->clock, clock_now(), &request);
    struct item *item = due ? item_of_request(&request) : NULL;
    if (item) {
        item->urgent = item->impatient = true;
        item->owner = club;
        item->done = ticked;
        pipeline_submit(club->pipeline, item);
        return;
    }
    if (due)
        club_clock_ticked(&club->clock, false, clock_now());
    await_tick(club);
}

struct club *club_create(struct lws_context *lws, struct pipeline *pipeline, struct store *store,
                         const char *name, struct alive alive, struct buffer *error)
{
    struct club *club = malloc(sizeof *club);
    if (!club)
        return NULL;
    *club = (struct club){.lws = lws, .pipeline = pipeline};
    store_begin_reading(store);
    club_clock_init(&club->clock, store, name, alive.served_until, clock_now());
    if (!store_commit(store)) {
        buffer_printf(error, "cannot read the database: %s", store_error(store));
        free(club);
        return NULL;
    }
    await_tick(club);
    return club;
}

void club_stop(struct club *club)
{
    if (!club)
        return;
    lws_sul_cancel(&club->timer);
    club->pipeline = NULL;
    if (!club->clock.ticking)
        free(club);
}

struct arrival club_arrival(struct club *club)
{
    return club_clock_arrival(&club->clock, clock_now());
}

void club_delayed(struct club *club, int64_t since_ms)
{
    club_clock_delayed(&club->clock, since_ms, clock_now());
}

void club_describe(const struct club *club, struct store *store, struct buffer *out)
{
    club_clock_describe(&club->clock, store, out);
}
