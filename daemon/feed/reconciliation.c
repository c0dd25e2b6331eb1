#include "daemon/feed/reconciliation.h"

#include "daemon/feed/connection.h"
#include "nostr/negentropy_relay.h"
#include "storage/feed_query.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* In all. Past the first the oldest is closed, and past the second the largest. */
    RECONCILIATIONS_MAX = 32,
    RECORDS_MAX = 1000000,

    CLOSING_MAX = 128,            /* closed, but still with the reader */
    RECONCILIATIONS_EACH_MAX = 4, /* for a connection, with those */
    GATHERING_EFFORT = 256,       /* a millisecond or two of the reader */
    ANSWER_SIZE = 100000          /* under the 128 KiB that strfry takes */
};

struct reconciliation {
    struct job job;
    lws_dll2_t link;
    struct connection *connection; /* NULL once it has gone */
    atomic_bool closed;            /* it is freed when the reader is done */
    struct buffer name;
    size_t counted; /* records, as the loop last saw */
    bool with_reader;

    /* The reader's, while it has the job. */
    struct filters filters;
    struct feed_query *query; /* NULL once the records are gathered */
    struct buffer records;
    struct buffer message, answer;
    const char *fault;
};

static struct reconciliation *of_link(lws_dll2_t *link)
{
    return lws_container_of(link, struct reconciliation, link);
}

static size_t record_count(const struct reconciliation *reconciliation)
{
    return reconciliation->records.size / sizeof(struct negentropy_record);
}

static void end_query(struct reconciliation *reconciliation)
{
    feed_query_destroy(reconciliation->query);
    reconciliation->query = NULL;
    filters_finish(&reconciliation->filters);
}

static void close_one(struct reconciliation *reconciliation)
{
    lws_dll2_remove(&reconciliation->link);
    if (reconciliation->with_reader) {
        lws_dll2_add_tail(&reconciliation->link,
                          &reconciliation->connection->feed->reconciliations_closing);
        reconciliation->closed = true;
        return;
    }
    end_query(reconciliation);
    buffer_finish(&reconciliation->name);
    buffer_finish(&reconciliation->records);
    buffer_finish(&reconciliation->message);
    buffer_finish(&reconciliation->answer);
    free(reconciliation);
}

static void fail(struct reconciliation *reconciliation, const char *reason)
{
    struct connection *connection = reconciliation->connection;
    connection_reply(connection, "NEG-ERR", buffer_text(&reconciliation->name), NULL, reason);
    close_one(reconciliation);
    connection_settle(connection);
}

static void gather(struct reconciliation *reconciliation, struct store *store)
{
    struct event event = {0};
    int effort = GATHERING_EFFORT;
    int64_t no;
    enum query_step step;
    store_begin_reading(store);
    while ((step = feed_query_next(reconciliation->query, store, &effort, &event, &no)) ==
           QUERY_FOUND) {
        struct negentropy_record record = {event.created_at, event.id};
        if (event.created_at != UINT64_MAX)
            buffer_add(&reconciliation->records, &record, sizeof record);
    }
    event_finish(&event);
    if (!store_commit(store)) {
        reconciliation->fault = "error: " DATABASE_UNREADABLE;
    } else if (step == QUERY_ENDED) {
        end_query(reconciliation);
        negentropy_sort((struct negentropy_record *)reconciliation->records.bytes,
                        record_count(reconciliation));
    }
}

static void work(struct job *job, struct store *store)
{
    struct reconciliation *reconciliation = (struct reconciliation *)job;
    if (reconciliation->closed)
        return;
    if (reconciliation->query)
        gather(reconciliation, store);
    if (!reconciliation->query &&
        !negentropy_answer((const struct negentropy_record *)reconciliation->records.bytes,
                           record_count(reconciliation), buffer_text(&reconciliation->message),
                           ANSWER_SIZE, &reconciliation->answer))
        reconciliation->fault = "invalid: that is no negentropy message";
    if (reconciliation->records.failed || reconciliation->message.failed ||
        reconciliation->answer.failed)
        reconciliation->fault = "error: out of memory";
}

static void submit(struct reconciliation *reconciliation)
{
    const struct feed *feed = reconciliation->connection->feed;
    if (feed->stopping) {
        fail(reconciliation, "closed: the relay is stopping");
        return;
    }
    reconciliation->with_reader = true;
    readers_submit(feed->parts.readers, &reconciliation->job);
}

