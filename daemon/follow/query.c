#include "daemon/follow/paging.h"
#include "daemon/follow/state.h"
#include "nostr/negentropy.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    REFUSALS_MAX = 8,           /* passing ones in a row, before a page has failed */
    UNADVERTISED_TIMEOUT = 2000 /* for a relay that may just ignore NIP-77 */
};

static void close_subscription(struct follower *follower, struct query *query)
{
    if (query_waits(query) && query->name[0])
        follower_send_close(follower, query->state == QUERY_LISTING ? "NEG-CLOSE" : "CLOSE",
                            query->name);
    query->state = QUERY_READY;
}

/* Closing one that the relay doesn't have may earn a NOTICE, which would spoil other pages. */
static void forget_subscription(struct query *query)
{
    query->name[0] = '\0';
}

void query_finish(struct follower *follower, struct query *query)
{
    close_subscription(follower, query);
    buffer_finish(&query->pool);
    buffer_finish(&query->found);
    buffer_finish(&query->parts);
    buffer_finish(&query->listed);
    buffer_finish(&query->tail);
    buffer_finish(&query->answered);
    id_map_finish(&query->known);
    *query = (struct query){0};
}

void query_begin(struct follower *follower, struct query *query, int64_t begun_at)
{
    query_finish(follower, query);
    query->begun_at = begun_at;
    query->reached = FOREVER;
    query->known.seed = follower_random(follower);
}

void query_add(struct query *query, struct part part)
{
    buffer_add(&query->parts, &part, sizeof part);
}

static void ask(struct follower *follower, struct query *query, enum query_state state)
{
    const struct terms *terms = &follower->terms;
    struct selection selection = query_part(query)->selection;
    bool listing = state == QUERY_LISTING;
    if (state == QUERY_PROBING)
        selection = (struct selection){.kinds = KINDS_SANKI, .until = FOREVER};
    else if (listing)
        selection = paging_crowd(query);
    query->state = state;
    query->probe_size = query->empty_lists = 0;
    buffer_clear(&query->listed);
    query->asked_at = follower_time(follower);
    query->heard_by =
        follower_attentive_ms(follower) +
        (listing && terms->nip77 == NIP77_UNLISTED ? UNADVERTISED_TIMEOUT : ANSWER_TIMEOUT);
    query->ended_by = follower_attentive_ms(follower) + PAGE_TIMEOUT;
    follower_expect(follower, query->heard_by);

    snprintf(query->name, sizeof query->name, "%" PRIu64, ++follower->subscriptions);
    struct buffer *out = follower_begin_message(follower, listing ? "NEG-OPEN" : "REQ");
    buffer_printf(out, "\"%s\",", query->name);
    selection_write(&selection, &query->pool, listing ? 0 : terms->page_limit, out);
    if (listing)
        buffer_add_string(out, ",\"" NEGENTROPY_OPENING "\"");
    follower_send(follower);
}

void query_resume(struct follower *follower, struct query *query)
{
    query->state = QUERY_READY;
    if (query->parts.failed || query->pool.failed || query->found.failed) {
        query->cut = true;
        query->parts.size = 0;
    }
    if (query->parts.size == 0) {
        query->state = QUERY_ENDED;
        follower_due(follower, 0);
    } else if (follower_reached(follower, follower->queries_from)) {
        uint64_t reached = query->reached;
        paging_open(follower, query);
        if (query->reached != reached)
            follower_due(follower, 0);
        ask(follower, query, QUERY_PAGING);
    }
}

static void weigh(struct follower *follower, struct query *query)
{
    enum query_state next = paging_weigh(follower, query);
    if (next == QUERY_READY)
        query_resume(follower, query);
    else
        ask(follower, query, next);
}

static void end_probe(struct follower *follower, struct query *query, size_t size)
{
    if (size > follower->terms.largest_page)
        follower->terms.largest_page = size;
    query->probed = true;
    weigh(follower, query);
}

/* The relay won't answer. We can do without a probe or a list, but not without a page. */
static void give_up(struct follower *follower, struct query *query, const char *why,
                    struct text said)
{
    enum query_state state = query->state;
    close_subscription(follower, query);
    if (state == QUERY_PROBING) {
        end_probe(follower, query, 0);
    } else if (state == QUERY_LISTING) {
        if (follower->terms.nip77 != NIP77_WORKS)
            follower->terms.nip77 = NIP77_ABSENT;
        paging_pass_crowd(query, false);
        query_resume(follower, query);
    } else {
        follower_complain(follower, why, said);
        query->state = QUERY_FAILED;
        query->refusals = 0;
        follower_due(follower, 0);
    }
}

