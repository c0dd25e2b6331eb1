#include "storage/profiles.h"

#include "base/json.h"
#include "base/utf8.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/tags.h"

enum {
    /* A list reads hundreds of profiles, so it passes over those that strangers made costly. */
    PROFILE_SIZE_MAX = 8 << 10
};

/* Leaves `name` as it is when the value is empty, or has characters that control its display. */
static void take_name(struct profile_name *name, struct json_string value)
{
    char scratch[PROFILE_SIZE_MAX];
    struct text text = json_value(value, scratch, sizeof scratch);
    if (!text.bytes || text.size == 0)
        return;
    text = text_whole_characters(text, PROFILE_NAME_MAX);
    if (!prose_is_clean(text, PROFILE_NAME_MAX, PROSE_PLY))
        return;
    memcpy(name->text, text.bytes, text.size);
    name->text[text.size] = '\0';
}

struct profile_name profile_name_read(struct text content)
{
    struct profile_name shown = {""};
    struct profile_name handle = {""};
    struct json json = json_of(content);
    struct json_string key;
    struct json_string value;
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) {
        struct profile_name *name = json_string_is(key, "display_name") ? &shown
                                    : json_string_is(key, "name")       ? &handle
                                                                        : NULL;
        if (!name || json_peek(&json) != JSON_STRING)
            json_skip(&json, JSON_SKIP_DEPTH_MAX);
        else if (json_string(&json, &value))
            take_name(name, value);
    }
    return shown.text[0] ? shown : handle;
}

struct profile_name store_profile_name(struct store *store, const struct id *pubkey)
{
    struct profile_name name = {""};
    struct id address;
    event_address(&(struct event){.kind = 0, .pubkey = *pubkey}, &address);
    sqlite3_stmt *rows = sql_query(
        store, "SELECT body FROM events WHERE subject = ? AND kind = 0 AND length(body) <= ?",
        ARGS(INT(store_subject(store, &address).no), INT(PROFILE_SIZE_MAX)));
    while (sql_row(store, rows))
        if (sql_event(store, rows, 0, &store->scratch))
            name = profile_name_read(store->scratch.content);
    return name;
}
