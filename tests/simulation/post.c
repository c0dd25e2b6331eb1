/* Writes and signs the events. A signature here is the id and the key, since real ones are slow. */
#include "base/id_map.h"
#include "base/sha256.h"
#include "nostr/keys.h"
#include "tests/simulation/game.h"
#include "tests/simulation/wrap.h"

#define RULE_SYSTEM "000006e9da2118b7fdcdb87e13f0e30b1120676957b0b5ca9932e7b4756f9322"

static const char *const seats[] = {"first", "second"};
static struct id_map posts;

static bool sign(struct event *event, const struct id *pubkey)
{
    event->pubkey = *pubkey;
    REQUIRE(event_hash(event, &event->id));
    memcpy(event->sig, &event->id, sizeof event->id);
    memcpy(event->sig + sizeof event->id, pubkey, sizeof *pubkey);
    return true;
}

WRAP(bool, signer_sign, const struct signer *signer, struct event *event)
{
    return sign(event, signer_pubkey(signer));
}

WRAP(bool, verifier_check, struct verifier *verifier, const struct id *id, const struct id *pubkey,
     const uint8_t sig[SIGNATURE_SIZE])
{
    (void)verifier;
    return memcmp(sig, id, sizeof *id) == 0 && memcmp(sig + sizeof *id, pubkey, sizeof *id) == 0;
}

struct id key_of(const struct game *game, int author)
{
    const int name[] = {author < STRANGER ? game->number : -1, author};
    return sha256(name, sizeof name);
}

static struct id_hex key_hex(const struct game *game, int author)
{
    struct id key = key_of(game, author);
    return id_hex(&key);
}

static struct decimal {
    char text[21];
} decimal(uint64_t value)
{
    struct decimal digits;
    snprintf(digits.text, sizeof digits.text, "%llu", (unsigned long long)value);
    return digits;
}

static void refer(struct post *post, const struct post *to, const char *marker)
{
    event_add_tag(&post->event, "e", id_hex(&to->event.id).text, "", marker, NULL);
}

static void name(struct post *post, int author, const char *role)
{
    event_add_tag(&post->event, "p", key_hex(post->game, author).text, "", role, NULL);
}

static void add_for_both(struct post *post, const char *tag, const char *first, const char *second)
{
    event_add_tag(&post->event, tag, key_hex(post->game, 0).text, first, NULL);
    event_add_tag(&post->event, tag, key_hex(post->game, 1).text, second, NULL);
}

static void add_players(struct post *post)
{
    name(post, 0, "player");
    name(post, 1, "player");
    add_for_both(post, "seat", seats[0], seats[1]);
}

static void add_terms(struct post *post)
{
    if (world.attested)
        name(post, TIMESTAMPER, "timestamper");
    else
        event_add_tag(&post->event, "timing_relay", TIMING_URL, NULL);
    event_add_tag(&post->event, "game", "sanki", NULL);
    event_add_tag(&post->event, "e", RULE_SYSTEM, "", "rules", NULL);
    if (post->kind != OPEN_CHALLENGE)
        add_for_both(post, "variant", "chess", "chess");
}

static void add_offer(struct post *post, const char *deadline)
{
    const struct sanki_period *period = &post->game->period;
    add_terms(post);
    event_add_tag(&post->event, "time_control", decimal(period->duration).text,
                  decimal(period->increment).text, NULL);
    event_add_tag(&post->event, deadline, decimal((uint64_t)post->stamp + 3600).text, NULL);
}

/* Adds the tags of its kind, and returns the content. */
static const char *compose(struct post *post)
{
    const struct game *game = post->game;
    struct event *event = &post->event;
    switch (post->kind) {
    case OPEN_CHALLENGE:
        name(post, MATCHMAKER, "matchmaker");
        add_offer(post, "accept_until");
        return "";
    case PAIRING:
        refer(post, game->challenges[0], "open_challenge");
        refer(post, game->challenges[1], "open_challenge");
        add_players(post);
        add_offer(post, "found_until");
        return "";
    case DIRECT_CHALLENGE:
        name(post, !post->author, "opponent");
        add_offer(post, "accept_until");
        event_add_tag(event, "seat", seats[post->author], NULL);
        return "";
    case GAME_SESSION:
        refer(post, game->founding, game->paired ? "pairing" : "direct_challenge");
        add_terms(post);
        add_players(post);
        return initial_position();
    case PLY:
        refer(post, post->about, "game_session");
        name(post, !post->author, "opponent");
        event_add_tag(event, "step", decimal((uint64_t)post->step).text, NULL);
        if (post->draw)
            event_add_tag(event, "draw", NULL);
        return post->move;
    case CONCLUSION:
        refer(post, post->about, "game_session");
        add_players(post);
        add_for_both(post, "result", decimal(post->claim.result[0]).text,
                     decimal(post->claim.result[1] + post->malformed).text);
        return sanki_status_name(post->claim.status);
    case ATTESTATION:
        refer(post, post->about, "attests");
        return "";
    case VANISH_REQUEST:
        event_add_tag(event, "relay", "ALL_RELAYS", NULL);
        return "";
    default: {
        uint64_t unknown = roll();
        struct id id = post->about ? post->about->event.id : sha256(&unknown, sizeof unknown);
        event_add_tag(event, "e", id_hex(&id).text, NULL);
        return "";
    }
    }
}

struct post *post_create(const struct post *draft)
{
    struct post *post = malloc(sizeof *post);
    REQUIRE(post);
    *post = *draft;
    struct game *game = post->game;
    struct event *event = &post->event;
    struct id key = key_of(game, post->author);

    event_begin(event);
    event->kind = (uint16_t)post->kind;
    event->created_at = (uint64_t)post->stamp;
    const char *content = compose(post);
    event_add_tag(event, "nonce", decimal(roll() >> 24).text, "0", NULL);
    if (post->expires)
        event_add_tag(event, "expiration", decimal((uint64_t)post->expires).text, NULL);
    REQUIRE(event_end(event, text_of(content)) && sign(event, &key) &&
            id_map_put(&posts, &event->id, (uintptr_t)post));
    event_write(event, &post->json);

    *(game->first ? &game->last->next : &game->first) = post;
    game->last = post;
    return post;
}

struct post *post_with_id(const struct id *id)
{
    return (struct post *)(uintptr_t)id_map_get(&posts, id);
}

void posts_destroy(void)
{
    for (struct game *game = games; game < games + GAMES; game++) {
        for (struct post *post; (post = game->first); free(post)) {
            game->first = post->next;
            event_finish(&post->event);
            buffer_finish(&post->json);
        }
    }
    id_map_finish(&posts);
    posts = (struct id_map){0};
}
