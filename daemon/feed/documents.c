#include "daemon/feed/documents.h"

#include "daemon/feed/connection.h"
#include "daemon/feed/http.h"
#include "storage/lookup.h"
#include "validator/library.h"

#include <stdlib.h>

struct document {
    struct job job;
    struct connection *connection;
    struct id id;
    struct library *library; /* for a story; NULL for the evidence */

    struct lookup lookup;
    bool read;
    struct buffer body;
};

static void add_event(void *reader, const struct event *event, const struct delivery *delivery)
{
    (void)delivery;
    struct buffer *body = reader;
    if (body->size > DOCUMENT_SIZE_MAX)
        return;
    event_write(event, body);
    buffer_add_char(body, '\n');
}

static bool compose(struct document *document, const struct archive *archive)
{
    const struct lookup *lookup = &document->lookup;
    if (!document->library)
        return judge_evidence(archive, &lookup->session, add_event, &document->body);
    return judge_story(archive, document->library, &lookup->session,
                       lookup->conclusion ? &document->id : NULL, false, &document->body);
}

static void run(struct job *job, struct store *store)
{
    struct document *document = (struct document *)job;
    struct store_archive archive;
    store_begin_reading(store);
    store_archive_init(&archive, store);
    document->lookup = store_look_up(store, &document->id);
    bool composed =
        !document->lookup.found || document->lookup.sealed || compose(document, &archive.archive);
    store_archive_finish(&archive);
    document->read = store_commit(store) && composed;
}

static void refuse_for_now(struct connection *connection)
{
    http_refuse(connection, HTTP_STATUS_SERVICE_UNAVAILABLE, "busy; try again in a moment");
}

static void respond(struct connection *connection, struct document *document)
{
    if (!document->read)
        http_refuse(connection, HTTP_STATUS_INTERNAL_SERVER_ERROR, DATABASE_UNREADABLE);
    else if (!document->lookup.found)
        http_refuse(connection, HTTP_STATUS_NOT_FOUND, NO_SUCH_ID);
    else if (document->lookup.sealed)
        http_refuse(connection, HTTP_STATUS_GONE,
                    "this session's events were pruned; only its judgements are kept");
    else if (document->body.size > DOCUMENT_SIZE_MAX)
        http_refuse(connection, HTTP_STATUS_FORBIDDEN,
                    "this session is too large to serve; the operator can export it");
    else if (connection->feed->responses_unsent + document->body.size > DOCUMENTS_UNSENT_MAX)
        refuse_for_now(connection);
    else
        http_respond_with(connection, HTTP_STATUS_OK,
                          document->library ? JSON_TYPE : "application/x-ndjson", &document->body);
}

static void done(struct job *job)
{
    struct document *document = (struct document *)job;
    struct connection *connection = document->connection;
    respond(connection, document);
    connection->feed->documents_waiting--;
    connection->awaits_job = false;
    connection_release(connection);
    library_release(document->library);
    buffer_finish(&document->body);
    free(document);
}

static void request(struct connection *connection, const struct id *id, struct library *library)
{
    struct feed *feed = connection->feed;
    bool busy = feed->stopping || feed->documents_waiting >= DOCUMENTS_WAITING_MAX;
    struct document *document = busy ? NULL : malloc(sizeof *document);
    if (!document) {
        refuse_for_now(connection);
        return;
    }
    *document = (struct document){.job = {.run = run, .done = done},
                                  .connection = connection,
                                  .id = *id,
                                  .library = library ? library_retain(library) : NULL};
    feed->documents_waiting++;
    connection->awaits_job = true;
    readers_submit(feed->daemon->readers, &document->job);
}

void documents_answer_story(struct connection *connection, const struct id *id)
{
    request(connection, id, connection->feed->daemon->library);
}

void documents_answer_evidence(struct connection *connection, const struct id *id)
{
    request(connection, id, NULL);
}
