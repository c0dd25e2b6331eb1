/* The operations on a session's events: canonical timing, one replay, then verdicts. */
#include "kernel/abi/operations.h"

#include <stdlib.h>

/* An attestation by the session's timestamper. */
struct stamp {
    uint64_t prefix; /* of the id attested, to make most comparisons cheap */
    const struct abi_event *attestation;
};

struct game {
    const struct abi_session *terms;
    struct stamp *stamps; /* by the id attested, then by time */
    size_t stamp_count;
    struct sanki_ply *plies;
    struct sanki_replay *replay;
};

static struct stamp stamp_of(const struct abi_event *attestation)
{
    struct stamp stamp = {0, attestation};
    memcpy(&stamp.prefix, attestation->subject.bytes, sizeof stamp.prefix);
    return stamp;
}

static int compare_stamps(const void *left, const void *right)
{
    const struct stamp *a = left;
    const struct stamp *b = right;
    if (a->prefix != b->prefix)
        return a->prefix < b->prefix ? -1 : 1;
    int order = id_compare(&a->attestation->subject, &b->attestation->subject);
    uint64_t times[] = {a->attestation->created_at, b->attestation->created_at};
    return order ? order : (times[0] > times[1]) - (times[0] < times[1]);
}

static bool index_attestations(struct game *game, const struct buffer *attestations)
{
    const struct abi_event *events = (const void *)attestations->bytes;
    size_t count = attestations->size / sizeof *events;
    if (!game->terms->timestamper.present)
        return true;
    game->stamps = malloc((count + 1) * sizeof *game->stamps);
    if (!game->stamps)
        return false;
    for (size_t i = 0; i < count; i++)
        if (id_equal(&events[i].signer, &game->terms->timestamper.id))
            game->stamps[game->stamp_count++] = stamp_of(&events[i]);
    qsort(game->stamps, game->stamp_count, sizeof *game->stamps, compare_stamps);
    return true;
}

