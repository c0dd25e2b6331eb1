/* The events that set a session up: Game Session, founding, Open Challenges and Rule System. */
#include "validator/dossier.h"

struct copier {
    struct event *copy;
    bool *held;
    int64_t received_at;
    bool failed;
};

static void copy_paper(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct copier *copier = reader;
    struct event *copy = copier->copy;
    event_begin(copy);
    copy->id = event->id;
    copy->pubkey = event->pubkey;
    copy->created_at = event->created_at;
    copy->kind = event->kind;
    for (size_t i = 0; i < event->tag_count; i++) {
        event_open_tag(copy);
        for (size_t j = 0; j < event->tags[i].count; j++)
            event_add_item(copy, event->tags[i].items[j]);
    }
    copier->failed = !event_end(copy, event->content);
    copier->received_at = delivery->received_at;
    *copier->held = true;
}

static bool fetch(struct dossier *dossier, enum paper paper, const struct id *id)
{
    struct copier copier = {.copy = &dossier->papers[paper], .held = &dossier->held[paper]};
    const struct archive *archive = dossier->archive;
    if (!archive->event(archive->context, id, NULL, copy_paper, &copier) || copier.failed)
        return false;
    if (!dossier->held[paper])
        dossier->inquiry.ids[dossier->inquiry.id_count++] = *id;
    if (paper == PAPER_FOUNDING)
        dossier->founding_received = copier.received_at;
    return true;
}

/* Returns whether there is a fault. */
static bool voids(struct dossier *dossier, const char *subject, const char *fault)
{
    if (fault)
        find(&dossier->obstacle, REASON_VOID_SESSION, "%s: %s", subject, fault);
    return fault;
}

static bool founding_conforms(struct dossier *dossier)
{
    const struct event *event = &dossier->papers[PAPER_FOUNDING];
    if (voids(dossier, "the Game Session does not conform",
              game_session_read(&dossier->session, &dossier->papers[PAPER_SESSION])))
        return false;
    if (event->kind == KIND_PAIRING ? voids(dossier, "the Pairing does not conform",
                                            pairing_read(&dossier->founding, event))
                                    : voids(dossier, "the Direct Challenge does not conform",
                                            event->kind == KIND_DIRECT_CHALLENGE
                                                ? direct_challenge_read(&dossier->founding, event)
                                                : "it is an event of another kind"))
        return false;
    return !voids(dossier, "the Game Session departs from its founding",
                  game_session_respects(&dossier->session, &dossier->founding));
}

static bool challenges_conform(struct dossier *dossier)
{
    const struct event *events = &dossier->papers[PAPER_CHALLENGE];
    for (int i = 0; i < 2; i++) {
        struct open_challenge challenge;
        if (!dossier->held[PAPER_CHALLENGE + i])
            continue;
        if (voids(dossier, "an Open Challenge does not conform",
                  events[i].kind == KIND_OPEN_CHALLENGE
                      ? open_challenge_read(&challenge, &events[i])
                      : "it is an event of another kind") ||
            voids(dossier, "the Pairing departs from an Open Challenge",
                  pairing_respects(&dossier->founding, &challenge)))
            return false;
    }
    return dossier_lacks_challenge(dossier) || !id_equal(&events[0].pubkey, &events[1].pubkey) ||
           !voids(dossier, "the Pairing does not conform", "one player signed both challenges");
}

static bool rules_read(struct dossier *dossier)
{
    const struct rules_reference *reference = &dossier->session.terms.rules;
    bool wanted =
        dossier->library ? rulebook_wants_event(dossier->library, reference) : !reference->manifest;
    if (wanted && !fetch(dossier, PAPER_RULES, &reference->id))
        return false;
    if (!dossier->library) {
        dossier->rulebook.max_step = INT32_MAX;
        dossier->playable = true;
        return true;
    }
    dossier->playable =
        rulebook_open(&dossier->rulebook, dossier->library, reference,
                      dossier->held[PAPER_RULES] ? &dossier->papers[PAPER_RULES] : NULL,
                      &dossier->obstacle) &&
        !voids(dossier, "the Game Session does not conform",
               rulebook_admits(&dossier->rulebook, &dossier->session));
    return true;
}

bool setup_read(struct dossier *dossier)
{
    struct inquiry *inquiry = &dossier->inquiry;
    const struct event *session = &dossier->papers[PAPER_SESSION];
    inquiry->session = dossier->id;
    if (!fetch(dossier, PAPER_SESSION, &dossier->id))
        return false;
    if (!dossier->held[PAPER_SESSION]) {
        find(&dossier->obstacle, REASON_MISSING_SESSION,
             "the Game Session that it names has not been seen");
        return true;
    }
    if (session->kind != KIND_GAME_SESSION || !game_session_founding(session, &inquiry->founding))
        return voids(dossier, "the Game Session does not conform",
                     session->kind != KIND_GAME_SESSION ? "it is an event of another kind"
                                                        : "it must name exactly one founding");
    if (!fetch(dossier, PAPER_FOUNDING, &inquiry->founding))
        return false;
    if (!dossier->held[PAPER_FOUNDING]) {
        find(&dossier->obstacle, REASON_MISSING_FOUNDING,
             "the session's founding %s has not been seen", id_hex(&inquiry->founding).text);
        return true;
    }
    if (!founding_conforms(dossier))
        return true;
    if (dossier->session.founding_kind == KIND_PAIRING) {
        if (!fetch(dossier, PAPER_CHALLENGE, &dossier->founding.open_challenges[0]) ||
            !fetch(dossier, PAPER_CHALLENGE + 1, &dossier->founding.open_challenges[1]))
            return false;
        if (!challenges_conform(dossier))
            return true;
    }
    dossier->seated = inquiry->conclusive = true;
    memcpy(inquiry->players, dossier->session.players, sizeof inquiry->players);
    inquiry->attested = dossier_attested(dossier);
    inquiry->timestamper = dossier->session.terms.designation.timestamper;
    return rules_read(dossier);
}

bool setup_has_rival(const struct dossier *dossier, const struct event *event)
{
    struct game_session rival;
    return event->kind == KIND_GAME_SESSION && !id_equal(&event->id, &dossier->id) &&
           !game_session_read(&rival, event) &&
           !game_session_respects(&rival, &dossier->founding) &&
           (!dossier->library || !rulebook_admits(&dossier->rulebook, &rival));
}
