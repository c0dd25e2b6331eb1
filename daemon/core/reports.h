/*
 * What a follower tells the core about a relay. Times are seconds on the relay's clock. Each
 * returns an item to submit after the events that it speaks for, or NULL when out of memory.
 */
#pragma once

#include "daemon/item.h"
#include "validator/judge.h"

/* Its NIP-11 was read, or it has none. `tolerance` is 0 unless that makes it a clock. */
struct item *report_met(int64_t relay, int64_t now, int64_t tolerance, bool keeps_evidence);

/* One live subscription has been open, and the relay heard from, throughout the span. */
struct item *report_watched(int64_t relay, struct span span);

/* The follower's place, which comes back as relay_record.position. */
struct item *report_position(int64_t relay, const char *position);

/* A query for all its Sanki events began then and ran to its true end, with no second left cut. */
struct item *report_scanned(int64_t relay, int64_t begun_at);

/* The queries for these inquiries began then, and ran to their true end or proved nothing. */
struct item *report_inquired(int64_t relay, const struct inquiry *inquiries, size_t count,
                             int64_t begun_at, bool ended);
