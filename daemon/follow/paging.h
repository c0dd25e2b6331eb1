/* What a page proves, and so what a query has left to fetch. Private to query.c. */
#pragma once

#include "daemon/follow/query.h"

/* Prepares for a page of the query's last part, which it may first split. */
void paging_open(struct follower *follower, struct query *query);

/* RELAY_EVENT or RELAY_BAD_EVENT. */
void paging_take(struct follower *follower, struct query *query,
                 const struct relay_message *message);

/*
 * After the page's EOSE, and again after a probe. Returns what to do next: QUERY_READY with the
 * parts brought up to date, QUERY_PROBING or QUERY_LISTING.
 */
enum query_state paging_weigh(struct follower *follower, struct query *query);

/* The second that is too crowded for one page. */
struct selection paging_crowd(const struct query *query);

/* After QUERY_LISTING. With `listed`, query->listed has the ids of that whole second. */
void paging_pass_crowd(struct query *query, bool listed);
