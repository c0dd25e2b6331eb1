/* Kind 3419. */
#include "validator/forms.h"

const char *pairing_read(struct founding *founding, const struct event *event)
{
    *founding = (struct founding){.event = event, .seat = SANKI_FIRST};
    if (tags_marked(event, "e", "open_challenge", founding->open_challenges, 2) != 2 ||
        id_equal(&founding->open_challenges[0], &founding->open_challenges[1]))
        return "it must name exactly two Open Challenges";
    const char *fault =
        offer_read(&founding->terms, event, 2, (struct parties){"player", founding->players, 2});
    if (fault)
        return fault;
    if (!players_seat(event, founding->players))
        return "it must seat one player first and one second";
    /* No Open Challenge could agree to it, so the session is void whether or not they are held. */
    if (founding->terms.designation.attested &&
        player_index(founding->players, &founding->terms.designation.timestamper) >= 0)
        return "its timestamper is a player";
    if (!tags_per_player(event, "variant", founding->players, founding->variants) ||
        !is_identifier(founding->variants[0]) || !is_identifier(founding->variants[1]))
        return "it must give each player exactly one variant, an identifier";
    if (!deadline_read(&founding->deadline, event, "found_until"))
        return "it must have exactly one found_until, a decimal later than its own date";
    return event->content.size > 0 ? "its content must be empty" : NULL;
}

static bool grants(struct text wanted, struct text variant)
{
    return wanted.size == 0 || text_equal(wanted, variant);
}

const char *pairing_respects(const struct founding *pairing, const struct open_challenge *challenge)
{
    int seat = player_index(pairing->players, &challenge->event->pubkey);
    if (seat < 0)
        return "the challenger is not one of the players";
    if (!id_equal(&challenge->matchmaker, &pairing->event->pubkey))
        return "the matchmaker differs";
    if (!time_controls_equal(pairing->event, challenge->event))
        return "the time control differs";
    if (!grants(challenge->own_variant, pairing->variants[seat]) ||
        !grants(challenge->other_variant, pairing->variants[!seat]))
        return "a variant differs";
    if (pairing->event->created_at > challenge->accept_until)
        return "it came after accept_until";
    return terms_compare(&pairing->terms, &challenge->terms);
}
