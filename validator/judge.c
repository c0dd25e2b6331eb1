#include "validator/judging.h"

#include <stdio.h>
#include <stdlib.h>

bool judging_run(struct judging *judging)
{
    judging->due = -1;
    return record_read(&judging->record) && deleted_weigh_rivals(&judging->record) &&
           closing_weigh_crowd(&judging->record) && claims_check(judging) &&
           finality_apply(judging);
}

void judging_finish(struct judging *judging)
{
    record_finish(&judging->record);
    buffer_finish(&judging->closings);
    buffer_finish(&judging->chain.timings);
}

void judging_judgement(const struct judging *judging, const struct invocation *invocation,
                       struct judgement *judgement)
{
    enum reason reason = invocation->finding.reason;
    *judgement = (struct judgement){.conclusion = invocation->id,
                                    .session = judging->record.id,
                                    .signer = invocation->signer,
                                    .names_session = invocation->names_session,
                                    .created_at = invocation->created_at,
                                    .reason = reason,
                                    .at_fault = invocation->at_fault,
                                    .unanswered = invocation->unanswered,
                                    .claimed = invocation->claimed,
                                    .cutoff = invocation->timing.at};
    memcpy(judgement->message, invocation->finding.message, sizeof judgement->message);
    if (state_of(reason) == STATE_VALID || reason == REASON_WRONG_VERDICT)
        judgement->expected = invocation->expected;
}

void ruling_finish(struct ruling *ruling)
{
    free(ruling->judgements);
    buffer_finish(&ruling->closings);
    buffer_finish(&ruling->set_aside);
    event_finish(&ruling->session_event);
    event_finish(&ruling->founding_event);
    id_map_finish(&ruling->displacers.by_founding);
    buffer_finish(&ruling->displacers.ids);
    *ruling = (struct ruling){0};
}

void ruling_move(struct ruling *to, struct ruling *from)
{
    ruling_finish(to);
    *to = *from;
    to->facts.session = &to->session_event;
    to->facts.founding = &to->founding_event;
    *from = (struct ruling){0};
}

static void list_id(struct buffer *out, size_t start, const char *name, const void *id)
{
    if (out->size == start)
        buffer_printf(out, "%s\"%s\":[", out->size > 0 ? "," : "", name);
    else
        out->bytes[out->size - 1] = ',';
    buffer_add_json_id(out, id);
    buffer_add_char(out, ']');
}

/* Appends "deleted", or else "untimed", unless that list would be empty. */
static void list_set_aside(struct buffer *out, const struct record *record, bool deleted)
{
    const char *name = deleted ? "deleted" : "untimed";
    size_t start = out->size;
    for (size_t i = 0; i < record->stray_count && !out->failed; i++) {
        const struct held_ply *held = &record->plies[record->play.ply_count + i];
        bool foreign = ply_of(record, held)->step > 0 && held->timing.at == UNTIMED &&
                       !record_attested(record);
        if (deleted ? held->set_aside : foreign || held->timing.lateness != ON_TIME)
            list_id(out, start, name, ply_of(record, held)->id);
    }
    for (size_t i = 1; i < record->session_count && !out->failed; i++) {
        const struct held_session *held = &record->sessions[i];
        if (deleted ? held->set_aside : held->timing.lateness != ON_TIME)
            list_id(out, start, name, &held->id);
    }
    for (unsigned i = 0; i < 2 && !deleted && !out->failed; i++)
        if (record->overlooked >> i & 1)
            list_id(out, start, name, &record->founding.open_challenges[i]);
}

static void swap_events(struct event *a, struct event *b)
{
    struct event kept = *a;
    *a = *b;
    *b = kept;
}

static bool ruling_fill(struct ruling *ruling, struct judging *judging)
{
    struct record *record = &judging->record;
    struct judgement *judgements =
        reallocarray(ruling->judgements, record->invocation_count + 1, sizeof *judgements);
    if (!judgements)
        return false;
    ruling->judgements = judgements;
    ruling->count = record->invocation_count;
    for (size_t i = 0; i < record->invocation_count; i++)
        judging_judgement(judging, &record->invocations[i], &judgements[i]);

    ruling->lineup = (struct lineup){0};
    if (record->seated)
        lineup_of(&ruling->lineup, &record->session);
    ruling->relay = record->relay.no;
    snprintf(ruling->relay_name, sizeof ruling->relay_name, "%s",
             record->relay.no ? record->relay.name : "");
    ruling->rules_unknown = !record->playable && record->obstacle.reason == REASON_UNKNOWN_RULES;
    ruling->rules = record->session.terms.rules.id;
    ruling->due = judging->due;
    ruling->lacks = judging->lacks;
    ruling->inquiry = record->inquiry;
    ruling->awaits_module = judging->awaits_module;
    ruling->began = record->date;
    ruling->late = record->late;

    buffer_clear(&ruling->closings);
    buffer_add(&ruling->closings, judging->closings.bytes, judging->closings.size);
    buffer_clear(&ruling->set_aside);
    list_set_aside(&ruling->set_aside, record, true);
    list_set_aside(&ruling->set_aside, record, false);
    swap_events(&ruling->session_event, &record->setup[SETUP_SESSION]);
    swap_events(&ruling->founding_event, &record->setup[SETUP_FOUNDING]);
    ruling->facts = (struct game_facts){(int64_t)record->play.start,
                                        record->rulebook.native ? (int64_t)judging->length : -1,
                                        &ruling->session_event, &ruling->founding_event};
    return !ruling->closings.failed && !ruling->set_aside.failed;
}

bool judge_session(const struct archive *archive, struct library *library, const struct id *session,
                   struct ruling *ruling)
{
    struct judging judging = {.record = {.archive = archive,
                                         .library = library,
                                         .id = *session,
                                         .displacers = &ruling->displacers}};
    bool judged = judging_run(&judging) && ruling_fill(ruling, &judging);
    if (!judged)
        ruling->count = 0;
    judging_finish(&judging);
    return judged;
}
