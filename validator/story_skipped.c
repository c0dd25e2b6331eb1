/* The Plies that a story's chain passed over, and why, in a player's words. */
#include "validator/story.h"

#include <stdlib.h>

enum {
    SKIPPED_PER_SLOT_MAX = 16,
    SKIPPED_MAX = 1000,
    /* Spectators get the list again with each move. */
    WATCHED_SKIPPED_MAX = 200,
    WATCHED_CONTENT_MAX = 128
};

struct skipped {
    const struct sanki_ply *ply;
    struct sanki_ply_fate fate;
    const char *why, *detail; /* for a Ply that the kernel was not given */
};

/* The half-move that filled a skipped Ply's slot. */
struct replacement {
    const struct sanki_ply *ply; /* NULL when none had by the cutoff */
    bool premove;
    struct notation notation;
};

static bool is_premove(const struct narration *narration, const struct sanki_ply *ply)
{
    struct sanki_half_move move;
    if ((int64_t)ply->timing == UNTIMED || ply->step == 0)
        return false;
    if (sanki_replay_half_move(narration->replay, slot_of(ply), &move))
        return ply->timing < move.boundary;
    struct sanki_state last = sanki_replay_state(narration->replay, SANKI_TIME_LIMIT - 1);
    return ply->timing < last.anchor ||
           (last.end.status == SANKI_ONGOING && slot_of(ply) > last.length);
}

static const char *why_unreached(const struct narration *narration, bool premove)
{
    if (!premove)
        return "it was sent when the game was already over";
    return narration->until || narration->state.end.status != SANKI_ONGOING
               ? "it was a premove, and its turn never came"
               : "it is a premove, and waits for its turn";
}

static void describe_fate(struct buffer *words, const struct narration *narration,
                          struct sanki_ply_fate fate, bool premove,
                          const struct replacement *replacement)
{
    const char *played = replacement->notation.text;
    switch (fate.fate) {
    case SANKI_PLY_SUPERSEDED:
        buffer_printf(words,
                      premove                ? "it was a premove, and a later one, %s, replaced it"
                      : replacement->premove ? "the premove %s had already been played"
                                             : "%s had already been played",
                      played);
        return;
    case SANKI_PLY_DUPLICATE:
        buffer_add_string(words, "the same move was sent more than once");
        return;
    case SANKI_PLY_ILLEGAL:
        buffer_printf(words, "%s%s",
                      premove ? "it was a premove, and illegal when its turn came: " : "",
                      sanki_legality_text(fate.legality));
        break;
    case SANKI_PLY_NOT_A_MOVE:
        buffer_add_string(words, "what was sent is not a move");
        break;
    case SANKI_PLY_BEYOND_CAP:
        buffer_add_string(words,
                          "too many illegal moves were sent for this turn, so it was not tried");
        break;
    case SANKI_PLY_BEFORE_START:
        buffer_add_string(words, "it was sent before the game began");
        break;
    case SANKI_PLY_AFTER_CUTOFF:
        buffer_add_string(words, "it was sent after the claim");
        return;
    default:
        buffer_add_string(words, why_unreached(narration, premove));
    }
    if (replacement->ply)
        buffer_printf(words, "; %s was played instead", played);
}

static void add_one(struct buffer *out, const struct narration *narration,
                    const struct skipped *skipped)
{
    const struct sanki_ply *ply = skipped->ply;
    struct sanki_position before;
    struct sanki_half_move move;
    struct replacement replacement = {0};
    bool reached = ply->step > 0 && sanki_replay_position(narration->replay, slot_of(ply), &before);
    if (slot_of(ply) < narration->state.length &&
        sanki_replay_half_move(narration->replay, slot_of(ply), &move)) {
        const struct sanki_ply *played = &narration->record->play.plies[move.ply];
        replacement = (struct replacement){played, move.premove, move_notation(&before, played)};
    }
    bool premove = is_premove(narration, ply);
    struct buffer detail = {0};
    if (skipped->why)
        buffer_add_string(&detail, skipped->detail);
    else
        describe_fate(&detail, narration, skipped->fate, premove, &replacement);

    story_open_ply(out, ply, narration->form == STORY_WATCHED ? WATCHED_CONTENT_MAX : SIZE_MAX);
    buffer_printf(out, ",\"why\":\"%s\",\"detail\":",
                  skipped->why ? skipped->why : sanki_fate_name(skipped->fate.fate));
    buffer_add_json_string(out, buffer_text(&detail));
    buffer_printf(out, ",\"premove\":%s,\"notation\":", premove ? "true" : "false");
    struct notation notation = move_notation(reached ? &before : NULL, ply);
    if (notation.text[0])
        buffer_add_json_string(out, text_of(notation.text));
    else
        buffer_add_string(out, "null");
    buffer_add_string(out, ",\"replaced_by\":");
    if (replacement.ply)
        buffer_add_json_id(out, (const struct id *)replacement.ply->id);
    else
        buffer_add_string(out, "null");
    buffer_add_char(out, '}');
    out->failed |= detail.failed;
    buffer_finish(&detail);
}

