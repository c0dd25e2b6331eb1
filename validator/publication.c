#include "validator/publication.h"

#include "validator/tags.h"

#include <stdio.h>

static const char label_namespace[] = "sanki.conclusion";

static void begin(struct event *event, enum kind kind, int64_t created_at)
{
    event_begin(event);
    event->kind = (uint16_t)kind;
    event->created_at = (uint64_t)created_at;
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

/* Copies the tags whose name is one of the letters. */
static void copy_tags(struct event *event, const struct event *from, const char *letters)
{
    for (size_t i = 0; i < from->tag_count; i++) {
        const struct tag *tag = &from->tags[i];
        if (tag->items[0].size != 1 || !strchr(letters, tag->items[0].bytes[0]))
            continue;
        event_open_tag(event);
        for (size_t j = 0; j < tag->count; j++)
            event_add_item(event, tag->items[j]);
    }
}

static void begin_label(struct event *event, const char *label, int64_t now)
{
    begin(event, KIND_LABEL, now);
    event_add_tag(event, "L", label_namespace, NULL);
    event_add_tag(event, "l", label, label_namespace, NULL);
}

bool notice_build(struct event *event, const struct ruling *ruling,
                  const struct judgement *judgement, int64_t now)
{
    begin_label(event, "invalid", now);
    event_add_tag(event, "e", id_hex(&judgement->conclusion).text, ruling->relay_name, NULL);
    event_add_tag(event, "k", "3425", NULL);
    event_add_tag(event, "E", id_hex(&judgement->session).text, NULL);
    for (int seat = 0; seat < 2; seat++)
        event_add_tag(event, "P", id_hex(&ruling->lineup.players[seat]).text, NULL);
    event_add_tag(event, "reason", reason_name(judgement->reason), NULL);
    return end_with(event, judgement);
}

bool notice_deletion_build(struct event *event, const struct id *ids, size_t count, int64_t now)
{
    begin(event, KIND_DELETION, now);
    for (size_t i = 0; i < count; i++)
        event_add_tag(event, "e", id_hex(&ids[i]).text, NULL);
    event_add_tag(event, "k", "1985", NULL);
    return event_end(event, text_of("New evidence changed the judgement."));
}

bool notice_retraction_build(struct event *event, const struct event *notice,
                             const struct judgement *judgement, int64_t now)
{
    begin_label(event, "retracted", now);
    /* Whoever found the notice by its tags finds this too. */
    copy_tags(event, notice, "ekEP");
    event_add_tag(event, "retracts", id_hex(&notice->id).text, NULL);
    event_add_tag(event, "reason", reason_name(judgement->reason), NULL);
    return end_with(event, judgement);
}

bool result_build(struct event *event, const struct ruling *ruling,
                  const struct judgement *canonical, int64_t created_at)
{
    struct id_hex session = id_hex(&canonical->session);
    struct id_hex players[] = {id_hex(&ruling->lineup.players[0]),
                               id_hex(&ruling->lineup.players[1])};
    begin(event, KIND_RESULT, created_at);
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
    return end_with(event, canonical);
}

bool result_void_build(struct event *event, const struct event *result,
                       const struct judgement *judgement, int64_t created_at)
{
    begin(event, KIND_RESULT, created_at);
    copy_tags(event, result, "dep");
    event_add_tag(event, "s", "void", NULL);
    return end_with(event, judgement);
}
