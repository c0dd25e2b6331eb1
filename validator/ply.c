/* Kind 3423. */
#include "validator/forms.h"

const char *ply_read(struct ply *ply, const struct event *event)
{
    struct id session;
    if (!tag_sole_marked(event, "e", "game_session", &session))
        return "it must have exactly one e tag, marked game_session";
    if (!tag_sole_marked(event, "p", "opponent", &ply->opponent) ||
        id_equal(&ply->opponent, &event->pubkey))
        return "it must have exactly one p tag, the opponent";

    struct text text;
    uint64_t step;
    if (!tag_sole(event, "step", &text) || !decimal_parse(&step, text) || step < 1 ||
        step > INT32_MAX)
        return "it must have exactly one step, a decimal from 1";
    ply->step = (uint32_t)step;

    const struct tag *draw = NULL;
    if (tags_named(event, "draw", &draw) > 1 || (draw && draw->count > 1))
        return "it may have one draw tag, with no value";
    ply->draw = draw != NULL;

    if (!nonce_is_honoured(event))
        return "it must have exactly one nonce, whose target its id meets";
    if (event->content.size == 0 || !prose_is_clean(event->content, SANKI_CONTENT_MAX, PROSE_PLY))
        return "its content must be 1 to 256 characters, with no control characters";
    return event->created_at < SANKI_TIME_LIMIT ? NULL : "its date is out of range";
}
