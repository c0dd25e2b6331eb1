#include "daemon/club/admission.h"

#include "daemon/club/bounds.h"
#include "daemon/club/club.h"
#include "daemon/club/lanes.h"
#include "daemon/club/policy.h"
#include "validator/admission.h"
#include "validator/kinds.h"

#include <stdlib.h>

struct admission {
    const struct config *config;
    struct store *store;
    struct lanes lanes;
};

struct admission *admission_create(struct store *store, const struct config *config)
{
    struct admission *admission = malloc(sizeof *admission);
    if (!admission || !lanes_init(&admission->lanes, store)) {
        free(admission);
        return NULL;
    }
    admission->config = config;
    admission->store = store;
    return admission;
}

void admission_destroy(struct admission *admission)
{
    if (admission)
        lanes_finish(&admission->lanes);
    free(admission);
}

void admission_open(struct admission *admission, struct pipeline *pipeline, struct club *club)
{
    admission->lanes.pipeline = pipeline;
    admission->lanes.club = club;
}

void admission_close(struct admission *admission)
{
    admission->lanes.club = NULL;
    lanes_advance(&admission->lanes);
}

bool admission_is_open(const struct admission *admission)
{
    return admission->lanes.club;
}

void admission_describe(const struct admission *admission, struct buffer *out)
{
    if (admission_is_open(admission))
        club_describe(admission->lanes.club, admission->store, out);
    else
        out->failed = true;
}

/* The club's rules about who may send what. NULL, or a refusal, which may be in `refusal`. */
static const char *objection(const struct admission *admission, const struct event *event,
                             struct refusal *refusal)
{
    if (!admission_is_open(admission))
        return admission->config->club
                   ? "error: the relay is stopping"
                   : "restricted: this feed is read-only; publish to the game's timing relay";
    if (event->tag_count > EVENT_TAGS_MAX)
        return "invalid: the event has too many tags";
    if (admit_form(event, refusal))
        return policy_allows(admission->config, admission->store, event, refusal) ? NULL
                                                                                  : refusal->text;
    pipeline_count_refusal(admission->lanes.pipeline, OUTCOME_MALFORMED);
    return refusal->text;
}

void admission_receive(struct sender *sender, struct event *event, size_t json_size)
{
    struct refusal refusal;
    const char *reason = objection(sender->admission, event, &refusal);
    if (reason)
        sender->answer(sender, &event->id, false, reason);
    else
        lanes_receive(&sender->admission->lanes, sender, event, json_size);
}

bool admission_takes_as_move(const struct sender *sender, const struct event *event,
                             size_t json_size)
{
    return admission_is_open(sender->admission) &&
           lanes_take_as_move(&sender->admission->lanes, sender, event, json_size);
}

int64_t admission_advance(struct admission *admission, size_t connections)
{
    admission->lanes.connections = connections;
    return lanes_advance(&admission->lanes);
}

void admission_count_refusal(struct admission *admission, enum outcome outcome)
{
    if (admission_is_open(admission))
        pipeline_count_refusal(admission->lanes.pipeline, outcome);
}

bool admission_has_in_flight(const struct admission *admission, const struct id *id)
{
    return id_map_get(&admission->lanes.arriving, id);
}
