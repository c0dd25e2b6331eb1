/* The chain of a story, and the Plies that it passed over. */
#include "validator/story.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SKIPPED_PER_SLOT_MAX = 16,
    SKIPPED_MAX = 1000
};

struct skipped {
    const struct sanki_ply *ply;
    const char *why;
    const char *detail;
};

static const char *const fate_details[] = {
    [SANKI_PLY_NOT_A_MOVE] = "its content is not a move",
    [SANKI_PLY_DUPLICATE] = "it repeats another candidate",
    [SANKI_PLY_BEYOND_CAP] = "too many candidates were tried before it",
    [SANKI_PLY_SUPERSEDED] = "another candidate was selected",
    [SANKI_PLY_BEFORE_START] = "it is timed before the game started",
    [SANKI_PLY_AFTER_CUTOFF] = "it is timed after the cutoff",
    [SANKI_PLY_UNREACHED] = "the game never came to its slot",
};

/* A malformed Ply's is past all others. */
static uint64_t slot_of(const struct sanki_ply *ply)
{
    return ply->step > 0 ? 2 * ((uint64_t)ply->step - 1) + ply->seat : UINT64_MAX;
}

/* Opens an object with the members that half-moves and skipped Plies share. */
static void open_ply(struct buffer *out, const struct sanki_ply *ply)
{
    if (ply->step > 0)
        buffer_printf(out, "{\"slot\":%" PRIu64 ",\"step\":%" PRIu32, slot_of(ply), ply->step);
    else
        buffer_add_string(out, "{\"slot\":null,\"step\":null");
    buffer_printf(out, ",\"seat\":\"%s\",\"draw\":%s,\"ply\":", seat_name(ply->seat),
                  ply->draw ? "true" : "false");
    buffer_add_json_id(out, (const struct id *)ply->id);
    buffer_add_string(out, ",\"timing\":");
    if ((int64_t)ply->timing == UNTIMED)
        buffer_add_string(out, "null");
    else
        buffer_add_uint(out, ply->timing);
    buffer_add_string(out, ",\"content\":");
    buffer_add_json_string(out, (struct text){ply->content, ply->content_size});
}

static void add_chain(struct buffer *out, const struct sanki_replay *replay,
                      const struct sanki_session *play, size_t length, bool brief)
{
    struct sanki_position before;
    struct sanki_position after;
    struct sanki_half_move move;
    struct sanki_clock full = {.remaining = play->periods[0].duration};
    sanki_replay_position(replay, 0, &before);
    buffer_add_string(out, "\"start\":");
    story_position(out, &before, (struct sanki_clock[]){full, full});
    buffer_add_string(out, ",\"half_moves\":[");
    for (size_t slot = 0; slot < length && sanki_replay_half_move(replay, slot, &move); slot++) {
        sanki_replay_position(replay, slot + 1, &after);
        if (slot > 0)
            buffer_add_char(out, ',');
        open_ply(out, &play->plies[move.ply]);
        buffer_add_string(out, move.premove ? ",\"premove\":true," : ",\"premove\":false,");
        story_move(out, &before, &after, &move);
        buffer_add_string(out, ",\"position\":");
        if (brief && slot + 1 < length) {
            buffer_add_string(out, "{\"clocks\":");
            story_clocks(out, move.clocks);
            buffer_add_char(out, '}');
        } else {
            story_position(out, &after, move.clocks);
        }
        buffer_add_char(out, '}');
        before = after;
    }
    buffer_add_char(out, ']');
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

static size_t skipped_list(struct skipped *skipped, const struct record *record,
                           const struct sanki_ply_fate *fates)
{
    const struct sanki_session *play = &record->play;
    size_t count = 0;
    for (size_t i = 0; i < play->ply_count; i++)
        if (fates[i].fate != SANKI_PLY_SELECTED)
            skipped[count++] = (struct skipped){&play->plies[i], sanki_fate_name(fates[i].fate),
                                                fates[i].fate == SANKI_PLY_ILLEGAL
                                                    ? sanki_legality_text(fates[i].legality)
                                                    : fate_details[fates[i].fate]};
    for (size_t i = 0; i < record->stray_count; i++) {
        const struct sanki_ply *ply = &play->plies[play->ply_count + i];
        const struct held_ply *held = &record->plies[play->ply_count + i];
        skipped[count++] =
            held->set_aside
                ? (struct skipped){ply, "deleted", "its author deleted it from the relay"}
            : held->timing.lateness != ON_TIME
                ? (struct skipped){ply, "late", "it turned up after the game had been judged"}
            : ply->step == 0
                ? (struct skipped){ply, "malformed", "it breaks the form of a Ply"}
                : (struct skipped){ply, "untimed",
                                   record_attested(record)
                                       ? "the timestamper has not attested it"
                                       : "the session's timing relay has not delivered it"};
    }
    qsort(skipped, count, sizeof *skipped, skipped_order);
    return count;
}

static void add_skipped(struct buffer *out, const struct skipped *skipped, size_t count)
{
    size_t shown = 0;
    size_t in_slot = 0;
    buffer_add_string(out, ",\"skipped\":[");
    for (size_t i = 0; i < count && shown < SKIPPED_MAX; i++) {
        in_slot = i > 0 && slot_of(skipped[i].ply) == slot_of(skipped[i - 1].ply) ? in_slot + 1 : 0;
        if (in_slot >= SKIPPED_PER_SLOT_MAX)
            continue;
        if (shown++ > 0)
            buffer_add_char(out, ',');
        open_ply(out, skipped[i].ply);
        buffer_printf(out, ",\"why\":\"%s\",\"detail\":", skipped[i].why);
        buffer_add_json_string(out, text_of(skipped[i].detail));
        buffer_add_char(out, '}');
    }
    buffer_printf(out, "],\"skipped_left_out\":%zu", count - shown);
}

static void add_outcome(struct buffer *out, const struct sanki_replay *replay,
                        const struct sanki_state *state, int64_t cutoff, int invoker)
{
    struct sanki_verdict verdict = state->end;
    if (invoker >= 0)
        sanki_replay_verdict(replay, (enum sanki_seat)invoker, (uint64_t)cutoff, &verdict);
    buffer_add_string(out, ",\"clocks_at_cutoff\":");
    story_clocks(out, invoker >= 0 ? state->clocks_at_cutoff : state->clocks);
    buffer_add_string(out, ",\"verdict\":");
    struct claim claim = claim_of(verdict);
    if (verdict.status == SANKI_ONGOING)
        buffer_add_string(out, "null");
    else
        claim_write(&claim, out);
}

bool story_game(struct buffer *out, const struct record *record, int64_t cutoff, int invoker,
                bool brief)
{
    const struct sanki_session *play = &record->play;
    struct sanki_replay *replay = NULL;
    struct sanki_ply_fate *fates = calloc(play->ply_count + 1, sizeof *fates);
    struct skipped *skipped = calloc(play->ply_count + record->stray_count + 1, sizeof *skipped);
    if (fates && skipped &&
        sanki_replay_create(&replay, record->rulebook.native, play) == SANKI_OK) {
        struct sanki_state state = sanki_replay_state(replay, (uint64_t)cutoff);
        sanki_replay_explain(replay, (uint64_t)cutoff, fates);
        add_chain(out, replay, play, state.length, brief);
        add_skipped(out, skipped, skipped_list(skipped, record, fates));
        add_outcome(out, replay, &state, cutoff, invoker);
    }
    bool told = replay != NULL;
    sanki_replay_destroy(replay);
    free(fates);
    free(skipped);
    return told;
}
