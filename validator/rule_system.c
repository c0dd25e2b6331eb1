/* Kind 3417. */
#include "validator/forms.h"

const char *rule_system_read(struct rule_system *system, const struct event *event)
{
    struct text digest;
    if (!tag_sole(event, "game", &system->game) || !is_identifier(system->game))
        return "it must have exactly one game, an identifier";
    if (!tag_sole(event, "x", &digest) || !id_parse(&system->module, digest))
        return "it must have exactly one x, a SHA-256 in lowercase hex";
    if (!tag_sole(event, "abi", &system->abi) || system->abi.size == 0)
        return "it must have exactly one abi";
    if (tags_named(event, "nonce", NULL) != 1)
        return "it must have exactly one nonce";
    if (tags_named(event, "spec", NULL) > 1 || tags_named(event, "source", NULL) > 1)
        return "it may have only one spec and one source";
    return event_tag(event, "expiration") ? "it must not have an expiration" : NULL;
}
