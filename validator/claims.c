/* What the evidence held says of each Conclusion. */
#include "base/time_text.h"
#include "validator/judging.h"

#include <stdlib.h>

static void find_untimed(struct finding *finding, const struct record *record, const char *what)
{
    find(finding, REASON_UNTIMED, "the %s has no timing until %s", what,
         record_attested(record) ? "the session's timestamper attests it"
                                 : "the session's timing relay delivers it");
}

bool session_timing_fails(const struct record *record, struct finding *finding)
{
    int64_t timing = record->timing.at;
    if (timing == UNTIMED)
        find_untimed(finding, record, "Game Session");
    else if ((uint64_t)timing > record->founding.deadline)
        find(finding, REASON_VOID_SESSION,
             "the Game Session is timed %s, after its founding lapsed at %s",
             time_text(timing).text, time_text((int64_t)record->founding.deadline).text);
    else if (record->displacer)
        find(finding, REASON_VOID_SESSION, "the Game Session %s came first on the same founding",
             id_hex(&record->displacer->id).text);
    else
        return false;
    return true;
}

/* False when only the kernel can tell. */
static bool fails_before_kernel(const struct record *record, struct invocation *invocation)
{
    struct finding *finding = &invocation->finding;
    if (!invocation->names_session)
        find(finding, REASON_MALFORMED, "the Conclusion names no Game Session");
    else if (!record->playable)
        *finding = record->obstacle;
    else if (session_timing_fails(record, finding))
        return true;
    else if (invocation->seat < 0)
        find(finding, REASON_NOT_A_PLAYER, "its signer is not one of the session's two players");
    else if (invocation->fault)
        find(finding, REASON_MALFORMED, "the Conclusion is malformed: %s", invocation->fault);
    else if (invocation->timing.at == UNTIMED)
        find_untimed(finding, record, "Conclusion");
    else if ((uint64_t)invocation->timing.at < record->play.start)
        find(finding, REASON_BEFORE_START, "it is timed %s, before the game starts at %s",
             time_text(invocation->timing.at).text, time_text((int64_t)record->play.start).text);
    else
        return false;
    return true;
}

/* The Conclusions that reach the kernel, which lie together in the record, and their questions. */
struct batch {
    struct invocation *invocations;
    size_t count;
    size_t *question_of;
    struct kernel_query query;
};

static void questions_list(struct batch *batch)
{
    struct kernel_query *query = &batch->query;
    size_t asked[2] = {0, 0}; /* by seat: 1 + the index of its latest question */
    for (size_t i = 0; i < batch->count; i++) {
        const struct invocation *invocation = &batch->invocations[i];
        uint64_t cutoff = (uint64_t)invocation->timing.at;
        size_t *latest = &asked[invocation->seat];
        if (*latest == 0 || query->questions[*latest - 1].cutoff != cutoff) {
            query->questions[query->question_count++] =
                (struct question){.cutoff = cutoff, .invoker = (enum sanki_seat)invocation->seat};
            *latest = query->question_count;
        }
        batch->question_of[i] = *latest - 1;
    }
}

static void answer_take(struct judging *judging, struct invocation *invocation,
                        const struct question *question)
{
    struct finding *finding = &invocation->finding;
    if (question->answer == ANSWER_GIVEN) {
        invocation->expected = question->verdict;
        if (claim_equal(&invocation->claimed, &invocation->expected))
            find(finding, REASON_CANONICAL, "claims %s, which the rules give at the cutoff",
                 claim_text(&invocation->claimed).text);
        else
            find(finding, REASON_WRONG_VERDICT, "claims %s, but at the cutoff the rules give %s",
                 claim_text(&invocation->claimed).text, claim_text(&invocation->expected).text);
    } else if (claim_equal(&invocation->claimed, &question->native)) {
        /* Only a wrong verdict needs the module's word. */
    } else if (question->answer == ANSWER_FAILED) {
        invocation->unanswered = true;
        find(finding, REASON_MODULE_FAILED,
             "the module of its rules gave no usable verdict: it trapped, ran out of time or "
             "answered nonsense");
    } else {
        find(finding, REASON_INCOMPLETE, "waits for the module of its rules to answer");
        judging->awaits_module = invocation->unanswered = true;
    }
}

static bool ask(struct judging *judging, struct batch *batch, kernel_answer *ask_kernel,
                void *kernel)
{
    if (!ask_kernel(kernel, &batch->query))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        answer_take(judging, &batch->invocations[i],
                    &batch->query.questions[batch->question_of[i]]);
    return true;
}

static bool would_accuse(const struct record *record, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->invocations[i].finding.reason == REASON_WRONG_VERDICT &&
            closing_is_proved(record, &batch->invocations[i].timing))
            return true;
    return false;
}

static bool batch_answer(struct judging *judging, struct batch *batch)
{
    const struct rulebook *rulebook = &judging->record.rulebook;
    struct kernel_query *query = &batch->query;
    questions_list(batch);
    if (rulebook->native && !ask(judging, batch, answer_natively, (void *)rulebook->native))
        return false;
    if (!rulebook->module || (rulebook->native && !would_accuse(&judging->record, batch)))
        return true;
    query->wants_chain &= !rulebook->native;
    for (size_t i = 0; i < query->question_count; i++) {
        query->questions[i].native = query->questions[i].verdict;
        query->questions[i].answer = ANSWER_NONE;
    }
    return ask(judging, batch, rulebook->module->answer, rulebook->module);
}

bool claims_check(struct judging *judging)
{
    struct record *record = &judging->record;
    struct batch batch = {
        .query = {.session = record->id,
                  .play = record->play,
                  .wants_chain = record->rulebook.native || record->trust.outage.from != NEVER}};
    for (size_t i = 0; i < record->invocation_count; i++) {
        struct invocation *invocation = &record->invocations[i];
        enum reason obstacle = record->obstacle.reason;
        invocation->unanswered = !record->playable && (obstacle == REASON_UNKNOWN_RULES ||
                                                       obstacle == REASON_MODULE_FAILED);
        if (fails_before_kernel(record, invocation))
            continue;
        find(&invocation->finding, REASON_INCOMPLETE, "waits for the rules to be applied");
        if (batch.count++ == 0)
            batch.invocations = invocation;
    }
    /* A newcomer needs its answer at once, which a module cannot give. */
    if (batch.count == 0 || !closing_is_possible(record) ||
        (record->newcomer && record->rulebook.module))
        return true;

    memcpy(batch.query.players, record->session.players, sizeof batch.query.players);
    batch.question_of = calloc(batch.count, sizeof *batch.question_of);
    batch.query.questions = calloc(batch.count, sizeof *batch.query.questions);
    bool answered = batch.question_of && batch.query.questions && batch_answer(judging, &batch);
    judging->chain = batch.query.chain;
    free(batch.question_of);
    free(batch.query.questions);
    return answered;
}

bool claim_is_conceivable(const struct invocation *invocation)
{
    const struct claim *claim = &invocation->claimed;
    enum sanki_status status;
    int share = claim_share(claim, invocation->seat);
    if (!sanki_status_parse(claim->status, strlen(claim->status), &status) || share % 50 != 0)
        return false;
    switch (status) {
    case SANKI_ONGOING:
        return false;
    case SANKI_RESIGNATION:
        return share == 0;
    case SANKI_CHECKMATE:
    case SANKI_TIMEOUT:
        return share != 50;
    case SANKI_STALEMATE: /* its outcome is a parameter of the rules */
        return true;
    default:
        return share == 50;
    }
}