static void take_refusal(struct follower *follower, struct query *query,
                         const struct relay_message *message)
{
    bool passing =
        relay_reason_is(message, "rate-limited:") || relay_reason_is(message, "auth-required:");
    forget_subscription(query);
    /* It may be our `limit` that it objects to. */
    if (!passing && query->state == QUERY_PAGING && follower->terms.page_limit > PAGE_LIMIT_MODEST)
        follower->terms.page_limit = PAGE_LIMIT_MODEST;
    if (!passing || ++query->refusals > REFUSALS_MAX) {
        give_up(follower, query, "it refused a query", message->text.raw);
        return;
    }
    follower_complain(follower, "it put off a query", message->text.raw);
    if (follower_reached(follower, follower->queries_from))
        follower->queries_from = follower_retry_at(follower, follower->query_refusals++);
    query_resume(follower, query);
}

static void take_list(struct follower *follower, struct query *query,
                      const struct relay_message *message)
{
    struct buffer *out = follower_begin_message(follower, "NEG-MSG");
    buffer_printf(out, "\"%s\",\"", query->name);
    size_t before = query->listed.size;
    enum negentropy_step step = negentropy_read(message->text.raw, &query->listed, out);
    bool endless = step == NEGENTROPY_MORE && query->listed.size == before &&
                   ++query->empty_lists > REFUSALS_MAX;
    if (step == NEGENTROPY_FAULT || endless ||
        query->listed.size > QUERY_IDS_MAX * sizeof(struct id)) {
        give_up(follower, query, NULL, text_of(""));
    } else if (step == NEGENTROPY_MORE) {
        buffer_add_char(out, '"');
        follower_send(follower);
    } else {
        follower->terms.nip77 = NIP77_WORKS;
        close_subscription(follower, query);
        paging_pass_crowd(query, true);
        query_resume(follower, query);
    }
}

static void take_end(struct follower *follower, struct query *query)
{
    bool probe = query->state == QUERY_PROBING;
    query->refusals = 0;
    follower->query_refusals -= follower->query_refusals > 0;
    live_confirm(follower, query->asked_at);
    close_subscription(follower, query);
    if (probe)
        end_probe(follower, query, query->probe_size);
    else
        weigh(follower, query);
}

void query_receive(struct follower *follower, struct query *query,
                   const struct relay_message *message)
{
    enum relay_verb verb = message->verb;
    bool event = verb == RELAY_EVENT || verb == RELAY_BAD_EVENT;
    query->heard_by = follower_attentive_ms(follower) + ANSWER_TIMEOUT;
    if (event && query->state == QUERY_PAGING)
        paging_take(follower, query, message);
    else if (event)
        query->probe_size++;
    else if (verb == RELAY_CLOSED || verb == RELAY_NEG_ERR)
        take_refusal(follower, query, message);
    else if (verb == RELAY_NEG_MSG && query->state == QUERY_LISTING)
        take_list(follower, query, message);
    else if (verb == RELAY_EOSE && query->state != QUERY_LISTING)
        take_end(follower, query);
    else
        query_doubt(follower, query, message);
}

void query_doubt(struct follower *follower, struct query *query,
                 const struct relay_message *message)
{
    if (query->state == QUERY_LISTING && follower->terms.nip77 != NIP77_WORKS)
        forget_subscription(query);
    if (message->verb == RELAY_NOTICE || query->state == QUERY_LISTING) {
        give_up(follower, query, "it sent a notice during a query", message->text.raw);
    } else if (query->state == QUERY_PAGING) {
        /* It would come again, so we page on, to lose no more than that. */
        query->cut = true;
        query->page.size++;
        query->page.strays++;
    }
}

void query_tick(struct follower *follower, struct query *query)
{
    if (query->state == QUERY_READY)
        query_resume(follower, query);
    else if (query_waits(query) && (follower_overdue(follower, query->heard_by) ||
                                    follower_overdue(follower, query->ended_by)))
        give_up(follower, query, "it did not finish a query in time", text_of(""));
}
