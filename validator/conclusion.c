/* Kind 3425. */
#include "validator/forms.h"

static bool split_read(struct conclusion *conclusion, const struct event *event)
{
    struct text texts[2];
    uint64_t first;
    uint64_t second;
    if (!tags_per_player(event, "result", conclusion->players, texts) ||
        !decimal_parse(&first, texts[0]) || !decimal_parse(&second, texts[1]) || first > 100 ||
        second != 100 - first)
        return false;
    conclusion->claim = (struct claim){.first = (int)first, .second = (int)second};
    return true;
}

const char *conclusion_read(struct conclusion *conclusion, const struct event *event)
{
    struct id session;
    if (!tag_sole_marked(event, "e", "game_session", &session))
        return "it must have exactly one e tag, marked game_session";
    const char *fault = players_read(event, conclusion->players);
    if (fault)
        return fault;
    if (tags_named(event, "p", NULL) != 2)
        return "it must have no p tag but the two players";
    if (player_index(conclusion->players, &event->pubkey) < 0)
        return "its signer is not one of the players that it names";
    if (!split_read(conclusion, event))
        return "it must give each player exactly one result, decimals that sum to 100";
    if (!claim_name(&conclusion->claim, event->content))
        return "its content must be a status of 1 to 32 lowercase letters";
    if (!nonce_is_honoured(event))
        return "it must have exactly one nonce, whose target its id meets";
    return event->created_at < SANKI_TIME_LIMIT ? NULL : "its date is out of range";
}
