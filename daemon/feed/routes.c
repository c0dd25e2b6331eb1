#include "daemon/feed/routes.h"

#include "daemon/feed/documents.h"
#include "daemon/feed/http.h"
#include "daemon/feed/information.h"
#include "nostr/nip19.h"
#include "storage/judgements.h"
#include "storage/lookup.h"
#include "web/page.h"

static void answer_judgement(struct connection *connection, const struct id *id)
{
    struct store *store = connection->feed->daemon->store;
    struct buffer json = {0};
    store_begin_reading(store);
    struct lookup lookup = store_look_up(store, id);
    bool judged = store_judgement_json(store, lookup.judgement, &json);
    buffer_add_char(&json, '\n');
    if (!store_commit(store))
        http_refuse(connection, HTTP_STATUS_INTERNAL_SERVER_ERROR, DATABASE_UNREADABLE);
    else if (judged)
        http_respond_with(connection, HTTP_STATUS_OK, JSON_TYPE, &json);
    else
        http_refuse(connection, HTTP_STATUS_NOT_FOUND,
                    lookup.found ? "this session has no Conclusion yet" : NO_SUCH_ID);
    buffer_finish(&json);
}

static bool answer_by_id(struct connection *connection, struct text path)
{
    static const struct {
        const char *prefix;
        void (*answer)(struct connection *connection, const struct id *id);
    } routes[] = {
        {"/judgement/", answer_judgement},
        {"/story/", documents_answer_story},
        {"/evidence/", documents_answer_evidence},
    };
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (!text_starts(path, routes[i].prefix))
            continue;
        struct id id;
        if (nip19_parse(&id, NIP19_EVENT, text_without(path, routes[i].prefix)))
            routes[i].answer(connection, &id);
        else
            http_refuse(connection, HTTP_STATUS_BAD_REQUEST,
                        "an id is 64 hex digits, note1... or nevent1...");
        return true;
    }
    return false;
}

static bool answer_page(struct connection *connection, struct text path)
{
    if (text_is(path, "/"))
        path = text_of("/index.html");
    for (const struct page_file *file = page_files; file->path; file++) {
        if (text_is(path, file->path)) {
            http_respond(connection, HTTP_STATUS_OK, file->type,
                         (struct text){(const char *)file->bytes, file->size});
            return true;
        }
    }
    return false;
}

void routes_answer(struct connection *connection, struct text path, bool information)
{
    struct daemon *daemon = connection->feed->daemon;
    struct buffer body = {0};
    if (information) {
        information_write(daemon, &body);
        http_respond_with(connection, HTTP_STATUS_OK, "application/nostr+json", &body);
    } else if (text_is(path, "/metrics")) {
        status_write_metrics(daemon->status, &body);
        http_respond_with(connection, HTTP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8",
                          &body);
    } else if (text_is(path, "/health")) {
        bool healthy = status_write_health(daemon->status, &body);
        http_respond_with(connection, healthy ? HTTP_STATUS_OK : HTTP_STATUS_SERVICE_UNAVAILABLE,
                          JSON_TYPE, &body);
    } else if (!answer_by_id(connection, path) && !answer_page(connection, path)) {
        http_refuse(connection, HTTP_STATUS_NOT_FOUND,
                    "no such path; try /judgement/ID, /story/ID or /evidence/ID");
    }
}
