/* Kind 3418. */
#include "validator/forms.h"

enum {
    RATING_DISTANCE_MAX = 1000
};

static bool variants_read(struct open_challenge *challenge, const struct event *event)
{
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        if (!tag_is(tag, "variant"))
            continue;
        bool own = text_is(tag_item(tag, 1), "self");
        struct text *variant = own ? &challenge->own_variant : &challenge->other_variant;
        if ((!own && !text_is(tag_item(tag, 1), "opponent")) || variant->size > 0 ||
            tag->count != 3 || !is_identifier(tag->items[2]))
            return false;
        *variant = tag->items[2];
    }
    return true;
}

static bool filter_conforms(const struct tag *tag)
{
    struct text mode = tag_item(tag, 1);
    if (text_is(mode, "everyone") || text_is(mode, "following"))
        return tag->count == 2;
    uint64_t distance;
    struct id authority;
    return text_is(mode, "rating") && tag->count == 6 && decimal_parse(&distance, tag->items[2]) &&
           distance >= 1 && distance <= RATING_DISTANCE_MAX &&
           id_parse(&authority, tag->items[3]) &&
           (text_is(tag->items[4], "3426") || text_is(tag->items[4], "3427")) &&
           (text_is(tag->items[5], "pergame") || text_is(tag->items[5], "pervariant"));
}

const char *open_challenge_read(struct open_challenge *challenge, const struct event *event)
{
    *challenge = (struct open_challenge){.event = event};
    const char *fault = offer_read(&challenge->terms, event, 0,
                                   (struct parties){"matchmaker", &challenge->matchmaker, 1});
    if (fault)
        return fault;
    if (!variants_read(challenge, event))
        return "it may have one variant for self and one for opponent, each an identifier";
    const struct tag *filter = NULL;
    if (tags_named(event, "filter", &filter) > 1 || (filter && !filter_conforms(filter)))
        return "it may have one filter: everyone, following or a complete rating";
    if (event->content.size > 0)
        return "its content must be empty";
    return challenge_read(&challenge->accept_until, event);
}
