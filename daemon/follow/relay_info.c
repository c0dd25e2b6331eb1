#include "daemon/follow/relay_info.h"

#include "daemon/follow/bounds.h"
#include "validator/clock_policy.h"

#include <stdlib.h>

enum {
    /* Tries before we conclude that a relay which advertised nothing has no document. */
    HANG_UPS_MAX = 2,
    FAILURES_MAX = 7,
    /* Milliseconds between reads for outages, and seconds by which their list may be behind. */
    OUTAGES_INTERVAL = 500,
    OUTAGES_LAG_MAX = 10
};

struct relay_info {
    const struct follower_hooks *hooks;
    struct timers *timers;
    struct complaints *complaints;
    struct relay_limits *limits;
    struct submitter *submitter;

    struct relay_past past;
    bool known, keeps_evidence;
    int64_t outages_until;
    bool outages_lag;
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
        *info = (struct relay_info){hooks,
                                    timers,
                                    complaints,
                                    limits,
                                    submitter,
                                    .past = past,
                                    .outages_until = past.states_outages ? -1 : NEVER};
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

static bool report_outage(struct relay_info *info, struct span span)
{
    struct request request = {REQUEST_OUTAGE, .outage = {info->submitter->relay, span}};
    return span.from > span.until || submit_request(info->submitter, &request, text_of(""), false);
}

/* For all we know, it was out for the whole time that a full list no longer reaches. */
static bool report_outages(struct relay_info *info, const struct nip11 *nip11, int64_t since)
{
    int64_t told = info->outages_until == NEVER ? -1 : info->outages_until;
    const struct nip11_outage *outage = nip11->outages;
    for (; outage < nip11->outages + nip11->outage_count && outage->until >= told; outage++)
        if (!report_outage(info, (struct span){outage->from, outage->until}))
            return false;
    return outage < nip11->outages + NIP11_OUTAGES_MAX ||
           report_outage(info, (struct span){later(since, info->past.read_at), outage[-1].from});
}

static bool adopt(struct relay_info *info, const struct nip11 *nip11)
{
    struct advertised advertised = advertised_by(nip11);
    int64_t now = timers_relay_time(info->timers);
    bool states_outages = nip11->outages_until > 0 && nip11->outages_until < NEVER;
    if (info->submitter &&
        !((!states_outages || report_outages(info, nip11, advertised.since)) &&
          submit_request(
              info->submitter,
              &(struct request){REQUEST_NIP11, .nip11 = {info->submitter->relay, now, advertised}},
              text_of(""), false)))
        return false;
    limits_advertise(info->limits, nip11);
    complaints_withdraw(info->complaints, HINDERS_START);
    info->past = (struct relay_past){true, advertised.tolerance > 0 || advertised.keeps_evidence,
                                     states_outages, now};
    info->outages_until = states_outages ? earlier((int64_t)nip11->outages_until, now) : NEVER;
    if ((info->outages_lag = info->outages_until < now - OUTAGES_LAG_MAX))
        complain(info->complaints, HINDERS_PROOFS,
                 "the outages in its NIP-11 document are out of date (a cache in front of it, or "
                 "a failing disk, usually causes this)",
                 text_of(""));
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
    bool can_go_on = relay_info_is_current(info) && !info->past.states_outages;
    complain(info->complaints, can_go_on ? HINDERS_NOTHING : HINDERS_START,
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

int64_t relay_info_outages_until(const struct relay_info *info)
{
    return info->outages_until;
}

void relay_info_want_outages(struct relay_info *info)
{
    if (info->asking || info->failures > 0)
        return;
    int64_t pause = info->outages_lag ? OUTAGES_LAG_MAX * 1000 : OUTAGES_INTERVAL;
    info->due_ms = earlier(info->due_ms, info->asked_ms + pause);
    timers_wake_at(info->timers, info->due_ms);
}
