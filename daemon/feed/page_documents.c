#include "daemon/feed/page_documents.h"

#include "daemon/feed/url_query.h"
#include "nostr/nip19.h"
#include "storage/archive.h"
#include "storage/judgements.h"
#include "storage/listings.h"
#include "storage/lookup.h"
#include "storage/mentions.h"
#include "storage/profiles.h"
#include "validator/tags.h"

#include <inttypes.h>
#include <libwebsockets.h>

enum {
    NAMES_MAX = 100,
    CLAIMS_USUAL = 50,
    CLAIMS_MAX = 500
};

static void write_other(struct store *store, const struct id *id, struct buffer *out)
{
    struct id game;
    if (store_game_behind(store, id, &game))
        buffer_printf(out, "{\"see\":\"%s\"}", id_hex(&game).text);
    else if (store_is_player(store, id))
        buffer_printf(out, "{\"player\":\"%s\"}", id_hex(id).text);
    else
        buffer_add_string(out, "{}");
}

static void write_pruned(struct store *store, const struct lookup *lookup, struct buffer *out)
{
    struct lineup lineup;
    buffer_printf(
        out, "{\"session\":\"%s\",\"pruned\":true,\"players\":", id_hex(&lookup->session).text);
    if (store_lineup(store, &lookup->session, &lineup))
        lineup_write(&lineup, out);
    else
        buffer_add_string(out, "null");
    buffer_add_string(out, ",\"judgement\":");
    if (!store_judgement_json(store, lookup->judgement, out))
        buffer_add_string(out, "null");
    buffer_add_char(out, '}');
}

bool write_page_story(struct store *store, struct library *library, const struct id *id,
                      struct buffer *out, struct buffer *sources)
{
    struct lookup lookup = store_look_up(store, id);
    bool written = true;
    buffer_add(sources, id, sizeof *id);
    if (!lookup.found) {
        write_other(store, id, out);
    } else if (lookup.sealed) {
        write_pruned(store, &lookup, out);
    } else {
        struct store_archive archive;
        store_archive_init(&archive, store);
        written = judge_story(&archive.archive, library, &lookup.session,
                              lookup.conclusion ? id : NULL, STORY_WATCHED, out);
        buffer_add(sources, archive.asked.bytes, archive.asked.size);
        store_archive_finish(&archive);
    }
    return written && !out->failed && !sources->failed;
}

void read_names(struct document *document, struct store *store)
{
    const size_t digits = 2 * sizeof(struct id);
    struct text keys = document->rest;
    bool listed = (keys.size + 1) % (digits + 1) == 0 && keys.size < NAMES_MAX * (digits + 1);
    buffer_add_char(&document->body, '{');
    for (size_t at = 0; listed && at < keys.size; at += digits + 1) {
        struct id key;
        listed = id_parse(&key, (struct text){keys.bytes + at, digits}) &&
                 (at == 0 || keys.bytes[at - 1] == ',');
        struct profile_name name =
            listed ? store_profile_name(store, &key) : (struct profile_name){""};
        if (!name.text[0])
            continue;
        buffer_printf(&document->body, "%s\"%s\":", document->body.size > 1 ? "," : "",
                      id_hex(&key).text);
        buffer_add_json_string(&document->body, text_of(name.text));
    }
    buffer_add_string(&document->body, "}\n");
    if (!listed)
        document_refuse(document, HTTP_STATUS_BAD_REQUEST,
                        "give up to 100 keys in hex, with commas between");
}

struct claims_query {
    struct listing listing;
    struct id signer;
};

static bool number_parse(int64_t *number, struct text text)
{
    uint64_t value = 0;
    bool parsed = decimal_parse(&value, text) && value <= INT64_MAX;
    *number = (int64_t)value;
    return parsed;
}

static const char *set_claims_parameter(void *context, struct text name, struct text value)
{
    struct claims_query *query = context;
    struct listing *listing = &query->listing;
    struct text time;
    struct text no;
    bool valid = value.size == 0;
    if (text_is(name, "signer") && nip19_parse(&query->signer, NIP19_PUBKEY, value)) {
        listing->player = &query->signer;
        valid = true;
    } else if (!valid && text_is(name, "limit")) {
        valid = number_parse(&listing->limit, value) && listing->limit > 0 &&
                listing->limit <= CLAIMS_MAX;
    } else if (!valid && text_is(name, "after")) {
        valid = text_cut(value, '-', &time, &no) && number_parse(&listing->until, time) &&
                number_parse(&listing->until_no, no);
    }
    return valid ? NULL
                 : "the parameters are `signer`, a key; `limit`, from 1 to 500; and `after`, the "
                   "last page's `next`";
}

void read_claims(struct document *document, struct store *store)
{
    struct claims_query query = {
        .listing = {.limit = CLAIMS_USUAL, .until = INT64_MAX, .until_no = INT64_MAX}};
    const char *fault = url_query_read(document->query, set_claims_parameter, &query);
    if (fault) {
        document_refuse(document, HTTP_STATUS_BAD_REQUEST, fault);
        return;
    }
    buffer_add_string(&document->body, "{\"claims\":[");
    if (store_list_noticed(store, &query.listing, &document->body) < query.listing.limit)
        buffer_add_string(&document->body, "],\"next\":null}\n");
    else
        buffer_printf(&document->body, "],\"next\":\"%" PRId64 "-%" PRId64 "\"}\n",
                      query.listing.until, query.listing.until_no);
}
