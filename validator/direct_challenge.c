/* Kind 3420. */
#include "validator/forms.h"

enum {
    GREETING_MAX = 255
};

static bool variants_read(struct founding *founding, const struct event *event)
{
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        struct id pubkey;
        if (!tag_is(tag, "variant"))
            continue;
        if (tag->count != 3 || !id_parse(&pubkey, tag->items[1]) || !is_identifier(tag->items[2]))
            return false;
        int index = player_index(founding->players, &pubkey);
        if (index < 0 || founding->variants[index].size > 0)
            return false;
        founding->variants[index] = tag->items[2];
    }
    return true;
}

const char *direct_challenge_read(struct founding *founding, const struct event *event)
{
    *founding = (struct founding){.event = event, .players = {event->pubkey}};
    size_t rematches = tags_marked(event, "e", "rematch_of", NULL, 0);
    if (rematches > 1 || tags_marked(event, "e", "concluded_by", NULL, 0) != rematches)
        return "a rematch must have exactly one rematch_of and one concluded_by";
    const char *fault = offer_read(&founding->terms, event, 2 * rematches,
                                   (struct parties){"opponent", &founding->players[1], 1});
    if (fault)
        return fault;
    if (founding->terms.designation.attested &&
        player_index(founding->players, &founding->terms.designation.timestamper) >= 0)
        return "its timestamper is a player";
    if (!variants_read(founding, event))
        return "it may have one variant for each player, an identifier";

    const struct tag *seat = NULL;
    size_t seats = tags_named(event, "seat", &seat);
    founding->seat = seat ? seat_parse(tag_item(seat, 1)) : -1;
    if (seats > 1 || (seat && founding->seat < 0))
        return "it may have one seat, first or second";
    if (rematches && (!seat || founding->variants[0].size == 0 || founding->variants[1].size == 0))
        return "a rematch must fix the seat and both variants";
    if (!prose_is_clean(event->content, GREETING_MAX, PROSE_CHALLENGE))
        return "its content must be at most 255 characters, with no control characters";
    return challenge_read(&founding->deadline, event);
}
