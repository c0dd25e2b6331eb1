/*
 * Notices an event that a query found and the live subscription never pushed. It goes by what this
 * relay sent us, not by dates or by what we stored, so that no stranger can raise the alarm.
 */
#pragma once

#include "base/id_map.h"
#include "nostr/event.h"

/* Times are seconds on the relay's clock. The members are private. */
struct audit {
    int64_t opened_at;
    uint64_t newest_stored; /* what is dated later was accepted after the subscription opened */
    uint64_t floor;         /* only later events are remembered and checked */
    struct id_map seen;     /* their dates */
    struct id_map unpushed; /* the dates of those that a query brought first */
    struct buffer finds;    /* the order in which it did */
};

/* For a subscription asked for at `now`. */
void audit_init(struct audit *audit, int64_t now, uint64_t seed);
void audit_finish(struct audit *audit);

/* The subscription brought it: before its EOSE, as the newest that the relay held, or after. */
void audit_stored(struct audit *audit, const struct event *event);
void audit_pushed(struct audit *audit, const struct event *event, int64_t now);

/* Every event of a later date should have been pushed. */
uint64_t audit_first_floor(const struct audit *audit);

/* A query brought it. */
void audit_fetched(struct audit *audit, const struct event *event, int64_t now);

/* When a query found the first event whose push is still awaited; INT64_MAX if there is none. */
int64_t audit_waits_since(struct audit *audit);

/* The earliest date among those events. */
uint64_t audit_earliest_unpushed(const struct audit *audit);
