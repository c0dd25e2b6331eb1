/* Questions to sankid, which may be away or hung. */
#pragma once

#include "cli/strfry/channel.h"
#include "nostr/event.h"

enum {
    ADVISER_IDS_MAX = 500, /* in one question */
    ADVISER_REST_MS = 1000 /* no questions for so long after one timed out */
};

/* Set the first two members, and zero the rest. */
struct adviser {
    const char *socket;
    int64_t deadline_ms;

    struct channel channel;
    struct buffer question;
    uint64_t asked;
    int64_t rest_until;
    bool missed;
};

enum advice {
    ADVICE_NONE,
    ADVICE_NO,
    ADVICE_YES
};

void adviser_finish(struct adviser *adviser);

/* Whether any of the ids is evidence. All the questions that this takes share one deadline. */
enum advice adviser_holds_evidence(struct adviser *adviser, const struct id *ids, size_t count);

/* True, with the judgement's message in `why`, when no event to come can make it right. */
bool adviser_proves_invalid(struct adviser *adviser, const struct event *conclusion,
                            struct buffer *why);
