#include "validator/forms.h"

bool kind_sets_up(unsigned kind)
{
    return (kind >= KIND_RULE_SYSTEM && kind <= KIND_DIRECT_CHALLENGE) || kind == KIND_GAME_SESSION;
}

bool kind_starts_game(unsigned kind)
{
    return kind_sets_up(kind) && kind != KIND_RULE_SYSTEM;
}

bool kind_describes_author(unsigned kind)
{
    return kind == 0 || kind == 3 || kind == 10000 || kind == 10002 || kind == 30420;
}

bool kind_is_play(unsigned kind)
{
    return kind == KIND_PLY || kind == KIND_CONCLUSION;
}

bool kind_is_sanki(unsigned kind)
{
    return kind_sets_up(kind) || kind_is_play(kind) || kind == KIND_ATTESTATION;
}

bool kind_is_evidence(unsigned kind)
{
    return kind_is_sanki(kind) && kind != KIND_RULE_SYSTEM && kind != KIND_OPEN_CHALLENGE;
}

bool kind_is_deletion(unsigned kind)
{
    return kind == KIND_DELETION || kind == KIND_ERASURE;
}

bool deletion_target(struct id *id, struct text value)
{
    return hex_decode_any_case(id->bytes, sizeof *id, text_without(value, "0x"));
}

bool kind_is_timed(unsigned kind)
{
    return kind == KIND_DIRECT_CHALLENGE || kind == KIND_GAME_SESSION || kind_is_play(kind);
}

struct id event_subject(const struct event *event)
{
    struct id subject = event->id;
    if (kind_is_play(event->kind))
        tags_marked(event, "e", "game_session", &subject, 1);
    else if (event->kind == KIND_ATTESTATION)
        tags_marked(event, "e", "attests", &subject, 1);
    else if (event->kind == KIND_GAME_SESSION)
        game_session_founding(event, &subject);
    return subject;
}

const char *kind_name(unsigned kind)
{
    switch (kind) {
    case KIND_ATTESTATION:
        return "Timestamp Attestation";
    case KIND_RULE_SYSTEM:
        return "Rule System";
    case KIND_OPEN_CHALLENGE:
        return "Open Challenge";
    case KIND_PAIRING:
        return "Pairing";
    case KIND_DIRECT_CHALLENGE:
        return "Direct Challenge";
    case KIND_GAME_SESSION:
        return "Game Session";
    case KIND_PLY:
        return "Ply";
    case KIND_CONCLUSION:
        return "Conclusion";
    default:
        return "event";
    }
}