static void bound_records(struct feed *feed)
{
    struct reconciliation *largest = NULL;
    size_t total = 0;
    for (lws_dll2_t *link = feed->reconciliations.head; link; link = link->next) {
        total += of_link(link)->counted;
        if (!largest || of_link(link)->counted > largest->counted)
            largest = of_link(link);
    }
    if (total > RECORDS_MAX)
        fail(largest, "blocked: too many events at once; narrow the filter with since and until");
}

static void worked(struct job *job)
{
    struct reconciliation *reconciliation = (struct reconciliation *)job;
    struct connection *connection = reconciliation->connection;
    reconciliation->with_reader = false;
    reconciliation->counted = record_count(reconciliation);
    if (reconciliation->closed) {
        close_one(reconciliation);
        return;
    }
    struct feed *feed = connection->feed;
    if (reconciliation->fault) {
        fail(reconciliation, reconciliation->fault);
    } else if (reconciliation->query) {
        submit(reconciliation);
    } else {
        connection_reply(connection, "NEG-MSG", buffer_text(&reconciliation->name), NULL,
                         buffer_string(&reconciliation->answer));
        buffer_finish(&reconciliation->answer);
        buffer_finish(&reconciliation->message);
        connection_settle(connection);
    }
    bound_records(feed);
}

/* Also counts the connection's others. */
static struct reconciliation *find(struct connection *connection, struct text name, size_t *count)
{
    struct reconciliation *found = NULL;
    *count = 0;
    for (lws_dll2_t *link = connection->feed->reconciliations_closing.head; link; link = link->next)
        *count += of_link(link)->connection == connection;
    for (lws_dll2_t *link = connection->feed->reconciliations.head; link; link = link->next) {
        if (of_link(link)->connection != connection)
            continue;
        if (text_equal(buffer_text(&of_link(link)->name), name))
            found = of_link(link);
        else
            ++*count;
    }
    return found;
}

static struct reconciliation *create(struct connection *connection, struct client_message *message)
{
    struct feed *feed = connection->feed;
    struct reconciliation *reconciliation = malloc(sizeof *reconciliation);
    if (!reconciliation)
        return NULL;
    if (feed->reconciliations.count == RECONCILIATIONS_MAX)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): one that was freed has left the list */
        fail(of_link(feed->reconciliations.head), "closed: others need the room; open it again");
    *reconciliation = (struct reconciliation){.job = {work, worked, .queue = READ_FOR_PUBLIC},
                                              .connection = connection,
                                              .filters = message->filters};
    message->filters = (struct filters){0};
    lws_dll2_add_tail(&reconciliation->link, &feed->reconciliations);
    buffer_add(&reconciliation->name, message->name.bytes, message->name.size);
    reconciliation->query = feed_query_create(&reconciliation->filters);
    if (reconciliation->query && !reconciliation->name.failed)
        return reconciliation;
    close_one(reconciliation);
    return NULL;
}

void reconciliation_receive(struct connection *connection, struct client_message *message)
{
    size_t others;
    struct reconciliation *reconciliation = find(connection, message->name, &others);
    const char *fault = NULL;
    if (reconciliation && message->verb != CLIENT_NEG_MSG)
        close_one(reconciliation);
    if (message->verb == CLIENT_NEG_CLOSE)
        return;
    if (message->verb == CLIENT_NEG_MSG && !reconciliation)
        fault = "closed: no such reconciliation is open";
    else if (message->verb == CLIENT_NEG_MSG)
        fault =
            reconciliation->with_reader ? "invalid: wait for the answer to the last message" : NULL;
    else if (others >= RECONCILIATIONS_EACH_MAX ||
             connection->feed->reconciliations_closing.count >= CLOSING_MAX)
        fault = "rate-limited: too many reconciliations at once";
    else if (!(reconciliation = create(connection, message)))
        fault = "error: out of memory";
    if (fault) {
        reconciliation_refuse(connection, message->name, fault);
        return;
    }
    buffer_add(&reconciliation->message, message->negentropy.bytes, message->negentropy.size);
    submit(reconciliation);
}

void reconciliation_refuse(struct connection *connection, struct text name, const char *reason)
{
    size_t others;
    struct reconciliation *reconciliation = find(connection, name, &others);
    connection_reply(connection, "NEG-ERR", name, NULL, reason);
    if (reconciliation)
        close_one(reconciliation);
}

void reconciliations_close_all(struct connection *connection)
{
    for (lws_dll2_t *link = connection->feed->reconciliations.head, *next; link; link = next) {
        next = link->next;
        if (of_link(link)->connection == connection)
            close_one(of_link(link));
    }
    for (lws_dll2_t *link = connection->feed->reconciliations_closing.head; link; link = link->next)
        if (of_link(link)->connection == connection)
            of_link(link)->connection = NULL;
}
