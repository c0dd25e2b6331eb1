#include "tests/simulation/sabotage.h"

static struct archive honest;
static enum sabotage chosen;

struct detour {
    event_visitor *visit;
    void *reader;
};

static void vouch(void *reader, const struct event *event, const struct delivery *delivery)
{
    const struct detour *detour = reader;
    struct delivery vouched = *delivery;
    vouched.by_witness |= chosen == SABOTAGE_PROVENANCE;
    detour->visit(detour->reader, event, &vouched);
}

static bool visit_about(void *context, const struct id *subject, const struct witness *witness,
                        event_visitor *visit, void *reader)
{
    return honest.about(context, subject, witness, vouch, &(struct detour){visit, reader});
}

static bool find_witness(void *context, const struct id *session,
                         const struct designation *designation, int64_t from,
                         struct witness *witness)
{
    bool found = honest.witness(context, session, designation, from, witness);
    if (chosen == SABOTAGE_WAITING)
        witness->complete_at = INT64_MAX;
    if (chosen == SABOTAGE_SETTLING)
        witness->settle = 0;
    return found;
}

void sabotage(struct archive *archive, enum sabotage how)
{
    honest = *archive;
    chosen = how;
    archive->about = visit_about;
    archive->witness = find_witness;
}
