#include "daemon/feed/app_documents.h"

#include "base/clock.h"
#include "daemon/feed/url_query.h"
#include "storage/game_list.h"
#include "storage/lookup.h"
#include "storage/pgn.h"
#include "storage/publications.h"
#include "validator/library.h"
#include "validator/tags.h"

#include <inttypes.h>
#include <libwebsockets.h>

enum {
    PIECE_SIZE = 240 << 10, /* so that its buffer stays under the size that malloc maps afresh */
    PIECE_GAMES = 100
};

/* The places in a document's cursor. */
enum {
    GIVEN, /* rows, in earlier pieces */
    PLACE  /* of the last of them; and the next */
};

static bool read_query(struct document *document, url_parameter_reader *read, void *context)
{
    const char *fault = url_query_read(document->query, read, context);
    if (fault)
        document_refuse(document, HTTP_STATUS_BAD_REQUEST, fault);
    return !fault;
}

static const char *set_page(void *context, struct text name, struct text value)
{
    struct publication_page *page = context;
    uint64_t number;
    if (value.size == 0)
        return NULL;
    bool is_number = decimal_parse(&number, value) && number <= INT64_MAX;
    if (is_number && text_is(name, "after"))
        page->after = (int64_t)number;
    else if (is_number && number > 0 && text_is(name, "limit"))
        page->limit = (int64_t)number;
    else
        return "the parameters are `after`, 0 or a cursor, and `limit`, a number from 1";
    return NULL;
}

static void read_publications(struct document *document, struct store *store, bool results)
{
    struct publication_page page = {.results = results, .limit = INT64_MAX};
    if (!read_query(document, set_page, &page))
        return;
    int64_t limit = page.limit;
    page.limit -= document->cursor[GIVEN];
    if (document->cursor[GIVEN] > 0)
        page.after = document->cursor[PLACE];
    document->more = store_list_publications(store, &page, PIECE_SIZE, &document->body);
    document->cursor[GIVEN] = limit - page.limit;
    document->cursor[PLACE] = page.after;
}

void read_results(struct document *document, struct store *store)
{
    read_publications(document, store, true);
}

void read_notices(struct document *document, struct store *store)
{
    read_publications(document, store, false);
}

static const char *set_filter(void *filter, struct text name, struct text value)
{
    return game_filter_set(filter, name, value);
}

static void end_page(const struct game_filter *filter, bool more, struct buffer *out)
{
    if (more)
        buffer_printf(out, ",\"next\":\"%" PRId64 "-%" PRId64 "\"}\n", filter->after[0],
                      filter->after[1]);
    else
        buffer_add_string(out, ",\"next\":null}\n");
}

void read_games(struct document *document, struct store *store)
{
    int64_t *cursor = document->cursor;
    struct buffer *body = &document->body;
    struct game_filter filter = game_filter_at(clock_now().wall_ms / 1000);
    if (!read_query(document, set_filter, &filter))
        return;
    if (cursor[GIVEN] == 0) {
        buffer_printf(body, "{\"now\":%" PRId64 ",\"games\":[", filter.now);
    } else {
        filter.continues = true;
        memcpy(filter.after, &cursor[PLACE], sizeof filter.after);
    }
    int64_t wanted = filter.limit - cursor[GIVEN];
    filter.limit = wanted < PIECE_GAMES ? wanted : PIECE_GAMES;
    int64_t count = store_list_games(store, &filter, cursor[GIVEN] > 0, body);
    cursor[GIVEN] += count;
    memcpy(&cursor[PLACE], filter.after, sizeof filter.after);
    document->more = count == filter.limit && count < wanted;
    if (!document->more) {
        buffer_add_char(body, ']');
        end_page(&filter, count == wanted, body);
    }
}

void read_standings(struct document *document, struct store *store)
{
    struct game_filter filter = game_filter_at(clock_now().wall_ms / 1000);
    if (!read_query(document, set_filter, &filter))
        return;
    buffer_add_char(&document->body, '{');
    end_page(&filter, store_list_standings(store, &filter, &document->body), &document->body);
}

void read_rules(struct document *document, struct store *store)
{
    (void)store;
    struct text text = library_document(document->library, &document->id);
    if (text.size == 0)
        document_refuse(document, HTTP_STATUS_NOT_FOUND,
                        "no house rules here have a manifest or a table with this digest");
    buffer_add(&document->body, text.bytes, text.size);
}

void read_pgn(struct document *document, struct store *store)
{
    struct lookup lookup = store_look_up(store, &document->id);
    if (lookup.found)
        store_write_pgn(store, document->library, &lookup.session, &document->body);
    if (document->body.size == 0)
        document_refuse(document, HTTP_STATUS_NOT_FOUND, "no game with this id is known here");
}

void read_pgns(struct document *document, struct store *store)
{
    int64_t *cursor = document->cursor;
    struct game_filter filter = game_filter_at(clock_now().wall_ms / 1000);
    filter.limit = INT64_MAX;
    if (!read_query(document, set_filter, &filter))
        return;
    if (cursor[PLACE + 1] > 0) {
        filter.continues = true;
        memcpy(filter.after, &cursor[PLACE], sizeof filter.after);
    }
    int64_t limit = filter.limit;
    filter.limit -= cursor[GIVEN];
    document->more = store_write_pgns(store, document->library, &filter, &document->body);
    cursor[GIVEN] = limit - filter.limit;
    memcpy(&cursor[PLACE], filter.after, sizeof filter.after);
}
