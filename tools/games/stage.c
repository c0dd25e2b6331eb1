#include "tools/games/stage.h"

#include "base/sha256.h"
#include "validator/kinds.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define RULE_SYSTEM "000006e9da2118b7fdcdb87e13f0e30b1120676957b0b5ca9932e7b4756f9322"

enum {
    OFFER_SECONDS = 3600
};

static const char *const seats[] = {"first", "second"};

/* One act, and what all of its tags need. */
struct scene {
    struct stage *stage;
    struct event *event;
    struct game *game;
    const struct act *act;
    const char *relay;
    struct id_hex players[2];
};

struct decimal {
    char text[21];
};

static struct decimal decimal(uint64_t value)
{
    struct decimal digits;
    snprintf(digits.text, sizeof digits.text, "%" PRIu64, value);
    return digits;
}

static struct signer *signer_named(const char *role, uint64_t number)
{
    char name[64];
    int size = snprintf(name, sizeof name, "sanki-games %s %" PRIu64, role, number);
    return signer_create(sha256(name, (size_t)size).bytes);
}

bool stage_init(struct stage *stage, const struct games_options *options)
{
    *stage = (struct stage){.options = options,
                            .players = calloc(options->players, sizeof(struct signer *)),
                            .matchmaker = signer_named("matchmaker", 0),
                            .timestamper = signer_named("timestamper", 0),
                            .nonces = {~options->seed}};
    return stage->players && stage->matchmaker && stage->timestamper;
}

void stage_finish(struct stage *stage)
{
    for (uint64_t i = 0; stage->players && i < stage->options->players; i++)
        signer_destroy(stage->players[i]);
    free(stage->players);
    signer_destroy(stage->matchmaker);
    signer_destroy(stage->timestamper);
    event_finish(&stage->event);
}

static void refer(const struct scene *scene, const struct id *id, const char *marker)
{
    event_add_tag(scene->event, "e", id_hex(id).text, scene->relay, marker, NULL);
}

static void name_role(const struct scene *scene, const char *pubkey, const char *role)
{
    event_add_tag(scene->event, "p", pubkey, scene->relay, role, NULL);
}

static void add_terms(const struct scene *scene)
{
    if (scene->game->script.attested)
        name_role(scene, id_hex(signer_pubkey(scene->stage->timestamper)).text, "timestamper");
    else
        event_add_tag(scene->event, "timing_relay", scene->relay, NULL);
    event_add_tag(scene->event, "game", "sanki", NULL);
    event_add_tag(scene->event, "e", RULE_SYSTEM, scene->relay, "rules", NULL);
}

static void add_offer(const struct scene *scene, const char *deadline)
{
    const struct sanki_period *period = &scene->game->script.period;
    uint64_t until = scene->event->created_at + OFFER_SECONDS + 2 * period->increment;
    add_terms(scene);
    event_add_tag(scene->event, "time_control", decimal(period->duration).text,
                  decimal(period->increment).text, NULL);
    event_add_tag(scene->event, deadline, decimal(until).text, NULL);
}

static void add_players(const struct scene *scene)
{
    for (size_t seat = 0; seat < 2; seat++)
        name_role(scene, scene->players[seat].text, "player");
    for (size_t seat = 0; seat < 2; seat++)
        event_add_tag(scene->event, "seat", scene->players[seat].text, seats[seat], NULL);
}

static void add_variants(const struct scene *scene)
{
    for (size_t seat = 0; seat < 2; seat++)
        event_add_tag(scene->event, "variant", scene->players[seat].text,
                      scene->game->script.variants[seat], NULL);
}

/* Each of these adds its kind's tags, but for the nonce, and returns the content. */

static const char *open_challenge(const struct scene *scene)
{
    name_role(scene, id_hex(signer_pubkey(scene->stage->matchmaker)).text, "matchmaker");
    add_offer(scene, "accept_until");
    event_add_tag(scene->event, "variant", "self", scene->game->script.variants[scene->act->seat],
                  NULL);
    return "";
}

static const char *pairing(const struct scene *scene)
{
    for (size_t seat = 0; seat < 2; seat++)
        refer(scene, &scene->game->challenges[seat], "open_challenge");
    add_players(scene);
    add_variants(scene);
    add_offer(scene, "found_until");
    return "";
}

static const char *direct_challenge(const struct scene *scene)
{
    name_role(scene, scene->players[!scene->act->seat].text, "opponent");
    add_offer(scene, "accept_until");
    add_variants(scene);
    event_add_tag(scene->event, "seat", seats[scene->act->seat], NULL);
    return "";
}

static const char *game_session(const struct scene *scene)
{
    const struct game *game = scene->game;
    refer(scene, &game->founding, game->script.paired ? "pairing" : "direct_challenge");
    add_terms(scene);
    add_players(scene);
    add_variants(scene);
    return game->script.feen;
}

