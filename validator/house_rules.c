#include "validator/house_rules.h"

#include "validator/forms.h"

static bool manifest_named(const struct event *event, struct id *digest)
{
    struct game_session session;
    if (event->kind != KIND_GAME_SESSION || game_session_read(&session, event))
        return false;
    *digest = session.terms.rules.id;
    return session.terms.rules.manifest;
}

void house_rules_attach(const struct library *library, const struct event *event,
                        struct buffer *out)
{
    static const char mark[] = "\"ggn\":\"";
    struct id digest;
    struct text manifest =
        manifest_named(event, &digest) ? library_document(library, &digest) : text_of("");
    if (manifest.size == 0 || out->failed)
        return;
    out->size--;
    buffer_add_string(out, ",\"rules\":[");
    buffer_add(out, manifest.bytes, manifest.size);
    /* The manifest was accepted, and is spelled canonically, so a digest follows each mark. */
    const char *end = manifest.bytes + manifest.size;
    for (const char *at = manifest.bytes;
         (at = memmem(at, (size_t)(end - at), mark, strlen(mark)));) {
        at += strlen(mark);
        struct text table = end - at > 64 && id_parse(&digest, (struct text){at, 64})
                                ? library_document(library, &digest)
                                : text_of("");
        if (table.size > 0)
            buffer_add_char(out, ',');
        buffer_add(out, table.bytes, table.size);
    }
    buffer_add_string(out, "]}");
}

static const char *find_table(void *library, const char *hex, size_t *size)
{
    struct id digest;
    struct text table =
        id_parse(&digest, text_of(hex)) ? library_document(library, &digest) : text_of("");
    *size = table.size;
    return table.size > 0 ? table.bytes : NULL;
}

static bool add_documents(struct library *library, struct json *json)
{
    for (bool more = json_array(json); more; more = json_next_element(json)) {
        const char *start = json->at;
        if (json_skip(json, JSON_SKIP_DEPTH_MAX) &&
            !library_add_document(library, (struct text){start, (size_t)(json->at - start)}))
            return false;
    }
    return true;
}

bool house_rules_adopt(struct library *library, const struct event *event, struct text json)
{
    struct id digest;
    if (!manifest_named(event, &digest) || library_find(library, true, &digest))
        return true;
    struct json members = json_of(json);
    struct json_string key;
    for (bool more = json_object(&members, &key); more; more = json_next_member(&members, &key)) {
        if (!json_string_is(key, "rules"))
            json_skip(&members, JSON_SKIP_DEPTH_MAX);
        else if (!add_documents(library, &members))
            return false;
    }
    char why[SANKI_ERROR_SIZE];
    struct text manifest = library_document(library, &digest);
    struct sanki_rules *rules = manifest.size > 0 ? sanki_rules_load(manifest.bytes, manifest.size,
                                                                     find_table, library, why)
                                                  : NULL;
    return !rules || library_add_manifest(library, &digest, rules, NULL);
}
