#include "daemon/club/policy.h"

#include "storage/identities.h"
#include "storage/lookup.h"
#include "storage/members.h"
#include "validator/kinds.h"
#include "validator/tags.h"

#include <stdio.h>

enum {
    KIND_REACTION = 7,
    KIND_RATING = 3426,
    KIND_OTHER_RATING = 3427
};

static bool refuse(struct refusal *refusal, const char *text)
{
    snprintf(refusal->text, sizeof refusal->text, "%s", text);
    return false;
}

/* Matchmakers learn from a deletion request that a challenge is withdrawn; it deletes nothing. */
static bool apps_use(unsigned kind)
{
    return kind_is_sanki(kind) || kind_describes_author(kind) || kind == KIND_DELETION ||
           kind == KIND_REACTION || kind == KIND_RATING || kind == KIND_OTHER_RATING ||
           kind == KIND_LABEL || kind == KIND_RESULT;
}

static bool is_member(const struct config *config, struct store *store, const struct id *pubkey)
{
    return ids_have(config->members, config->member_count, pubkey) ||
           store_is_member(store, pubkey);
}

/* A matchmaker need not be a member, but those whom it pairs must. */
static bool is_among_members(const struct config *config, struct store *store,
                             const struct event *event)
{
    struct id players[2];
    if (config->member_count == 0 && !store_has_members(store))
        return true;
    if (event->kind == KIND_OPEN_CHALLENGE || event->kind == KIND_DIRECT_CHALLENGE)
        return is_member(config, store, &event->pubkey);
    return tags_marked(event, "p", "player", players, 2) == 2 &&
           is_member(config, store, &players[0]) && is_member(config, store, &players[1]);
}

/*
 * Sashité's apps mine only the kinds whose form has a nonce. A player's move is let off too:
 * refusing it would lose him the game, and min_pow may have been raised since it began.
 */
static bool needs_work(struct store *store, const struct event *event)
{
    if (!kind_is_play(event->kind))
        return event->kind == KIND_OPEN_CHALLENGE || event->kind == KIND_DIRECT_CHALLENGE ||
               !apps_use(event->kind);
    struct id session = event_subject(event);
    return !store_is_playing(store, &session, &event->pubkey);
}

static bool allows(const struct config *config, struct store *store, const struct event *event,
                   struct refusal *refusal)
{
    unsigned bits = id_leading_zero_bits(&event->id);
    if (bits < config->min_pow && needs_work(store, event)) {
        snprintf(refusal->text, sizeof refusal->text, "pow: difficulty %u is less than %d", bits,
                 (int)config->min_pow);
        return false;
    }
    if (kind_starts_game(event->kind) && !is_among_members(config, store, event))
        return refuse(refusal, "restricted: only the club's members can start games here");
    /* Anyone may have kept a copy of a result or notice that we have since withdrawn. */
    if ((event->kind == KIND_RESULT || event->kind == KIND_LABEL) &&
        store_has_used_key(store, &event->pubkey))
        return refuse(refusal, "blocked: this relay publishes that key's events itself");
    return true;
}

bool policy_allows(const struct config *config, struct store *store, const struct event *event,
                   struct refusal *refusal)
{
    if (event->kind == KIND_AUTHENTICATION ||
        (!apps_use(event->kind) && !config_has_extra_kind(config, event->kind)))
        return refuse(refusal, "blocked: this relay keeps only Sanki's kinds");
    /* Moves are most of the traffic, and this spares them a transaction. */
    if (kind_is_play(event->kind) && id_leading_zero_bits(&event->id) >= config->min_pow)
        return true;
    store_begin_reading(store);
    bool allowed = allows(config, store, event, refusal);
    return store_commit(store) ? allowed : refuse(refusal, "error: the database cannot be read");
}