static const char *ply(const struct scene *scene)
{
    refer(scene, &scene->game->session, "game_session");
    name_role(scene, scene->players[!scene->act->seat].text, "opponent");
    event_add_tag(scene->event, "step", decimal(scene->act->step).text, NULL);
    if (scene->act->draw)
        event_add_tag(scene->event, "draw", NULL);
    return scene->act->content;
}

static const char *conclusion(const struct scene *scene)
{
    const struct game *game = scene->game;
    const struct act *act = scene->act;
    refer(scene, act->deed == DEED_RIVAL_CLAIM ? &game->rival : &game->session, "game_session");
    add_players(scene);
    for (size_t seat = 0; seat < 2; seat++)
        event_add_tag(scene->event, "result", scene->players[seat].text,
                      decimal(act->claimed.result[seat]).text, NULL);
    return sanki_status_name(act->claimed.status);
}

static const struct {
    enum kind kind;
    const char *(*compose)(const struct scene *scene);
} deeds[] = {
    [DEED_OPEN_CHALLENGE] = {KIND_OPEN_CHALLENGE, open_challenge},
    [DEED_PAIRING] = {KIND_PAIRING, pairing},
    [DEED_DIRECT_CHALLENGE] = {KIND_DIRECT_CHALLENGE, direct_challenge},
    [DEED_GAME_SESSION] = {KIND_GAME_SESSION, game_session},
    [DEED_RIVAL_SESSION] = {KIND_GAME_SESSION, game_session},
    [DEED_PLY] = {KIND_PLY, ply},
    [DEED_FALSE_CLAIM] = {KIND_CONCLUSION, conclusion},
    [DEED_RIVAL_CLAIM] = {KIND_CONCLUSION, conclusion},
    [DEED_TRUE_CLAIM] = {KIND_CONCLUSION, conclusion},
    [DEED_REDUNDANT_CLAIM] = {KIND_CONCLUSION, conclusion},
};

static bool compose(const struct scene *scene)
{
    enum kind kind = deeds[scene->act->deed].kind;
    event_begin(scene->event);
    scene->event->kind = kind;
    const char *content = deeds[scene->act->deed].compose(scene);
    /* A challenge's nonce alone keeps two games of the same players and second apart. */
    uint64_t nonce = dice_roll(&scene->stage->nonces) >> (kind == KIND_PLY ? 40 : 8);
    if (kind != KIND_PAIRING && scene->act->deed != DEED_GAME_SESSION)
        event_add_tag(scene->event, "nonce", decimal(nonce).text, "0", NULL);
    return event_end(scene->event, text_of(content));
}

/* Within one second the smaller id wins, so an event that is meant to lose needs a greater. */
static bool compose_after(const struct scene *scene, const struct id *winner)
{
    struct id id;
    do {
        if (!compose(scene) || !event_hash(scene->event, &id))
            return false;
    } while (id_compare(&id, winner) <= 0);
    return true;
}

static void remember(struct game *game, const struct act *act, const struct id *id)
{
    if (act->deed == DEED_OPEN_CHALLENGE)
        game->challenges[act->seat] = *id;
    else if (act->deed == DEED_PAIRING || act->deed == DEED_DIRECT_CHALLENGE)
        game->founding = *id;
    else if (act->deed == DEED_GAME_SESSION)
        game->session = *id;
    else if (act->deed == DEED_RIVAL_SESSION)
        game->rival = *id;
    else if (act->deed == DEED_TRUE_CLAIM)
        game->conclusion = *id;
}

bool stage_perform(struct stage *stage, struct game *game, const struct act *act, uint64_t time)
{
    struct scene scene = {stage, &stage->event, game, act, .relay = stage->options->relay};
    for (size_t seat = 0; seat < 2; seat++) {
        struct signer **player = &stage->players[game->script.players[seat]];
        if (!*player && !(*player = signer_named("player", game->script.players[seat])))
            return false;
        scene.players[seat] = id_hex(signer_pubkey(*player));
    }
    const struct signer *signer = act->deed == DEED_PAIRING
                                      ? stage->matchmaker
                                      : stage->players[game->script.players[act->seat]];
    stage->event.pubkey = *signer_pubkey(signer);
    stage->event.created_at = time;
    bool composed = act->deed == DEED_RIVAL_SESSION     ? compose_after(&scene, &game->session)
                    : act->deed == DEED_REDUNDANT_CLAIM ? compose_after(&scene, &game->conclusion)
                                                        : compose(&scene);
    if (!composed || !signer_sign(signer, &stage->event))
        return false;
    remember(game, act, &stage->event.id);
    return true;
}

bool stage_attest(struct stage *stage)
{
    struct event *event = &stage->event;
    event_begin(event);
    event->kind = KIND_ATTESTATION;
    event_add_tag(event, "e", id_hex(&event->id).text, stage->options->relay, "attests", NULL);
    return event_end(event, text_of("")) && signer_sign(stage->timestamper, event);
}
