#include "daemon/core/steps.h"
#include "daemon/log.h"
#include "storage/agenda.h"
#include "storage/subjects.h"

enum {
    /* When to look again at a session that could not be judged, should nothing else prompt it. */
    RETRY_MS = 5000,
    MODULE_RETRY_MS = 60000
};

static bool is_final(enum reason reason)
{
    return state_of(reason) == STATE_VALID || state_of(reason) == STATE_INVALID;
}

/* Whether a final verdict stays as it was published, in place of this judgement. */
static bool outlasts(enum reason verdict, const struct judgement *judgement, bool closed)
{
    bool contradicted =
        is_final(judgement->on_merits) && state_of(judgement->on_merits) != state_of(verdict);
    /* Waiting for more is no ground for a correction. Nor is losing the means to judge again. */
    return judgement->reason == REASON_INCOMPLETE ||
           (closed && state_of(judgement->reason) == STATE_UNVERIFIABLE && !contradicted);
}

/* Stores the judgement, revises its notice and returns its number; 0 when nothing changed. */
static int64_t revise_judgement(struct core *core, int64_t session,
                                const struct judgement *judgement, bool closed)
{
    buffer_clear(&core->old_json);
    struct judgement_record record =
        store_judgement(core->store, &judgement->conclusion, &core->old_json);
    if (record.no && is_final(record.reason) && outlasts(record.reason, judgement, closed))
        return 0;
    buffer_clear(&core->json);
    judgement_write(judgement, &core->json);
    if (!core_had_memory(core, !core->json.failed) ||
        text_equal(buffer_text(&core->json), buffer_text(&core->old_json)))
        return 0;

    if (record.no && is_final(record.reason) && record.reason != judgement->reason)
        log_line(LOG_INFO, "Conclusion %s was %s and is now %s",
                 id_hex(&judgement->conclusion).text, reason_name(record.reason),
                 reason_name(judgement->reason));
    record.session = session;
    revise_notice(core, &record, judgement);
    store_save_judgement(core->store, &record, judgement, buffer_text(&core->json));
    core_tell(core, &core->news.judged, record.no);
    return record.no;
}

static void revise_judgements(struct core *core, int64_t session)
{
    struct session_record record = store_session(core->store, session);
    const struct judgement *decisive = NULL;
    int64_t decisive_no = 0;
    /* Nothing can join a self-timed record once it was complete; an attestation always can. */
    bool closed = record.relay && !core->ruling.inquiry.attested;
    if (!closed)
        record.relay = core->ruling.relay;
    core->notices_left[0] = -1;
    for (size_t i = 0; i < core->ruling.count; i++) {
        const struct judgement *judgement = &core->ruling.judgements[i];
        int64_t no = revise_judgement(core, session, judgement, closed);
        /* A new canonical Conclusion gives the result; else losing the old one voids it. */
        if (no && (judgement->reason == REASON_CANONICAL ||
                   (no == record.result_conclusion && !decisive))) {
            decisive = judgement;
            decisive_no = no;
        }
    }
    if (decisive)
        revise_result(core, session, &record, decisive, decisive_no);
    store_save_session(core->store, session, &record, &core->ruling);
}

static void note_interests(struct core *core, int64_t session)
{
    const struct id *asked = (const struct id *)core->archive.asked.bytes;
    for (size_t i = 0; i < core->archive.asked.size / sizeof *asked; i++)
        store_add_interest(core->store, &asked[i], session);
}

static void try_again(struct core *core, int64_t session, int64_t delay_ms)
{
    store_schedule(core->store, session,
                   (struct appointment){core->now.monotonic_ms + delay_ms, true});
}

void revise_session(struct core *core, int64_t session)
{
    struct id id;
    if (!store_subject_id(core->store, session, &id) || store_subject(core->store, &id).sealed)
        return;
    buffer_clear(&core->archive.asked);
    if (!judge_session(&core->archive.archive, core->library, &id, &core->ruling)) {
        if (!store_failed(core->store))
            log_line(LOG_WARNING, "out of memory while judging session %s; will try again",
                     id_hex(&id).text);
        try_again(core, session, RETRY_MS);
        return;
    }
    note_interests(core, session);
    revise_judgements(core, session);
    plan_inquiries(core, session);
    if (core->ruling.awaits_module)
        try_again(core, session, MODULE_RETRY_MS);
}