static bool canonical_timing(const struct game *game, const struct abi_event *event,
                             uint64_t *timing)
{
    *timing = event->created_at;
    if (!game->terms->timestamper.present)
        return true;
    struct abi_event earliest = {.subject = event->id};
    struct stamp wanted = stamp_of(&earliest);
    size_t low = 0;
    for (size_t high = game->stamp_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_stamps(&game->stamps[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == game->stamp_count || !id_equal(&game->stamps[low].attestation->subject, &event->id))
        return false;
    *timing = game->stamps[low].attestation->created_at;
    return true;
}

/* Why an event is no input to the session, as `no_verdict` names it; otherwise NULL. */
static const char *place_event(const struct game *game, const struct abi_event *event,
                               enum sanki_seat *seat, uint64_t *timing)
{
    *seat = id_equal(&event->signer, &game->terms->players[0]) ? SANKI_FIRST : SANKI_SECOND;
    if (!id_equal(&event->subject, &game->terms->id))
        return "other_session";
    if (!id_equal(&event->signer, &game->terms->players[*seat]))
        return "not_a_player";
    return canonical_timing(game, event, timing) ? NULL : "pending";
}

static enum sanki_error replay_events(struct game *game, struct abi_call call)
{
    const struct abi_session *terms = game->terms;
    const struct abi_ply *events = (const void *)call.request->plies.bytes;
    size_t count = call.request->plies.size / sizeof *events;
    game->plies = malloc((count + 1) * sizeof *game->plies);
    if (!game->plies || !index_attestations(game, &call.request->attestations))
        return SANKI_OUT_OF_MEMORY;
    struct sanki_session session = {
        .position = terms->position.bytes,
        .position_size = terms->position.size,
        .periods = (const void *)terms->periods.bytes,
        .period_count = terms->periods.size / sizeof *session.periods,
        .start = terms->start,
        .plies = game->plies,
    };
    for (size_t i = 0; i < count; i++) {
        const struct abi_ply *event = &events[i];
        struct sanki_ply *ply = &game->plies[session.ply_count];
        memcpy(ply->id, event->event.id.bytes, sizeof ply->id);
        ply->content = event->content.bytes;
        ply->content_size = event->content.size;
        ply->step = event->step;
        ply->draw = event->draw;
        session.ply_count += !place_event(game, &event->event, &ply->seat, &ply->timing);
    }
    return sanki_replay_create(&game->replay, call.rules, &session);
}

static void with_game(struct abi_call call,
                      void (*answer)(struct abi_call call, const struct game *game))
{
    const struct abi_request *request = call.request;
    struct game game = {.terms = &request->session};
    enum sanki_error error = replay_events(&game, call);
    if (error == SANKI_OUT_OF_MEMORY)
        call.out->failed = true;
    else if (error != SANKI_OK) /* the reader has checked the time control */
        add_error(call.out, "invalid_position", "position", "not a FEEN with `first` to move");
    else if (request->late_fault)
        add_error(call.out, "malformed", request->fault_member, request->late_fault);
    else
        answer(call, &game);
    sanki_replay_destroy(game.replay);
    free(game.plies);
    free(game.stamps);
}

static void add_claim(struct buffer *out, struct text status, unsigned first, unsigned second)
{
    add_number(out, "{\"result\":{\"first\":", first);
    add_number(out, ",\"second\":", second);
    buffer_add_string(out, "},\"status\":");
    buffer_add_json_string(out, status);
    buffer_add_char(out, '}');
}

static void add_verdict(struct buffer *out, const char *before, struct sanki_verdict verdict)
{
    buffer_add_string(out, before);
    add_claim(out, text_of(sanki_status_name(verdict.status)), verdict.result[0],
              verdict.result[1]);
}

static void add_timed_id(struct buffer *out, const char *before, uint64_t timing,
                         const uint8_t id[32])
{
    add_number(out, before, timing);
    buffer_add_string(out, ",\"id\":\"");
    buffer_add_hex(out, id, 32);
    buffer_add_char(out, '"');
}

static void answer_natural_state(struct abi_call call, const struct game *game)
{
    struct buffer *out = call.out;
    struct sanki_state state = sanki_replay_state(game->replay, call.request->cutoff);
    struct sanki_half_move last = {0};
    buffer_add_string(out, "{\"chain\":[");
    for (size_t slot = 0; slot < state.length; slot++) {
        sanki_replay_half_move(game->replay, slot, &last);
        add_timed_id(out, slot ? ",{\"at\":" : "{\"at\":", last.timing, game->plies[last.ply].id);
        buffer_add_char(out, '}');
    }
    if (state.end.status != SANKI_ONGOING) {
        add_number(out, "],\"end\":{\"terminal\":{\"at\":", last.timing);
        add_verdict(out, ",\"verdict\":", state.end);
    } else {
        struct sanki_position position;
        char feen[SANKI_FEEN_SIZE];
        sanki_replay_position(game->replay, state.length, &position);
        sanki_position_write(&position, feen);
        add_number(out, "],\"end\":{\"ongoing\":{\"anchor\":", state.anchor);
        buffer_add_string(out, ",\"clocks\":{\"first\":");
        add_clock(out, state.clocks[SANKI_FIRST]);
        buffer_add_string(out, ",\"second\":");
        add_clock(out, state.clocks[SANKI_SECOND]);
        add_number(out, "},\"half_move\":", state.length + 1);
        add_word(out, ",\"position\":", feen);
    }
    buffer_add_string(out, "}}}");
}

static void answer_verdict_at(struct abi_call call, const struct game *game)
{
    struct sanki_verdict verdict;
    if (sanki_replay_verdict(game->replay, call.request->invoker, call.request->cutoff, &verdict))
        add_verdict(call.out, "{\"verdict\":", verdict);
    else
        add_word(call.out, "{\"no_verdict\":", "before_start");
    buffer_add_char(call.out, '}');
}

struct judged {
    const struct abi_conclusion *conclusion;
    const char *no_verdict;
    bool conforms;
    uint64_t cutoff;
    struct sanki_verdict verdict;
};

static struct judged judge(const struct game *game, const struct abi_conclusion *conclusion)
{
    struct judged judged = {.conclusion = conclusion};
    enum sanki_seat invoker;
    judged.no_verdict = place_event(game, &conclusion->event, &invoker, &judged.cutoff);
    if (!judged.no_verdict &&
        !sanki_replay_verdict(game->replay, invoker, judged.cutoff, &judged.verdict))
        judged.no_verdict = "before_start";
    judged.conforms = !judged.no_verdict && conclusion->result[0] == judged.verdict.result[0] &&
                      text_is(conclusion->status, sanki_status_name(judged.verdict.status));
    return judged;
}

static void answer_check(struct abi_call call, const struct game *game)
{
    const struct abi_conclusion *conclusion = &call.request->conclusion;
    struct judged judged = judge(game, conclusion);
    if (judged.no_verdict) {
        add_word(call.out, "{\"no_verdict\":", judged.no_verdict);
    } else if (judged.conforms) {
        add_verdict(call.out, "{\"conforming\":", judged.verdict);
    } else {
        buffer_add_string(call.out, "{\"wrong\":{\"claimed\":");
        add_claim(call.out, conclusion->status, conclusion->result[0], conclusion->result[1]);
        add_verdict(call.out, ",\"expected\":", judged.verdict);
        buffer_add_char(call.out, '}');
    }
    buffer_add_char(call.out, '}');
}

static bool s3_comes_first(const struct judged *a, const struct judged *b)
{
    if (a->cutoff != b->cutoff)
        return a->cutoff < b->cutoff;
    return id_compare(&a->conclusion->event.id, &b->conclusion->event.id) < 0;
}

static void answer_select_conclusion(struct abi_call call, const struct game *game)
{
    const struct abi_conclusion *conclusions = (const void *)call.request->conclusions.bytes;
    struct judged best = {0};
    for (size_t i = 0; i < call.request->conclusions.size / sizeof *conclusions; i++) {
        struct judged judged = judge(game, &conclusions[i]);
        if (judged.conforms && (!best.conclusion || s3_comes_first(&judged, &best)))
            best = judged;
    }
    if (!best.conclusion) {
        buffer_add_string(call.out, "{\"canonical\":null}");
        return;
    }
    add_timed_id(call.out, "{\"canonical\":{\"cutoff\":", best.cutoff,
                 best.conclusion->event.id.bytes);
    add_verdict(call.out, ",\"verdict\":", best.verdict);
    buffer_add_string(call.out, "}}");
}

void op_natural_state(struct abi_call call)
{
    with_game(call, answer_natural_state);
}

void op_verdict_at(struct abi_call call)
{
    with_game(call, answer_verdict_at);
}

void op_check(struct abi_call call)
{
    with_game(call, answer_check);
}

void op_select_conclusion(struct abi_call call)
{
    with_game(call, answer_select_conclusion);
}
