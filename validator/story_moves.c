/* The chain of a story, and its clocks. */
#include "validator/story.h"

#include "base/utf8.h"
#include "validator/allowance.h"

#include <inttypes.h>

/* The time that the player on move had for one slot. */
struct turn {
    size_t slot;
    enum sanki_seat seat;
    uint64_t since, allowed;
    uint64_t waiting; /* what the other player has */
};

static struct turn turn_at(const struct narration *narration, size_t slot)
{
    const struct sanki_session *play = &narration->record->play;
    struct sanki_clock full = {.remaining = play->periods[0].duration};
    struct sanki_half_move last = {.boundary = play->start, .clocks = {full, full}};
    enum sanki_seat seat = slot % 2 ? SANKI_SECOND : SANKI_FIRST;
    if (slot > 0)
        sanki_replay_half_move(narration->replay, slot - 1, &last);
    return (struct turn){.slot = slot,
                         .seat = seat,
                         .since = last.timing > last.boundary ? last.timing : last.boundary,
                         .allowed = clock_allowance(play, last.clocks[seat]),
                         .waiting = clock_allowance(play, last.clocks[!seat])};
}

static uint64_t taken_by(struct turn turn, uint64_t time)
{
    return time > turn.since ? time - turn.since : 0;
}

/* The clocks once `taken` seconds of the turn have passed. */
static void add_clocks(struct buffer *out, struct turn turn, uint64_t taken)
{
    uint64_t left[2];
    left[turn.seat] = turn.allowed > taken ? turn.allowed - taken : 0;
    left[!turn.seat] = turn.waiting;
    buffer_printf(out, "{\"first\":%" PRIu64 ",\"second\":%" PRIu64 "}", left[SANKI_FIRST],
                  left[SANKI_SECOND]);
}

void story_open_ply(struct buffer *out, const struct sanki_ply *ply, size_t content_max)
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
    buffer_add_json_string(
        out, text_whole_characters((struct text){ply->content, ply->content_size}, content_max));
}

static void add_move(struct buffer *out, const struct sanki_position *before,
                     const struct sanki_ply *ply, const struct sanki_half_move *move)
{
    char pmn[SANKI_NOTATION_SIZE];
    sanki_pmn_write(before, ply->content, ply->content_size, pmn);
    buffer_add_string(out, move->premove ? ",\"premove\":true" : ",\"premove\":false");
    if (move->from == SANKI_HAND)
        buffer_add_string(out, ",\"from\":null");
    else
        buffer_printf(out, ",\"from\":\"%s\"", square_notation(move->from).text);
    buffer_printf(out, ",\"to\":\"%s\",\"notation\":\"%s\",\"pmn\":\"%s\"",
                  square_notation(move->to).text, move_notation(before, ply).text, pmn);
}

static void add_half_move(struct buffer *out, const struct narration *narration, size_t slot)
{
    struct sanki_half_move move;
    struct sanki_position before;
    struct sanki_position after;
    sanki_replay_half_move(narration->replay, slot, &move);
    sanki_replay_position(narration->replay, slot, &before);
    sanki_replay_position(narration->replay, slot + 1, &after);
    const struct sanki_ply *ply = &narration->record->play.plies[move.ply];
    struct turn turn = turn_at(narration, slot);
    uint64_t taken = taken_by(turn, move.timing);
    bool late = taken > turn.allowed;

    story_open_ply(out, ply, SIZE_MAX);
    add_move(out, &before, ply, &move);
    buffer_printf(out, ",\"took\":%" PRIu64 ",\"late\":%s,\"position\":{", taken,
                  late ? "true" : "false");
    if (narration->form != STORY_BRIEF || slot + 1 == narration->state.length)
        story_position(out, &after, narration->form == STORY_WATCHED ? &before : NULL);
    buffer_add_string(out, "\"clocks\":");
    add_clocks(out, late ? turn : turn_at(narration, slot + 1), late ? taken : 0);
    buffer_add_string(out, "}}");
}

void story_moves(struct buffer *out, const struct narration *narration)
{
    struct sanki_position start;
    sanki_replay_position(narration->replay, 0, &start);
    buffer_add_string(out, ",\"start\":{");
    story_position(out, &start, NULL);
    buffer_add_string(out, "\"clocks\":");
    add_clocks(out, turn_at(narration, 0), 0);
    buffer_add_string(out, "},\"half_moves\":[");
    for (size_t slot = 0; slot < narration->state.length; slot++) {
        if (slot > 0)
            buffer_add_char(out, ',');
        add_half_move(out, narration, slot);
    }
    buffer_add_char(out, ']');
}

static void add_turn(struct buffer *out, struct turn turn)
{
    buffer_printf(out,
                  "{\"seat\":\"%s\",\"step\":%zu,\"since\":%" PRIu64 ",\"allowed\":%" PRIu64
                  ",\"deadline\":%" PRIu64 "}",
                  seat_name(turn.seat), turn.slot / 2 + 1, turn.since, turn.allowed,
                  turn.since + turn.allowed);
}

static void add_verdict(struct buffer *out, struct sanki_verdict verdict)
{
    struct claim claim = claim_of(verdict);
    if (verdict.status == SANKI_ONGOING)
        buffer_add_string(out, "null");
    else
        claim_write(&claim, out);
}

void story_outcome(struct buffer *out, const struct narration *narration)
{
    const struct sanki_state *state = &narration->state;
    bool ongoing = state->end.status == SANKI_ONGOING;
    bool moved_late = state->end.status == SANKI_TIMEOUT;
    struct turn turn = turn_at(narration, state->length - moved_late);
    uint64_t stopped_at = ongoing && narration->until ? narration->cutoff : state->anchor;
    buffer_add_string(out, ",\"clocks_at_cutoff\":");
    add_clocks(out, turn, taken_by(turn, stopped_at));
    buffer_add_string(out, ",\"clock\":");
    if (ongoing || moved_late)
        add_turn(out, turn);
    else
        buffer_add_string(out, "null");

    struct sanki_verdict verdict = state->end;
    if (narration->until)
        sanki_replay_verdict(narration->replay, (enum sanki_seat)narration->until->seat,
                             narration->cutoff, &verdict);
    buffer_add_string(out, ",\"verdict\":");
    add_verdict(out, verdict);
}

void story_progress(struct buffer *out, const struct narration *narration,
                    const struct invocation *ending)
{
    struct sanki_state state = sanki_replay_state(narration->replay, SANKI_TIME_LIMIT - 1);
    if (ending) {
        buffer_printf(out,
                      ",\"game\":{\"conclusion\":\"%s\",\"verdict\":", id_hex(&ending->id).text);
        claim_write(&ending->claimed, out);
    } else {
        buffer_add_string(out, ",\"game\":{\"conclusion\":null,\"verdict\":");
        add_verdict(out, state.end);
    }
    buffer_add_string(out, ",\"clock\":");
    if (!ending && state.end.status == SANKI_ONGOING)
        add_turn(out, turn_at(narration, state.length));
    else
        buffer_add_string(out, "null");
    buffer_add_char(out, '}');
}
