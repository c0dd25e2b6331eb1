/* The served events that were loaded lately, since many connections want each in turn. */
#pragma once

#include "nostr/filter.h"
#include "storage/store.h"

struct recent_event {
    int64_t no; /* 0 when empty */
    struct event event;
    struct tag_index tags;
    bool is_foreign_verdict;
    struct buffer json; /* empty until it is first sent */
};

/* {0} is empty. */
struct recent_events {
    struct recent_event each[256];
    struct recent_event *last;
};

void recent_finish(struct recent_events *recent);

/* Inside a transaction. Valid until the next call; NULL when it is gone, or is not on the feed. */
struct recent_event *recent_load(struct recent_events *recent, struct store *store, int64_t no);
