#include "cli/strfry/deletion.h"

#include "validator/kinds.h"

static const char blocked[] = "blocked: this relay keeps the evidence of Sanki games";
static const char unsure[] = "error: cannot tell now whether that is Sanki evidence; try again";

/* A `k` value and an address both start with a kind. */
static bool names_evidence_kind(const struct tag *tag)
{
    struct json json = json_of(tag_item(tag, 1));
    uint64_t kind;
    return (tag_is(tag, "k") || tag_is(tag, "a")) && json_uint(&json, &kind) &&
           kind <= UINT16_MAX && kind_is_evidence((unsigned)kind);
}

/* Lists the ids that the memory says nothing about. */
static const char *sort_targets(const struct event *deletion, const struct memory *memory,
                                struct buffer *unknown)
{
    for (size_t i = 0; i < deletion->tag_count; i++) {
        const struct tag *tag = &deletion->tags[i];
        struct id id;
        if (names_evidence_kind(tag))
            return blocked;
        if (!tag_is(tag, "e"))
            continue;
        /* strfry reads either case, and takes `0x` and 62 digits for the start of an id. */
        if (!hex_decode_any_case(id.bytes, sizeof id.bytes, tag_item(tag, 1)))
            return "invalid: an e tag of the deletion is not 64 hex digits";
        if (memory_has_harmless(memory, &id))
            continue;
        if (memory_has_evidence(memory, &id))
            return blocked;
        buffer_add(unknown, &id, sizeof id);
    }
    return unknown->failed ? unsure : NULL;
}

static const char *screen_unknown(const struct id *ids, size_t count, const struct id *author,
                                  struct memory *memory, struct adviser *adviser, int64_t now)
{
    enum advice advice = adviser_holds_evidence(adviser, ids, count);
    if (advice == ADVICE_YES)
        return blocked;
    if (advice == ADVICE_NONE || !memory_is_complete(memory, now))
        return unsure;
    /* An id may name an event that is yet to come, and strfry may store the two in either order. */
    for (size_t i = 0; i < count; i++) {
        if (!memory_add_doomed(memory, &ids[i], author, now))
            return unsure;
        if (memory_has_evidence(memory, &ids[i]))
            return blocked;
    }
    return NULL;
}

const char *deletion_screen(const struct event *deletion, struct memory *memory,
                            struct adviser *adviser, int64_t now)
{
    struct buffer unknown = {0};
    const char *refusal = sort_targets(deletion, memory, &unknown);
    if (!refusal && unknown.size > 0)
        refusal = screen_unknown((struct id *)unknown.bytes, unknown.size / sizeof(struct id),
                                 &deletion->pubkey, memory, adviser, now);
    buffer_finish(&unknown);
    return refusal;
}
