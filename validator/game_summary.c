#include "validator/game_summary.h"

#include "validator/allowance.h"
#include "validator/judging.h"

#include <stdio.h>

enum {
    DAY = 86400,
    BLITZ_DURATION_MAX = 300
};

const char *cadence_name(enum cadence cadence)
{
    static const char *const names[CADENCE_COUNT] = {"blitz", "rapid", "byoyomi", "correspondence"};
    return names[cadence];
}

enum cadence cadence_of(const struct event *founding)
{
    const struct tag *first_period = event_tag(founding, "time_control");
    uint64_t duration = 0;
    uint64_t increment = 0;
    if (first_period && decimal_parse(&duration, tag_item(first_period, 1)))
        decimal_parse(&increment, tag_item(first_period, 2));
    if (duration >= DAY || increment >= DAY)
        return CADENCE_CORRESPONDENCE;
    if (duration == 0)
        return CADENCE_BYOYOMI;
    return duration <= BLITZ_DURATION_MAX ? CADENCE_BLITZ : CADENCE_RAPID;
}

bool game_summary_read(struct game_summary *summary, const struct event *game_session,
                       const struct event *founding)
{
    struct game_session session;
    if (game_session_read(&session, game_session))
        return false;
    uint64_t dated = game_session->created_at;
    *summary = (struct game_summary){
        .rules = session.terms.rules.id,
        .cadence = cadence_of(founding),
        .started_at = (int64_t)(session.start_at > dated ? session.start_at : dated),
        .plies = -1};
    lineup_of(&summary->lineup, &session);
    return true;
}

static uint64_t add_times(uint64_t a, uint64_t b)
{
    return a + b < SANKI_TIME_LIMIT ? a + b : SANKI_TIME_LIMIT;
}

/* A module gives verdicts alone, so this is only the latest that the game could go on. */
static uint64_t latest_deadline(const struct sanki_session *play)
{
    uint64_t latest = play->start;
    uint64_t time = 0;
    uint64_t increment = 0;
    for (size_t i = 0; i < play->period_count; i++) {
        time = add_times(time, play->periods[i].duration);
        if (play->periods[i].increment > increment)
            increment = play->periods[i].increment;
    }
    for (size_t i = 0; i < play->ply_count; i++) {
        time = add_times(time, increment);
        if (play->plies[i].timing > latest)
            latest = play->plies[i].timing;
    }
    return add_times(latest, add_times(time, increment));
}

static bool play_out(struct game_summary *summary, const struct record *record)
{
    const struct sanki_session *play = &record->play;
    summary->started_at = (int64_t)play->start;
    if (!record->rulebook.native) {
        summary->ends_at = (int64_t)latest_deadline(play);
        return true;
    }
    struct sanki_replay *replay;
    if (sanki_replay_create(&replay, record->rulebook.native, play) != SANKI_OK)
        return false;
    struct sanki_state state = sanki_replay_state(replay, SANKI_TIME_LIMIT - 1);
    sanki_replay_destroy(replay);
    summary->plies = (int64_t)state.length;
    uint64_t time = 0;
    if (state.end.status == SANKI_ONGOING)
        time = clock_allowance(play, state.clocks[state.length % 2]);
    else
        snprintf(summary->status, sizeof summary->status, "%s",
                 sanki_status_name(state.end.status));
    summary->ends_at = (int64_t)add_times(state.anchor, time);
    return true;
}

bool game_summary_replay(struct game_summary *summary, bool *playable,
                         const struct archive *archive, struct library *library,
                         const struct id *session, struct displacers *displacers)
{
    struct record record = {
        .archive = archive, .library = library, .id = *session, .displacers = displacers};
    struct finding obstacle;
    bool read = record_read(&record);
    *playable = read && record.playable && !session_timing_fails(&record, &obstacle) &&
                game_summary_read(summary, record.session.event, record.founding.event);
    read = read && (!*playable || play_out(summary, &record));
    record_finish(&record);
    return read;
}
