#include "validator/pgn.h"

#include "base/time_text.h"
#include "nostr/nip19.h"
#include "validator/allowance.h"
#include "validator/game_summary.h"
#include "validator/judging.h"
#include "validator/tags.h"
#include "validator/terms.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LINE_MAX_BYTES = 79,
    TAG_VALUE_MAX = 255
};

static const char usual_start[] = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

struct pgn {
    struct buffer *out;
    const struct pgn_facts *facts;
    const struct record *record;
    struct game_summary summary;

    struct sanki_replay *replay; /* NULL when no moves can be shown */
    size_t length;
    bool chess;
    const char *remark; /* for the reader, or NULL */

    size_t line_start;
};

/* Of all that an event says, only a tag's value is written, and it can't leave its quotes. */
static void add_tag(struct pgn *pgn, const char *name, const char *value)
{
    bool fits =
        strlen(value) <= TAG_VALUE_MAX && prose_is_clean(text_of(value), TAG_VALUE_MAX, PROSE_PLY);
    buffer_printf(pgn->out, "[%s \"", name);
    for (const char *c = fits ? value : "?"; *c; c++) {
        if (*c == '"' || *c == '\\')
            buffer_add_char(pgn->out, '\\');
        buffer_add_char(pgn->out, *c);
    }
    buffer_add_string(pgn->out, "\"]\n");
}

/* Empties the buffer. */
static void add_tag_from(struct pgn *pgn, const char *name, struct buffer *value)
{
    add_tag(pgn, name, buffer_string(value));
    pgn->out->failed |= value->failed;
    buffer_finish(value);
}

static void add_time_tag(struct pgn *pgn, const char *name, bool of_day)
{
    struct time_text time = time_text(pgn->summary.started_at);
    if (strlen(time.text) != strlen("2027-01-02 12:39:10 UTC"))
        time = (struct time_text){"????.??.?? ??:??:??"};
    time.text[4] = time.text[7] = '.';
    time.text[10] = time.text[19] = '\0';
    add_tag(pgn, name, of_day ? time.text + 11 : time.text);
}

static void add_player(struct pgn *pgn, const char *tag, enum sanki_seat seat)
{
    const struct id *pubkey = &pgn->summary.lineup.players[seat];
    struct buffer name = {0};
    pgn->facts->name(pgn->facts->context, pubkey, &name);
    if (name.size == 0)
        buffer_add_string(&name, nip19_npub(pubkey).text);
    add_tag_from(pgn, tag, &name);
}

static void add_time_control(struct pgn *pgn)
{
    struct buffer list = {0};
    struct buffer value = {0};
    time_control_read(pgn->record->founding.event, &list);
    const struct sanki_period *periods = (const struct sanki_period *)list.bytes;
    for (size_t i = 0; i < list.size / sizeof *periods; i++) {
        struct sanki_period period = periods[i];
        /* Byōyomi is one move in so many seconds. */
        if (period.plies == 1)
            period = (struct sanki_period){period.duration + period.increment, 0, 1};
        buffer_add_string(&value, i > 0 ? ":" : "");
        if (period.plies)
            buffer_printf(&value, "%" PRIu32 "/", period.plies);
        buffer_add_uint(&value, period.duration);
        if (period.increment)
            buffer_printf(&value, "+%" PRIu64, period.increment);
    }
    value.failed |= list.failed;
    buffer_finish(&list);
    add_tag_from(pgn, "TimeControl", &value);
}

static const char *result_of(const struct claim *result)
{
    if (!result->status[0])
        return "*";
    return result->first > result->second   ? "1-0"
           : result->first < result->second ? "0-1"
                                            : "1/2-1/2";
}

static void add_setup(struct pgn *pgn)
{
    char text[SANKI_FEEN_SIZE];
    struct sanki_position start;
    if (!pgn->chess) {
        snprintf(text, sizeof text, "Sanki %s/%s", pgn->summary.lineup.variants[0],
                 pgn->summary.lineup.variants[1]);
        add_tag(pgn, "Variant", text);
    }
    if (!pgn->replay || !sanki_replay_position(pgn->replay, 0, &start))
        return;
    if (!sanki_fen_write(&start, NULL, text)) {
        sanki_position_write(&start, text);
        add_tag(pgn, "FEEN", text);
    } else if (strcmp(text, usual_start) != 0) {
        add_tag(pgn, "SetUp", "1");
        add_tag(pgn, "FEN", text);
    }
}

static void add_tags(struct pgn *pgn)
{
    const struct claim *result = &pgn->facts->result;
    const struct id *players = pgn->summary.lineup.players;
    struct text relay = pgn->record->session.terms.designation.relay;
    struct buffer value = {0};
    buffer_printf(&value, "Sanki %s game", cadence_name(pgn->summary.cadence));
    add_tag_from(pgn, "Event", &value);
    buffer_add(&value, relay.size ? relay.bytes : "?", relay.size ? relay.size : 1);
    add_tag_from(pgn, "Site", &value);
    add_time_tag(pgn, "Date", false);
    add_tag(pgn, "Round", "-");
    add_player(pgn, "White", SANKI_FIRST);
    add_player(pgn, "Black", SANKI_SECOND);
    add_tag(pgn, "Result", result_of(result));

    add_tag(pgn, "GameId", id_hex(&pgn->facts->session).text);
    add_tag(pgn, "WhiteNpub", nip19_npub(&players[SANKI_FIRST]).text);
    add_tag(pgn, "BlackNpub", nip19_npub(&players[SANKI_SECOND]).text);
    add_time_tag(pgn, "UTCDate", false);
    add_time_tag(pgn, "UTCTime", true);
    add_time_control(pgn);
    add_tag(pgn, "Termination",
            !result->status[0]                       ? "unterminated"
            : strcmp(result->status, "timeout") == 0 ? "time forfeit"
                                                     : "normal");
    if (result->status[0])
        add_tag(pgn, "SankiStatus", result->status);
    add_tag(pgn, "SankiRules", id_hex(&pgn->summary.rules).text);
    add_setup(pgn);
    buffer_add_char(pgn->out, '\n');
}

