/* The events that set a session up: Game Session, founding, Open Challenges and Rule System. */
#include "validator/record.h"

struct copier {
    struct event *copy;
    bool *held;
    struct delivery *delivery;
    bool failed;
};

static void copy_event(void *reader, const struct event *event, const struct delivery *delivery)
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
    *copier->delivery = *delivery;
    *copier->held = true;
}

static bool fetch(struct record *record, enum setup_event which, const struct id *id)
{
    struct copier copier = {&record->setup[which], &record->held[which], &record->deliveries[which],
                            false};
    const struct archive *archive = record->archive;
    if (!archive->event(archive->context, id, 0, copy_event, &copier) || copier.failed)
        return false;
    if (!record->held[which])
        record->inquiry.ids[record->inquiry.id_count++] = *id;
    return true;
}

/* Returns whether there is a fault. */
static bool voids(struct record *record, const char *subject, const char *fault)
{
    if (fault)
        find(&record->obstacle, REASON_VOID_SESSION, "%s: %s", subject, fault);
    return fault;
}

static bool founding_conforms(struct record *record)
{
    const struct event *event = &record->setup[SETUP_FOUNDING];
    if (voids(record, "the Game Session does not conform",
              game_session_read(&record->session, &record->setup[SETUP_SESSION])))
        return false;
    if (event->kind == KIND_PAIRING
            ? voids(record, "the Pairing does not conform", pairing_read(&record->founding, event))
            : voids(record, "the Direct Challenge does not conform",
                    event->kind == KIND_DIRECT_CHALLENGE
                        ? direct_challenge_read(&record->founding, event)
                        : "it is an event of another kind"))
        return false;
    return !voids(record, "the Game Session departs from its founding",
                  game_session_respects(&record->session, &record->founding));
}

static bool challenge_breaks(struct record *record, const struct event *event)
{
    struct open_challenge challenge;
    return voids(record, "an Open Challenge does not conform",
                 event->kind == KIND_OPEN_CHALLENGE ? open_challenge_read(&challenge, event)
                                                    : "it is an event of another kind") ||
           voids(record, "the Pairing departs from an Open Challenge",
                 pairing_respects(&record->founding, &challenge));
}

static bool challenges_conform(struct record *record)
{
    const struct event *events = &record->setup[SETUP_CHALLENGE];
    const struct delivery *deliveries = &record->deliveries[SETUP_CHALLENGE];
    bool *held = &record->held[SETUP_CHALLENGE];
    for (unsigned i = 2; i-- > 0;) {
        held[i] &= !(record->overlooked >> i & 1);
        record->breaking |= (unsigned)(held[i] && challenge_breaks(record, &events[i])) << i;
    }
    if (!record->breaking && held[0] && held[1] && id_equal(&events[0].pubkey, &events[1].pubkey)) {
        voids(record, "the Pairing does not conform", "one player signed both challenges");
        record->breaking = 1u << (deliveries[1].serial > deliveries[0].serial);
    }
    return !record->breaking;
}

static bool rules_read(struct record *record)
{
    const struct rules_reference *reference = &record->session.terms.rules;
    bool wanted =
        record->library ? rulebook_wants_event(record->library, reference) : !reference->manifest;
    if (wanted && !fetch(record, SETUP_RULES, &reference->id))
        return false;
    if (!record->library) {
        record->rulebook.max_step = INT32_MAX;
        record->playable = true;
        return true;
    }
    record->playable = rulebook_open(&record->rulebook, record->library, reference,
                                     record->held[SETUP_RULES] ? &record->setup[SETUP_RULES] : NULL,
                                     &record->obstacle) &&
                       !voids(record, "the Game Session does not conform",
                              rulebook_admits(&record->rulebook, &record->session));
    return true;
}

bool setup_read(struct record *record)
{
    struct inquiry *inquiry = &record->inquiry;
    const struct event *session = &record->setup[SETUP_SESSION];
    inquiry->session = record->id;
    if (!fetch(record, SETUP_SESSION, &record->id))
        return false;
    if (!record->held[SETUP_SESSION]) {
        find(&record->obstacle, REASON_MISSING_SESSION,
             "the Game Session that it names has not been seen");
        return true;
    }
    if (session->kind != KIND_GAME_SESSION || !game_session_founding(session, &inquiry->founding))
        return voids(record, "the Game Session does not conform",
                     session->kind != KIND_GAME_SESSION ? "it is an event of another kind"
                                                        : "it must name exactly one founding");
    if (!fetch(record, SETUP_FOUNDING, &inquiry->founding))
        return false;
    if (!record->held[SETUP_FOUNDING]) {
        find(&record->obstacle, REASON_MISSING_FOUNDING,
             "the session's founding %s has not been seen", id_hex(&inquiry->founding).text);
        return true;
    }
    if (!founding_conforms(record))
        return true;
    if (record->session.founding_kind == KIND_PAIRING) {
        if (!fetch(record, SETUP_CHALLENGE, &record->founding.open_challenges[0]) ||
            !fetch(record, SETUP_CHALLENGE + 1, &record->founding.open_challenges[1]))
            return false;
        if (!challenges_conform(record))
            return true;
    }
    record->seated = inquiry->conclusive = true;
    memcpy(inquiry->players, record->session.players, sizeof inquiry->players);
    inquiry->attested = record_attested(record);
    inquiry->timestamper = record->session.terms.designation.timestamper;
    return rules_read(record);
}

bool setup_has_rival(const struct record *record, const struct event *event)
{
    struct game_session rival;
    return event->kind == KIND_GAME_SESSION && !id_equal(&event->id, &record->id) &&
           !game_session_read(&rival, event) && !game_session_respects(&rival, &record->founding) &&
           (!record->library || !rulebook_admits(&record->rulebook, &rival));
}
