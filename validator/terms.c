#include "validator/terms.h"

#include "validator/kinds.h"

#include <inttypes.h>

static const char *rules_read(struct rules_reference *rules, const struct event *event,
                              size_t references)
{
    const struct tag *manifest = NULL;
    size_t manifests = tags_named(event, "rules", &manifest);
    size_t systems = tags_marked(event, "e", "rules", &rules->id, 1);
    /* Beside a Rule System, a `rules` tag is one more tag that Sashité's client ignores. */
    rules->manifest = systems == 0;
    if (systems > 1 ||
        (rules->manifest && (manifests != 1 || !id_parse(&rules->id, tag_item(manifest, 1)))))
        return "it must have exactly one rules reference";
    if (tags_named(event, "e", NULL) != references + systems)
        return "it has an e tag that does not belong";
    return NULL;
}

const char *terms_read(struct terms *terms, const struct event *event, size_t references)
{
    *terms = (struct terms){0};
    size_t timestampers =
        tags_marked(event, "p", "timestamper", &terms->designation.timestamper, 1);
    const struct tag *relay = NULL;
    size_t relays = tags_named(event, "timing_relay", &relay);
    terms->designation.attested = timestampers > 0;
    terms->designation.relay = relay ? tag_item(relay, 1) : text_of("");
    if (relays + timestampers != 1)
        return "it must designate exactly one timing relay or timestamper";
    if (relay && !text_starts(terms->designation.relay, "wss://") &&
        !text_starts(terms->designation.relay, "ws://"))
        return "its timing relay must start with wss:// or ws://";
    if (!tag_sole(event, "game", &terms->game) || !is_identifier(terms->game))
        return "it must have exactly one game, an identifier";
    return rules_read(&terms->rules, event, references);
}

static bool period_read(struct sanki_period *period, const struct tag *tag)
{
    uint64_t values[3] = {0};
    if (tag->count < 2 || tag->count > 4)
        return false;
    for (size_t i = 1; i < tag->count; i++)
        if (!decimal_parse(&values[i - 1], tag->items[i]) || values[i - 1] >= SANKI_TIME_LIMIT)
            return false;
    *period = (struct sanki_period){values[0], values[1], (uint32_t)values[2]};
    return tag->count == 4 ? values[2] >= 1 && values[2] <= INT32_MAX : values[0] > 0;
}

static const struct tag *next_period(const struct event *event, size_t *at)
{
    while (*at < event->tag_count)
        if (tag_is(&event->tags[(*at)++], "time_control"))
            return &event->tags[*at - 1];
    return NULL;
}

static bool time_control_conforms(const struct event *event)
{
    size_t at = 0;
    size_t count = 0;
    struct sanki_period period;
    for (const struct tag *tag; (tag = next_period(event, &at)); count++)
        if (!period_read(&period, tag))
            return false;
    return count > 0;
}

void time_control_read(const struct event *event, struct buffer *periods)
{
    size_t at = 0;
    struct sanki_period period;
    for (const struct tag *tag; (tag = next_period(event, &at)) && period_read(&period, tag);)
        buffer_add(periods, &period, sizeof period);
}

void time_control_write(const struct event *event, size_t limit, struct buffer *out)
{
    size_t at = 0;
    size_t count = 0;
    struct sanki_period period;
    buffer_add_char(out, '[');
    for (const struct tag *tag;
         count < limit && (tag = next_period(event, &at)) && period_read(&period, tag);) {
        buffer_printf(out, "%s{\"duration\":%" PRIu64 ",\"increment\":%" PRIu64 ",\"plies\":",
                      count++ > 0 ? "," : "", period.duration, period.increment);
        if (period.plies > 0)
            buffer_printf(out, "%" PRIu32 "}", period.plies);
        else
            buffer_add_string(out, "null}");
    }
    buffer_add_char(out, ']');
}

bool time_controls_equal(const struct event *a, const struct event *b)
{
    for (size_t at_a = 0, at_b = 0;;) {
        const struct tag *one = next_period(a, &at_a);
        const struct tag *other = next_period(b, &at_b);
        if (!one || !other)
            return !one && !other;
        for (size_t i = 1; i < 4; i++)
            if (!text_equal(tag_item(one, i), tag_item(other, i)))
                return false;
    }
}

const char *offer_read(struct terms *terms, const struct event *event, size_t references,
                       struct parties parties)
{
    size_t named = 0;
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        struct id pubkey;
        if (!tag_is(tag, "p"))
            continue;
        bool timestamper = text_is(tag_item(tag, 3), "timestamper");
        if (!timestamper && !text_is(tag_item(tag, 3), parties.role))
            return "one of its p tags has a role that does not belong";
        bool lowercase = id_parse(&pubkey, tag->items[1]);
        if (!lowercase && !hex_decode_any_case(pubkey.bytes, sizeof pubkey, tag->items[1]))
            return "one of its p tags is not a public key";
        if (id_equal(&pubkey, &event->pubkey) &&
            (!timestamper || event->kind == KIND_OPEN_CHALLENGE))
            return "it names its own signer";
        if (timestamper)
            continue;
        /* Sashité's client reads a matchmaker in upper case, and passes over such a timestamper. */
        if (!lowercase && event->kind != KIND_OPEN_CHALLENGE)
            return "it names a player in upper case";
        if (named++ < parties.count)
            parties.pubkeys[named - 1] = pubkey;
    }
    if (named != parties.count)
        return "its p tags name too few or too many parties";
    if (!time_control_conforms(event))
        return "its time control is missing, ill-formed or out of range";
    return terms_read(terms, event, references);
}

bool deadline_read(uint64_t *deadline, const struct event *event, const char *name)
{
    struct text text;
    return tag_sole(event, name, &text) && decimal_parse(deadline, text) &&
           *deadline > event->created_at;
}

const char *challenge_read(uint64_t *accept_until, const struct event *event)
{
    if (!deadline_read(accept_until, event, "accept_until"))
        return "it must have exactly one accept_until, a decimal later than its own date";
    if (!nonce_is_honoured(event))
        return "it must have exactly one nonce, whose target its id meets";
    return event_tag(event, "expiration") ? "it must not have an expiration" : NULL;
}

const char *terms_compare(const struct terms *a, const struct terms *b)
{
    if (!text_equal(a->game, b->game))
        return "the game differs";
    if (a->rules.manifest != b->rules.manifest || !id_equal(&a->rules.id, &b->rules.id))
        return "the rules reference differs";
    if (!text_equal(a->designation.relay, b->designation.relay) ||
        !id_equal(&a->designation.timestamper, &b->designation.timestamper))
        return "the timing designation differs";
    return NULL;
}
