#include "daemon/feed/routes.h"

#include "daemon/feed/app_documents.h"
#include "daemon/feed/documents.h"
#include "daemon/feed/http.h"
#include "daemon/feed/information.h"
#include "daemon/feed/origins.h"
#include "daemon/feed/page_documents.h"
#include "daemon/feed/session_documents.h"
#include "nostr/nip19.h"
#include "web/page.h"

#define PGN_TYPE "application/x-chess-pgn; charset=utf-8"

static const struct route routes[] = {
    {"/judgement/", TAIL_EVENT_ID, JSON_TYPE, read_judgement, true},
    {"/claims", TAIL_NONE, JSON_TYPE, read_claims, false},
    {"/names/", TAIL_ANY, JSON_TYPE, read_names, false},
    {"/story/", TAIL_EVENT_ID, JSON_TYPE, read_story, false},
    {"/evidence/", TAIL_EVENT_ID, "application/x-ndjson", read_evidence, false},
    {"/results", TAIL_NONE, "application/x-ndjson", read_results, false},
    {"/notices", TAIL_NONE, "application/x-ndjson", read_notices, false},
    {"/games", TAIL_NONE, JSON_TYPE, read_games, false},
    {"/standings", TAIL_NONE, JSON_TYPE, read_standings, false},
    {"/pgn", TAIL_NONE, PGN_TYPE, read_pgns, false},
    {"/pgn/", TAIL_EVENT_ID, PGN_TYPE, read_pgn, false},
    {"/rules/", TAIL_EVENT_ID, JSON_TYPE, read_rules, false},
};

static bool answer_document(struct connection *connection, const struct http_head *request)
{
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++) {
        struct document asked = {.rest = text_without(request->path, route->path),
                                 .query = request->query};
        if (!text_starts(request->path, route->path) ||
            (route->tail == TAIL_NONE && asked.rest.size > 0))
            continue;
        if (route->tail == TAIL_EVENT_ID && !nip19_parse(&asked.id, NIP19_EVENT, asked.rest))
            http_refuse(connection, HTTP_STATUS_BAD_REQUEST,
                        "an id is 64 hex digits, note1... or nevent1...");
        else if (route->tail == TAIL_KEY && !nip19_parse(&asked.id, NIP19_PUBKEY, asked.rest))
            http_refuse(connection, HTTP_STATUS_BAD_REQUEST, "a key is 64 hex digits or npub1...");
        else
            documents_answer(connection, route, &asked);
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

void routes_answer(struct connection *connection, const struct http_head *request)
{
    const struct feed_parts *parts = &connection->feed->parts;
    struct text path = request->path;
    struct buffer body = {0};
    if (request->wants_information) {
        information_write(parts, &body);
        http_respond_with(connection, HTTP_STATUS_OK, "application/nostr+json", &body);
    } else if (text_is(path, "/metrics") && !parts->config->public_metrics &&
               origins_is_outside(connection, request)) {
        http_refuse(connection, HTTP_STATUS_FORBIDDEN,
                    "the metrics are for the operator's own network, unless public_metrics is set");
    } else if (text_is(path, "/metrics")) {
        status_write_metrics(parts->status, &body);
        http_respond_with(connection, HTTP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8",
                          &body);
    } else if (text_is(path, "/health")) {
        bool healthy = status_write_health(parts->status, &body);
        http_respond_with(connection, healthy ? HTTP_STATUS_OK : HTTP_STATUS_SERVICE_UNAVAILABLE,
                          JSON_TYPE, &body);
    } else if (!answer_document(connection, request) && !answer_page(connection, path)) {
        http_refuse(connection, HTTP_STATUS_NOT_FOUND,
                    "no such path; try /judgement/ID, /story/ID or /evidence/ID");
    }
}
