#include "daemon/follow/relay_info.h"

#include "daemon/follow/bounds.h"
#include "validator/clock_policy.h"

#include <stdlib.h>

enum {
    /* Tries before we conclude that a relay which advertised nothing has no document. */
    HANG_UPS_MAX = 2,
    FAILURES_MAX = 7
};

struct relay_info {
    const struct follower_hooks *hooks;
    struct timers *timers;
    struct complaints *complaints;
    struct relay_limits *limits;
    struct submitter *submitter;

    struct relay_past past;
    bool known, keeps_evidence;
    bool asking;
    int64_t asked_ms, due_ms;
    unsigned failures;
    int64_t failing_since; /* attentive */
};

struct relay_info *relay_info_create(const struct follower_hooks *hooks, struct timers *timers,
                                     struct complaints *complaints, struct relay_limits *limits,
                                     struct submitter *submitter, struct relay_past past)
{
    struct relay_info *info = malloc(sizeof *info);
    if (info)
        *info = (struct relay_info){hooks, timers, complaints, limits, submitter, .past = past};
    return info;
}

void relay_info_destroy(struct relay_info *info)
{
    free(info);
}

void relay_info_reset(struct relay_info *info)
{
    info->known = info->asking = false;
    info->due_ms = 0;
    info->failures = 0;
}

void relay_info_refresh(struct relay_info *info)
{
    info->due_ms = 0;
    timers_wake(info->timers);
}

static bool hung_up(const struct description *description)
{
    return !description->status && description->fault == DESCRIPTION_HUNG_UP;
}

/* Whether the server means that it has no document, and is not just failing to give it. */
static bool denies_having_one(const struct description *description)
{
    int status = description->status;
    struct json json = json_of(description->body);
    if (status == 200)
        return json_peek(&json) != JSON_OBJECT;
    return status > 200 && status < 500 && status != 408 && status != 429;
}

static bool is_absent_for_good(const struct relay_info *info, const struct description *description)
{
    if (info->past.advertised)
        return timers_attentive_ms(info->timers) - info->failing_since >= ABSENCE_MAX;
    return denies_having_one(description) ||
           info->failures >= (hung_up(description) ? HANG_UPS_MAX : FAILURES_MAX);
}

static bool adopt(struct relay_info *info, const struct nip11 *nip11)
{
    struct advertised advertised = advertised_by(nip11);
    if (info->submitter &&
        !submit_request(info->submitter,
                        &(struct request){REQUEST_NIP11,
                                          .nip11 = {info->submitter->relay,
                                                    timers_relay_time(info->timers), advertised}},
                        text_of(""), false))
        return false;
    limits_advertise(info->limits, nip11);
    complaints_withdraw(info->complaints, HINDERS_START);
    info->past = (struct relay_past){true, advertised.tolerance > 0 || advertised.keeps_evidence};
    info->keeps_evidence = advertised.keeps_evidence;
    info->known = true;
    info->failures = 0;
    info->due_ms = info->timers->now.monotonic_ms + DOCUMENT_INTERVAL;
    return true;
}

static void complain_of(struct relay_info *info, const struct description *description)
{
    const char *failure =
        description->status == 200 ? "it is not a JSON object" : description->failure;
    complain(info->complaints, relay_info_is_current(info) ? HINDERS_NOTHING : HINDERS_START,
             "cannot read its NIP-11 document", text_of(failure ? failure : "no answer"));
}

void relay_info_take(struct relay_info *info, const struct description *description)
{
    struct timers *timers = info->timers;
    struct nip11 nip11;
    if (!info->asking)
        return;
    info->asking = false;
    if (info->failures++ == 0)
        info->failing_since = timers_attentive_ms(timers);
    bool settled =
        nip11_read(&nip11, description->status == 200 ? description->body : text_of("")) ||
        is_absent_for_good(info, description);
    /* Only a settled answer may show that a relay which dated its answers no longer does. */
    if (settled || description->date || (description->status && !timers->clock.dated))
        relay_clock_read(&timers->clock, description->date, info->asked_ms, timers->now);
    timers_wake(timers);
    if (settled && adopt(info, &nip11))
        return;
    info->known = info->past.read;
    info->due_ms = timers_retry_at(timers, info->failures - 1);
    if (info->past.advertised || !hung_up(description))
        complain_of(info, description);
}

void relay_info_tick(struct relay_info *info)
{
    struct timers *timers = info->timers;
    if (info->asking && timers_reached(timers, info->asked_ms + DOCUMENT_TIMEOUT))
        relay_info_take(info, &(struct description){DESCRIPTION_FAILED, .failure = "timed out"});
    if (!info->asking && timers_reached(timers, info->due_ms)) {
        info->asking = true;
        info->asked_ms = timers->now.monotonic_ms;
        info->hooks->describe(info->hooks->context);
    }
}

bool relay_info_is_known(const struct relay_info *info)
{
    return info->known;
}

bool relay_info_is_current(const struct relay_info *info)
{
    const struct timers *timers = info->timers;
    return info->known && timers->clock.read &&
           timers->now.monotonic_ms - timers->clock.read_at < CLOCK_READING_LIFE;
}

bool relay_info_keeps_evidence(const struct relay_info *info)
{
    return info->keeps_evidence;
}
