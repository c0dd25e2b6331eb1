/* What the evidence held says of each Conclusion. */
#include "validator/trial.h"

#include <inttypes.h>
#include <stdlib.h>

static void find_untimed(struct finding *finding, const struct dossier *dossier, const char *what)
{
    find(finding, REASON_UNTIMED, "the %s has no timing until %s", what,
         dossier_attested(dossier) ? "the session's timestamper attests it"
                                   : "the session's timing relay delivers it");
}

bool merits_session_fails(const struct dossier *dossier, struct finding *finding)
{
    int64_t timing = dossier->timing.at;
    if (timing == UNTIMED)
        find_untimed(finding, dossier, "Game Session");
    else if ((uint64_t)timing > dossier->founding.deadline)
        find(finding, REASON_VOID_SESSION,
             "the Game Session is timed %" PRId64 ", after its founding lapsed at %" PRIu64, timing,
             dossier->founding.deadline);
    else if (dossier->displaced)
        find(finding, REASON_VOID_SESSION, "the Game Session %s came first on the same founding",
             id_hex(&dossier->rival).text);
    else
        return false;
    return true;
}

/* False when only the kernel can tell. */
static bool fails_before_kernel(const struct dossier *dossier, struct filing *filing)
{
    struct finding *finding = &filing->finding;
    if (!filing->names_session)
        find(finding, REASON_MALFORMED, "the Conclusion names no Game Session");
    else if (!dossier->playable)
        *finding = dossier->obstacle;
    else if (merits_session_fails(dossier, finding))
        return true;
    else if (filing->seat < 0)
        find(finding, REASON_NOT_A_PLAYER, "its signer is not one of the session's two players");
    else if (filing->fault)
        find(finding, REASON_MALFORMED, "the Conclusion is malformed: %s", filing->fault);
    else if (filing->timing.at == UNTIMED)
        find_untimed(finding, dossier, "Conclusion");
    else if ((uint64_t)filing->timing.at < dossier->play.start)
        find(finding, REASON_BEFORE_START,
             "it is timed %" PRId64 ", before the game starts at %" PRIu64, filing->timing.at,
             dossier->play.start);
    else
        return false;
    return true;
}

/* The Conclusions that reach the kernel, which lie together in the dossier, and their questions. */
struct docket {
    struct filing *filings;
    size_t count;
    size_t *question_of;
    struct hearing hearing;
};

static void questions_list(struct docket *docket)
{
    struct hearing *hearing = &docket->hearing;
    size_t asked[2] = {0, 0}; /* by seat: 1 + the index of its latest question */
    for (size_t i = 0; i < docket->count; i++) {
        const struct filing *filing = &docket->filings[i];
        uint64_t cutoff = (uint64_t)filing->timing.at;
        size_t *latest = &asked[filing->seat];
        if (*latest == 0 || hearing->questions[*latest - 1].cutoff != cutoff) {
            hearing->questions[hearing->question_count++] =
                (struct question){.cutoff = cutoff, .invoker = (enum sanki_seat)filing->seat};
            *latest = hearing->question_count;
        }
        docket->question_of[i] = *latest - 1;
    }
}

static void answer_take(struct trial *trial, struct filing *filing, const struct question *question)
{
    struct finding *finding = &filing->finding;
    if (question->answer == ANSWER_GIVEN) {
        filing->expected = question->verdict;
        if (claim_equal(&filing->claimed, &filing->expected))
            find(finding, REASON_CANONICAL, "claims %s, which the rules give at the cutoff",
                 claim_text(&filing->claimed).text);
        else
            find(finding, REASON_WRONG_VERDICT, "claims %s, but at the cutoff the rules give %s",
                 claim_text(&filing->claimed).text, claim_text(&filing->expected).text);
    } else if (claim_equal(&filing->claimed, &question->native)) {
        /* Only a wrong verdict needs the module's word. */
    } else if (question->answer == ANSWER_FAILED) {
        find(finding, REASON_MODULE_FAILED,
             "the module of its rules gave no usable verdict: it trapped, ran out of time or "
             "answered nonsense");
    } else {
        find(finding, REASON_INCOMPLETE, "waits for the module of its rules to answer");
        trial->awaits_module = true;
    }
}

static bool ask(struct trial *trial, struct docket *docket, hear *ask_kernel, void *kernel)
{
    if (!ask_kernel(kernel, &docket->hearing))
        return false;
    for (size_t i = 0; i < docket->count; i++)
        answer_take(trial, &docket->filings[i], &docket->hearing.questions[docket->question_of[i]]);
    return true;
}

static bool would_accuse(const struct dossier *dossier, const struct docket *docket)
{
    for (size_t i = 0; i < docket->count; i++)
        if (docket->filings[i].finding.reason == REASON_WRONG_VERDICT &&
            finality_is_reached(dossier, &docket->filings[i]))
            return true;
    return false;
}

static bool docket_hear(struct trial *trial, struct docket *docket)
{
    const struct rulebook *rulebook = &trial->dossier.rulebook;
    struct hearing *hearing = &docket->hearing;
    questions_list(docket);
    if (rulebook->native && !ask(trial, docket, hear_natively, (void *)rulebook->native))
        return false;
    if (!rulebook->module || (rulebook->native && !would_accuse(&trial->dossier, docket)))
        return true;
    hearing->wants_chain &= !rulebook->native;
    for (size_t i = 0; i < hearing->question_count; i++) {
        hearing->questions[i].native = hearing->questions[i].verdict;
        hearing->questions[i].answer = ANSWER_NONE;
    }
    return ask(trial, docket, rulebook->module->hear, rulebook->module);
}

bool merits_weigh(struct trial *trial)
{
    struct dossier *dossier = &trial->dossier;
    struct docket docket = {
        .hearing = {.session = dossier->id,
                    .play = dossier->play,
                    .wants_chain = trial->watch.span_count > 1 || dossier->newcomer}};
    for (size_t i = 0; i < dossier->filing_count; i++) {
        struct filing *filing = &dossier->filings[i];
        if (fails_before_kernel(dossier, filing))
            continue;
        find(&filing->finding, REASON_INCOMPLETE, "waits for the rules to be applied");
        if (docket.count++ == 0)
            docket.filings = filing;
    }
    /* A newcomer needs its answer at once, which a module cannot give. */
    if (docket.count == 0 || !finality_is_possible(dossier) ||
        (dossier->newcomer && dossier->rulebook.module))
        return true;

    memcpy(docket.hearing.players, dossier->session.players, sizeof docket.hearing.players);
    docket.question_of = calloc(docket.count, sizeof *docket.question_of);
    docket.hearing.questions = calloc(docket.count, sizeof *docket.hearing.questions);
    bool heard = docket.question_of && docket.hearing.questions && docket_hear(trial, &docket);
    trial->chain = docket.hearing.chain;
    free(docket.question_of);
    free(docket.hearing.questions);
    return heard && watch_weigh_gaps(&trial->watch, &dossier->play, &trial->chain);
}
