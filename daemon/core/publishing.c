#include "daemon/core/steps.h"
#include "storage/outbox.h"
#include "validator/publication.h"

enum {
    /* For one player in one session. Keys and sessions are free; see storage/outbox.h. */
    NOTICES_MAX = 10
};

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Signs core->published, if it was `built`, then serves and queues it. Returns its number. */
static int64_t publish(struct core *core, bool built, struct outbox_entry entry)
{
    struct event *event = &core->published;
    if (!core_had_memory(core, built && signer_sign(core->signer, event)))
        return 0;
    buffer_clear(&core->packed);
    event_pack(event, &core->packed);
    if (!core_had_memory(core, !core->packed.failed))
        return 0;
    struct filing filing = {buffer_text(&core->packed),
                            event->id,
                            event->kind,
                            {RELAY_OURSELVES, core_seconds(core), 0},
                            true};
    /* An import may have brought back one of our own earlier events. */
    if (event_address(event, &filing.subject))
        store_remove_event(core->store, store_event_at(core->store, &filing.subject));
    entry.event = store_add_event(core->store, &filing);
    entry.queued_at = core_seconds(core);
    core_tell(core, &core->news.served, entry.event);

    const struct outlet *outlets;
    for (size_t i = 0, count = core_outlets(core, &outlets); i < count; i++) {
        if (event->kind == KIND_RESULT ? outlets[i].results : outlets[i].notices) {
            store_enqueue(core->store, outlets[i].relay, &entry, core->outbox_size);
            core->news.work = true;
        }
    }
    return entry.event;
}

static void retract_notice(struct core *core, struct judgement_record *record,
                           const struct judgement *judgement)
{
    struct event *notice = &core->event;
    struct outbox_entry entry = {.session = record->session, .correction = true};
    if (!store_load_event(core->store, record->notice, notice))
        return;
    struct buffer ids = {0};
    buffer_add(&ids, &notice->id, sizeof notice->id);
    int64_t reissued_at = store_reissues(core->store, record->notice, &ids);
    int64_t at = later(core_seconds(core), later(record->noticed_at, reissued_at) + 1);
    publish(core,
            !ids.failed && notice_deletion_build(&core->published, (const struct id *)ids.bytes,
                                                 ids.size / sizeof(struct id), at),
            entry);
    buffer_finish(&ids);
    publish(core, notice_retraction_build(&core->published, notice, judgement, at), entry);
    store_remove_event(core->store, record->notice);
    record->notice = 0;
    record->noticed_at = at;
}

void revise_notice(struct core *core, struct judgement_record *record,
                   const struct judgement *judgement)
{
    if (record->notice)
        retract_notice(core, record, judgement);
    if (!reason_accuses(judgement->reason) || !judgement->names_session)
        return;
    if (core->notices_left[0] < 0)
        for (size_t seat = 0; seat < 2; seat++)
            core->notices_left[seat] =
                later(0, NOTICES_MAX - store_notices_issued(core->store, record->session,
                                                            &core->ruling.lineup.players[seat]));
    int64_t *left =
        &core->notices_left[id_equal(&judgement->signer, &core->ruling.lineup.players[1])];
    if (*left == 0)
        return;
    --*left;
    /* Later than any retraction, so that it has a new id and clients take it as the last word. */
    record->noticed_at = later(core_seconds(core), record->noticed_at + 1);
    record->notices++;
    record->notice =
        publish(core, notice_build(&core->published, &core->ruling, judgement, record->noticed_at),
                (struct outbox_entry){.session = record->session, .player = judgement->signer});
}

void revise_result(struct core *core, int64_t session, struct session_record *record,
                   const struct judgement *judgement, int64_t judgement_no)
{
    struct event *previous = &core->event;
    bool revised = record->result && store_load_event(core->store, record->result, previous);
    bool stands = judgement->reason == REASON_CANONICAL;
    int64_t at = core_seconds(core);
    if (revised) {
        int64_t reissued_at = store_reissues(core->store, record->result, NULL);
        at = later(at, later((int64_t)previous->created_at, reissued_at) + 1);
        store_remove_event(core->store, record->result);
    } else if (!stands) {
        return;
    }
    record->result =
        publish(core,
                stands ? result_build(&core->published, &core->ruling, judgement, at)
                       : result_void_build(&core->published, previous, judgement, at),
                (struct outbox_entry){
                    .session = session, .player = judgement->signer, .correction = revised});
    record->result_conclusion = stands ? judgement_no : 0;
}
