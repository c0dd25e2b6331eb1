#include "validator/publication.h"

#include "validator/game_summary.h"
#include "validator/tags.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    TAG_ITEMS_COPIED = 4
};

static const char label_namespace[] = "sanki.conclusion";

static void begin(struct event *event, enum kind kind)
{
    event_begin(event);
    event->kind = (uint16_t)kind;
}

static bool end_with(struct event *event, const struct judgement *judgement)
{
    struct buffer content = {0};
    judgement_write(judgement, &content);
    event_add_tag(event, "alt", judgement->message, NULL);
    bool built = !content.failed && event_end(event, buffer_text(&content));
    buffer_finish(&content);
    return built;
}

/* What has no meaning, which a player could make as long as he likes, is left out. */
static void copy_tag(struct event *event, const struct tag *tag)
{
    event_open_tag(event);
    for (size_t i = 0; i < tag->count && i < TAG_ITEMS_COPIED; i++)
        event_add_item(event, tag->items[i].size < RELAY_URL_MAX ? tag->items[i] : text_of(""));
}

/* Copies the tags whose name is one of the letters. */
static void copy_tags(struct event *event, const struct event *from, const char *letters)
{
    for (const struct tag *tag = from->tags; tag < from->tags + from->tag_count; tag++)
        if (tag->items[0].size == 1 && tag->items[0].bytes[0] &&
            strchr(letters, tag->items[0].bytes[0]))
            copy_tag(event, tag);
}

static void add_number(struct event *event, const char *name, int64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    event_add_tag(event, name, digits, NULL);
}

static void begin_label(struct event *event, const char *label)
{
    begin(event, KIND_LABEL);
    event_add_tag(event, "L", label_namespace, NULL);
    event_add_tag(event, "l", label, label_namespace, NULL);
}

bool notice_build(struct event *event, const struct ruling *ruling,
                  const struct judgement *judgement, int64_t issue)
{
    begin_label(event, "invalid");
    /* Else it could have the id of one that was deleted in the same second. */
    if (issue > 1)
        add_number(event, "issue", issue);
    event_add_tag(event, "e", id_hex(&judgement->conclusion).text, ruling->relay_name, NULL);
    event_add_tag(event, "k", "3425", NULL);
    event_add_tag(event, "E", id_hex(&judgement->session).text, NULL);
    for (int seat = 0; seat < 2; seat++)
        event_add_tag(event, "P", id_hex(&ruling->lineup.players[seat]).text, NULL);
    event_add_tag(event, "reason", reason_name(judgement->reason), NULL);
    return end_with(event, judgement);
}

bool notice_deletion_build(struct event *event, const struct id *ids, size_t count)
{
    begin(event, KIND_DELETION);
    for (size_t i = 0; i < count; i++)
        event_add_tag(event, "e", id_hex(&ids[i]).text, NULL);
    event_add_tag(event, "k", "1985", NULL);
    return event_end(event, text_of("New evidence changed the judgement."));
}

bool notice_retraction_build(struct event *event, const struct event *notice,
                             const struct judgement *judgement)
{
    begin_label(event, "retracted");
    /* Whoever found the notice by its tags finds this too. */
    copy_tags(event, notice, "ekEP");
    event_add_tag(event, "retracts", id_hex(&notice->id).text, NULL);
    event_add_tag(event, "reason", reason_name(judgement->reason), NULL);
    return end_with(event, judgement);
}

/* What a reader would otherwise need the Game Session and its founding for. */
static void describe_game(struct event *event, const struct ruling *ruling, int64_t cutoff)
{
    const struct game_facts *facts = &ruling->facts;
    const struct event *founding = facts->founding;
    copy_tags(event, facts->session, "e");
    if (tags_marked(facts->session, "e", "rules", NULL, 0) == 0)
        copy_tag(event, event_tag(facts->session, "rules"));
    for (const struct tag *tag = founding->tags; tag < founding->tags + founding->tag_count; tag++)
        if (tag_is(tag, "time_control"))
            copy_tag(event, tag);
    event_add_tag(event, "c", cadence_name(cadence_of(founding)), NULL);
    event_add_tag(event, "v", ruling->lineup.variants[0], NULL);
    if (strcmp(ruling->lineup.variants[0], ruling->lineup.variants[1]) != 0)
        event_add_tag(event, "v", ruling->lineup.variants[1], NULL);
    if (facts->plies >= 0)
        add_number(event, "plies", facts->plies);
    add_number(event, "started_at", facts->started_at);
    add_number(event, "ended_at", cutoff);
}

bool result_build(struct event *event, const struct ruling *ruling,
                  const struct judgement *canonical)
{
    struct id_hex session = id_hex(&canonical->session);
    struct id_hex players[] = {id_hex(&ruling->lineup.players[0]),
                               id_hex(&ruling->lineup.players[1])};
    begin(event, KIND_RESULT);
    event_add_tag(event, "d", session.text, NULL);
    event_add_tag(event, "e", session.text, ruling->relay_name, "game_session", NULL);
    event_add_tag(event, "e", id_hex(&canonical->conclusion).text, ruling->relay_name, "conclusion",
                  NULL);
    for (int seat = 0; seat < 2; seat++)
        event_add_tag(event, "p", players[seat].text, "", seat_name(seat), NULL);
    event_add_tag(event, "s", canonical->expected.status, NULL);
    for (int seat = 0; seat < 2; seat++) {
        char share[12];
        snprintf(share, sizeof share, "%d",
                 seat == SANKI_FIRST ? canonical->expected.first : canonical->expected.second);
        event_add_tag(event, "result", players[seat].text, share, NULL);
    }
    for (int seat = 0; seat < 2; seat++)
        event_add_tag(event, "variant", players[seat].text, ruling->lineup.variants[seat], NULL);
    describe_game(event, ruling, canonical->cutoff);
    return end_with(event, canonical);
}

bool result_void_build(struct event *event, const struct event *result,
                       const struct judgement *judgement)
{
    begin(event, KIND_RESULT);
    /* Whoever found the result by its players or its kind of game finds this too. */
    copy_tags(event, result, "depcv");
    event_add_tag(event, "s", "void", NULL);
    return end_with(event, judgement);
}
