/* Reads what the relay says of itself, and its clock. */
#include "daemon/follow/state.h"
#include "daemon/ingest/item.h"
#include "validator/clock_policy.h"

#include <stdio.h>

enum {
    NIP_NEGENTROPY = 77,
    /* Tries before we conclude that a relay which never had a document has none. */
    HANG_UPS_MAX = 2,
    FAILURES_MAX = 7,
    /* The live subscription, the two sweeps and the sender's. */
    OTHER_SUBSCRIPTIONS = 4,
    REQUEST_OVERHEAD = 256,
    VALUE_SIZE = 67
};

static uint64_t within(uint64_t value, uint64_t least, uint64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static struct terms terms_of(const struct nip11 *nip11)
{
    uint64_t length = nip11->max_message_length;
    uint64_t subscriptions = nip11->max_subscriptions;
    return (struct terms){
        .page_limit = nip11->max_limit ? within(nip11->max_limit, 1, PAGE_LIMIT) : PAGE_LIMIT,
        .values_max = length > REQUEST_OVERHEAD
                          ? within((length - REQUEST_OVERHEAD) / VALUE_SIZE, 3, FILTER_VALUES_MAX)
                          : FILTER_VALUES_MAX,
        .batches = subscriptions ? within(subscriptions, OTHER_SUBSCRIPTIONS + 1,
                                          OTHER_SUBSCRIPTIONS + INQUIRY_BATCHES) -
                                       OTHER_SUBSCRIPTIONS
                                 : INQUIRY_BATCHES,
        .difficulty = (unsigned)within(nip11->min_pow_difficulty, 0, 256),
        .nip77 =
            nip11_lists(&nip11->supported_nips, NIP_NEGENTROPY) ? NIP77_LISTED : NIP77_UNLISTED,
    };
}

/* Whether it tells us what the document is, or that there is none. */
static bool is_an_answer(const struct meeting *meeting, const struct description *description)
{
    int status = description->status;
    if (status == 200) {
        /* With no length given, only the text shows that it broke off. */
        struct json json = json_of(description->body);
        struct nip11 nip11;
        return nip11_read(&nip11, description->body) ||
               (!meeting->advertised && json_peek(&json) != JSON_OBJECT);
    }
    return !meeting->advertised && status >= 200 && status < 500 && status != 408 && status != 429;
}

static bool conclude(struct follower *follower, struct text document)
{
    struct meeting *meeting = &follower->meeting;
    struct nip11 nip11;
    nip11_read(&nip11, document);
    struct advertised advertised = advertised_by(&nip11);
    if (!follower_submit(
            follower,
            item_of_request(&(struct request){
                REQUEST_NIP11, .nip11 = {follower->relay, follower_time(follower), advertised}})))
        return false;
    follower->terms = terms_of(&nip11);
    *meeting = (struct meeting){
        .done = true,
        .ever = true,
        .keeps_evidence = advertised.keeps_evidence,
        .advertised = advertised.tolerance > 0 || advertised.keeps_evidence,
        .due_ms = follower->now.monotonic_ms + DOCUMENT_INTERVAL,
    };
    return true;
}

void meeting_take(struct follower *follower, const struct description *description)
{
    struct meeting *meeting = &follower->meeting;
    bool hung_up = !description->status && description->fault == DESCRIPTION_HUNG_UP;
    meeting->asking = false;
    if (meeting->failures++ == 0)
        meeting->failing_since = follower_attentive_ms(follower);
    bool settled =
        is_an_answer(meeting, description) ||
        follower_attentive_ms(follower) - meeting->failing_since >= ABSENCE_MAX ||
        (!meeting->advertised && meeting->failures >= (hung_up ? HANG_UPS_MAX : FAILURES_MAX));
    /* Only a settled answer may show that a relay which dated its answers no longer does. */
    if (settled || description->date || (description->status && !follower->clock.dated))
        relay_clock_read(&follower->clock, description->date, meeting->asked_ms, follower->now);
    follower_wake(follower);
    if (settled && conclude(follower, description->status == 200 ? description->body : text_of("")))
        return;

    char why[32] = "no answer";
    if (description->status)
        snprintf(why, sizeof why, "HTTP status %d%s", description->status,
                 description->status == 200 ? ", bad JSON" : "");
    if (meeting->advertised || !hung_up)
        follower_complain(follower, "cannot read its NIP-11 document", text_of(why));
    meeting->due_ms = follower_retry_at(follower, meeting->failures - 1);
    meeting->done = meeting->ever;
    if (follower->terms.page_limit == 0)
        follower->terms = terms_of(&(struct nip11){0});
}

void meeting_tick(struct follower *follower)
{
    struct meeting *meeting = &follower->meeting;
    if (meeting->asking && follower_reached(follower, meeting->asked_ms + DOCUMENT_TIMEOUT))
        meeting_take(follower, &(struct description){.fault = DESCRIPTION_FAILED});
    if (!meeting->asking && follower_reached(follower, meeting->due_ms)) {
        meeting->asking = true;
        meeting->asked_ms = follower->now.monotonic_ms;
        follower_due(follower, meeting->asked_ms + DOCUMENT_TIMEOUT);
        follower->hooks.describe(follower->hooks.context);
    }
}

bool meeting_is_current(const struct follower *follower)
{
    return follower->meeting.done && follower->clock.read &&
           follower->now.monotonic_ms - follower->clock.read_at < CLOCK_READING_LIFE;
}
