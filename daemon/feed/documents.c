#include "daemon/feed/documents.h"

#include "daemon/feed/connection.h"
#include "daemon/feed/http.h"
#include "validator/library.h"

#include <stdlib.h>

#define BUSY "busy; try again in a moment"

struct document_job {
    struct job job;
    struct connection *connection;
    const struct route *route;
    lws_dll2_t waiting; /* while its next piece is wanted */
    bool with_reader, streaming;
    struct document document;
    char target[]; /* the document's rest and query */
};

static void read_piece(struct job *head, struct store *store)
{
    struct document_job *job = (struct document_job *)head;
    struct document *document = &job->document;
    document->more = false;
    store_begin_reading(store);
    job->route->read(document, store);
    if (!store_commit(store))
        document_refuse(document, HTTP_STATUS_INTERNAL_SERVER_ERROR, DATABASE_UNREADABLE);
    else if (document->body.failed)
        document_refuse(document, HTTP_STATUS_INTERNAL_SERVER_ERROR, "out of memory");
}

static void end(struct document_job *job)
{
    job->connection->document = NULL;
    library_release(job->document.library);
    free(job);
}

/* True when more is to come. */
static bool send_piece(struct document_job *job)
{
    struct connection *connection = job->connection;
    struct document *document = &job->document;
    if (!job->streaming &&
        connection->feed->responses_unsent + document->body.size > DOCUMENTS_UNSENT_MAX)
        document_refuse(document, HTTP_STATUS_SERVICE_UNAVAILABLE, BUSY);
    if (document->refusal && job->streaming) {
        connection_drop(connection);
    } else if (document->refusal) {
        http_refuse(connection, document->refusal_status, document->refusal);
    } else if (!job->streaming && !document->more) {
        http_respond_with(connection, HTTP_STATUS_OK, job->route->type, &document->body);
    } else {
        if (!job->streaming)
            http_begin_stream(connection, job->route->type);
        job->streaming = document->more && !connection->headers_only;
        http_stream(connection, buffer_text(&document->body), !job->streaming);
        return job->streaming;
    }
    return false;
}

static void send_or_end(struct document_job *job)
{
    bool more = connection_open(job->connection) && send_piece(job);
    buffer_finish(&job->document.body);
    if (!more)
        end(job);
}

/* The first that waits for the same document, from `link` on. */
static struct document_job *next_alike(lws_dll2_t *link, const struct route *route,
                                       const struct id *id)
{
    for (; link; link = link->next) {
        struct document_job *job = lws_container_of(link, struct document_job, waiting);
        if (job->route == route && id_equal(&job->document.id, id))
            return job;
    }
    return NULL;
}

static size_t count_alike(const struct feed *feed, const struct route *route, const struct id *id)
{
    size_t count = 0;
    for (const struct document_job *job = next_alike(feed->documents.head, route, id); job;
         job = next_alike(job->waiting.next, route, id))
        count++;
    return count;
}

/* The reader has one job for a document at a time, so a crowd on one delays another by one read. */
static void submit_first_alike(struct feed *feed, const struct route *route, const struct id *id)
{
    struct document_job *job = next_alike(feed->documents.head, route, id);
    if (!job || job->with_reader || feed->stopping)
        return;
    job->with_reader = true;
    readers_submit(feed->parts.readers, &job->job);
}

static void piece_read(struct job *head)
{
    struct document_job *job = (struct document_job *)head;
    struct connection *connection = job->connection;
    job->with_reader = false;
    lws_dll2_remove(&job->waiting);
    submit_first_alike(connection->feed, job->route, &job->document.id);
    send_or_end(job);
    connection_settle(connection);
}

void documents_resume(struct connection *connection)
{
    struct document_job *job = connection->document;
    struct feed *feed = connection->feed;
    if (!job || job->with_reader)
        return;
    if (feed->stopping || !connection_open(connection)) {
        connection_drop(connection);
        lws_dll2_remove(&job->waiting);
        end(job);
    } else if (lws_dll2_is_detached(&job->waiting)) {
        lws_dll2_add_tail(&job->waiting, &feed->documents);
        submit_first_alike(feed, job->route, &job->document.id);
    }
}

void documents_answer(struct connection *connection, const struct route *route,
                      const struct document *asked)
{
    struct feed *feed = connection->feed;
    struct text rest = asked->rest;
    struct text query = asked->query;
    bool busy = feed->stopping ||
                (!route->quick && (feed->documents.count >= DOCUMENTS_WAITING_MAX ||
                                   count_alike(feed, route, &asked->id) >= DOCUMENTS_ALIKE_MAX));
    struct document_job *job = busy ? NULL : malloc(sizeof *job + rest.size + query.size);
    if (!job) {
        http_refuse(connection, HTTP_STATUS_SERVICE_UNAVAILABLE, BUSY);
        return;
    }
    *job = (struct document_job){
        .job = {read_piece, piece_read, .queue = READ_FOR_PUBLIC},
        .connection = connection,
        .route = route,
        .document = {.id = asked->id, .library = library_retain(*feed->parts.library)}};
    job->document.rest = (struct text){memcpy(job->target, rest.bytes, rest.size), rest.size};
    job->document.query =
        (struct text){memcpy(job->target + rest.size, query.bytes, query.size), query.size};
    connection->document = job;
    if (route->quick) {
        read_piece(&job->job, feed->parts.store);
        send_or_end(job);
    } else {
        documents_resume(connection);
    }
}