static struct skipped stray_at(const struct record *record, size_t index)
{
    const struct sanki_ply *ply = &record->play.plies[index];
    const struct held_ply *held = &record->plies[index];
    if (held->set_aside)
        return (struct skipped){ply, .why = "deleted",
                                .detail = "its author deleted it from the relay"};
    if (held->timing.lateness != ON_TIME)
        return (struct skipped){ply, .why = "late",
                                .detail = "it turned up after the game had been judged"};
    if (ply->step == 0)
        return (struct skipped){ply, .why = "malformed", .detail = "it breaks the form of a Ply"};
    return (struct skipped){ply, .why = "untimed",
                            .detail = record_attested(record)
                                          ? "the game's timestamper has not attested it"
                                          : "the game's timing relay has not delivered it"};
}

static int skipped_order(const void *one, const void *other)
{
    const struct sanki_ply *a = ((const struct skipped *)one)->ply;
    const struct sanki_ply *b = ((const struct skipped *)other)->ply;
    if (slot_of(a) != slot_of(b))
        return slot_of(a) < slot_of(b) ? -1 : 1;
    if (a->timing != b->timing)
        return a->timing < b->timing ? -1 : 1;
    return memcmp(a->id, b->id, sizeof a->id);
}

static size_t list_skipped(struct skipped *skipped, const struct record *record,
                           const struct sanki_ply_fate *fates)
{
    const struct sanki_session *play = &record->play;
    size_t count = 0;
    for (size_t i = 0; i < play->ply_count; i++)
        if (fates[i].fate != SANKI_PLY_SELECTED)
            skipped[count++] = (struct skipped){&play->plies[i], .fate = fates[i]};
    for (size_t i = 0; i < record->stray_count; i++)
        skipped[count++] = stray_at(record, play->ply_count + i);
    qsort(skipped, count, sizeof *skipped, skipped_order);
    return count;
}

static void add_list(struct buffer *out, const struct narration *narration,
                     const struct skipped *skipped, size_t count)
{
    size_t most = narration->form == STORY_WATCHED ? WATCHED_SKIPPED_MAX : SKIPPED_MAX;
    size_t shown = 0;
    size_t in_slot = 0;
    buffer_add_string(out, ",\"skipped\":[");
    for (size_t i = 0; i < count && shown < most; i++) {
        in_slot = i > 0 && slot_of(skipped[i].ply) == slot_of(skipped[i - 1].ply) ? in_slot + 1 : 0;
        if (in_slot >= SKIPPED_PER_SLOT_MAX)
            continue;
        if (shown++ > 0)
            buffer_add_char(out, ',');
        add_one(out, narration, &skipped[i]);
    }
    buffer_printf(out, "],\"skipped_left_out\":%zu", count - shown);
}

void story_skipped(struct buffer *out, const struct narration *narration)
{
    const struct record *record = narration->record;
    size_t inputs = record->play.ply_count;
    struct sanki_ply_fate *fates = calloc(inputs + 1, sizeof *fates);
    struct skipped *skipped = calloc(inputs + record->stray_count + 1, sizeof *skipped);
    if (fates && skipped) {
        sanki_replay_explain(narration->replay, narration->cutoff, fates);
        add_list(out, narration, skipped, list_skipped(skipped, record, fates));
    } else {
        out->failed = true;
    }
    free(fates);
    free(skipped);
}