/* Adds words that stay on one line. */
static void add_words(struct pgn *pgn, const char *words)
{
    struct buffer *out = pgn->out;
    size_t used = out->size - pgn->line_start;
    bool wraps = used + 1 + strlen(words) > LINE_MAX_BYTES;
    if (used > 0)
        buffer_add_char(out, wraps ? '\n' : ' ');
    if (wraps)
        pgn->line_start = out->size;
    buffer_add_string(out, words);
}

static void add_half_move(struct pgn *pgn, size_t slot)
{
    const struct sanki_session *play = &pgn->record->play;
    struct sanki_half_move move;
    struct sanki_position before;
    sanki_replay_half_move(pgn->replay, slot, &move);
    sanki_replay_position(pgn->replay, slot, &before);
    const struct sanki_ply *ply = &play->plies[move.ply];
    char notation[SANKI_NOTATION_SIZE];
    (pgn->chess ? sanki_san_write : sanki_pmn_write)(&before, ply->content, ply->content_size,
                                                     notation);

    struct sanki_state state = sanki_replay_state(pgn->replay, SANKI_TIME_LIMIT - 1);
    bool flagged = slot + 1 == state.length && state.end.status == SANKI_TIMEOUT;
    uint64_t left = flagged ? 0 : clock_allowance(play, move.clocks[ply->seat]);
    char words[LINE_MAX_BYTES + 1];
    snprintf(words, sizeof words, "%zu%s %s { [%%clk %" PRIu64 ":%02u:%02u] }", slot / 2 + 1,
             slot % 2 ? "..." : ".", notation, left / 3600, (unsigned)(left / 60 % 60),
             (unsigned)(left % 60));
    add_words(pgn, words);
}

static void add_moves(struct pgn *pgn)
{
    pgn->line_start = pgn->out->size;
    for (size_t slot = 0; slot < pgn->length; slot++)
        add_half_move(pgn, slot);
    if (pgn->remark)
        add_words(pgn, pgn->remark);
    add_words(pgn, result_of(&pgn->facts->result));
    buffer_add_string(pgn->out, "\n\n");
}

static bool gives_result(const struct pgn *pgn)
{
    const struct pgn_facts *facts = pgn->facts;
    enum sanki_seat invoker = id_equal(&facts->signer, &pgn->summary.lineup.players[SANKI_SECOND]);
    struct sanki_verdict verdict;
    if (!sanki_replay_verdict(pgn->replay, invoker, facts->cutoff, &verdict))
        return false;
    struct claim given = claim_of(verdict);
    return claim_equal(&given, &facts->result);
}

/* Settles which moves are shown. False when out of memory. */
static bool replay(struct pgn *pgn)
{
    const struct record *record = pgn->record;
    const struct lineup *lineup = &pgn->summary.lineup;
    struct finding obstacle;
    bool started = record->playable && !session_timing_fails(record, &obstacle);
    bool decided = pgn->facts->result.status[0];
    pgn->chess =
        strcmp(lineup->variants[0], "chess") == 0 && strcmp(lineup->variants[1], "chess") == 0;
    if (pgn->facts->pruned || !started || !record->rulebook.native) {
        pgn->remark = pgn->facts->pruned ? "{ The moves are no longer kept. }"
                                         : "{ The moves can't be replayed here. }";
        return true;
    }
    if (sanki_replay_create(&pgn->replay, record->rulebook.native, &record->play) != SANKI_OK)
        return false;
    struct sanki_position start;
    sanki_replay_position(pgn->replay, 0, &start);
    pgn->chess = sanki_position_is_chess(&start);
    pgn->summary.started_at = (int64_t)record->play.start;
    if (decided && !gives_result(pgn)) {
        pgn->remark = "{ The moves that are held are not those that were judged. }";
        return true;
    }
    pgn->length =
        sanki_replay_state(pgn->replay, decided ? pgn->facts->cutoff : SANKI_TIME_LIMIT - 1).length;
    if (!decided)
        pgn->remark = "{ There is no verified result, and moves may be missing. }";
    return true;
}

bool pgn_write(struct buffer *out, const struct archive *archive, struct library *library,
               const struct pgn_facts *facts)
{
    /* Only judging tells which Plies count, where some were deleted or came late. */
    struct judging judging = {
        .record = {.archive = archive, .library = library, .id = facts->session}};
    const struct record *record = &judging.record;
    struct pgn pgn = {.out = out, .facts = facts, .record = record};
    bool read = judging_run(&judging);
    bool is_game = read && record->seated &&
                   game_summary_read(&pgn.summary, record->session.event, record->founding.event);
    if (is_game && (read = replay(&pgn))) {
        add_tags(&pgn);
        add_moves(&pgn);
    }
    sanki_replay_destroy(pgn.replay);
    judging_finish(&judging);
    return read && !out->failed;
}
