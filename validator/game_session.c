/* Kind 3422. */
#include "validator/forms.h"

enum {
    POSITION_MAX = 4096
};

bool game_session_founding(const struct event *event, struct id *founding)
{
    struct id id;
    size_t count = tags_marked(event, "e", "pairing", &id, 1) +
                   tags_marked(event, "e", "direct_challenge", &id, 1);
    if (count == 1)
        *founding = id;
    return count == 1;
}

static const char *seats_read(struct game_session *session, const struct event *event)
{
    const char *fault = players_read(event, session->players);
    if (!fault && (!tags_per_player(event, "variant", session->players, session->variants) ||
                   !is_identifier(session->variants[0]) || !is_identifier(session->variants[1])))
        return "it must give each player exactly one variant, an identifier";
    return fault;
}

void lineup_of(struct lineup *lineup, const struct game_session *session)
{
    *lineup = (struct lineup){.players = {session->players[0], session->players[1]}};
    for (int seat = 0; seat < 2; seat++)
        memcpy(lineup->variants[seat], session->variants[seat].bytes, session->variants[seat].size);
}

bool lineup_read(struct lineup *lineup, const struct event *game_session)
{
    struct game_session session;
    if (seats_read(&session, game_session))
        return false;
    lineup_of(lineup, &session);
    return true;
}

const char *game_session_read(struct game_session *session, const struct event *event)
{
    struct id founding;
    size_t pairings = tags_marked(event, "e", "pairing", NULL, 0);
    *session = (struct game_session){
        .event = event, .founding_kind = pairings > 0 ? KIND_PAIRING : KIND_DIRECT_CHALLENGE};
    if (!game_session_founding(event, &founding))
        return "it must name exactly one Pairing or Direct Challenge";
    const char *fault = terms_read(&session->terms, event, 1);
    if (fault || (fault = seats_read(session, event)))
        return fault;
    if (player_index(session->players, &event->pubkey) < 0)
        return "its signer is not one of its players";
    const struct tag *start = NULL;
    if (tags_named(event, "start_at", &start) > 1 ||
        (start && (!decimal_parse(&session->start_at, tag_item(start, 1)) ||
                   session->start_at >= SANKI_TIME_LIMIT)))
        return "it may have one start_at, a decimal in range";
    if (event->created_at >= SANKI_TIME_LIMIT)
        return "its date is out of range";
    return event->content.size == 0 || event->content.size > POSITION_MAX
               ? "its content must be the initial position"
               : NULL;
}

const char *game_session_respects(const struct game_session *session,
                                  const struct founding *founding)
{
    if (session->founding_kind != founding->event->kind)
        return "the founding is not of the kind that the marker says";
    int seat = player_index(session->players, &founding->players[0]);
    if (seat < 0 || !id_equal(&session->players[!seat], &founding->players[1]))
        return "the players differ";
    if (session->founding_kind == KIND_DIRECT_CHALLENGE &&
        !id_equal(&session->event->pubkey, &founding->players[1]))
        return "only the challenged player can accept";
    if (founding->seat >= 0 && founding->seat != seat)
        return "the seats differ";
    for (int i = 0; i < 2; i++)
        if (founding->variants[i].size > 0 &&
            !text_equal(founding->variants[i], session->variants[seat ^ i]))
            return "a variant differs";
    return terms_compare(&session->terms, &founding->terms);
}
