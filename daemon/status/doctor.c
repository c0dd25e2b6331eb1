/* The checks of `sankictl doctor`: what is wrong with the set-up, and how to mend it. */
#include "base/time_text.h"
#include "config/key_file.h"
#include "daemon/status/status.h"
#include "nostr/nip19.h"
#include "storage/checkup.h"
#include "storage/identities.h"
#include "storage/pins.h"
#include "validator/forms.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    SESSIONS_EXAMINED = 256,
    /* Anyone can name another relay, so a few such sessions are no fault of the set-up. */
    FAULTY_SHARE = 10,
    NAMES_LISTED = 4,
    CLOCK_DIFFERENCE_MAX = 5,
    SILENCE_MAX = 60,
    OUTBOX_WAIT_MAX = 3600
};

enum level {
    LEVEL_NOTE,
    LEVEL_FAULT
};

struct checkup {
    const struct status *status;
    struct store *store;
    cJSON *findings;
    const char *check; /* the one that is running */
};

__attribute__((format(printf, 4, 5))) static void
report(struct checkup *checkup, enum level level, const char *remedy, const char *format, ...)
{
    char message[PATH_MAX + 400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cJSON *finding = cJSON_CreateObject();
    cJSON_AddStringToObject(finding, "check", checkup->check);
    cJSON_AddStringToObject(finding, "level", level == LEVEL_FAULT ? "fault" : "note");
    cJSON_AddStringToObject(finding, "message", message);
    cJSON_AddStringToObject(finding, "remedy", remedy);
    cJSON_AddItemToArray(checkup->findings, finding);
}

static void check_health(struct checkup *checkup)
{
    cJSON *problems = status_problems(checkup->status);
    const cJSON *problem;
    cJSON_ArrayForEach(problem, problems)
        report(checkup, LEVEL_FAULT, "see the other findings, `sankictl relays` and the log", "%s",
               problem->valuestring);
    cJSON_Delete(problems);
}

/* Writes the relay's URL or the timestamper's npub. True when the configuration has it. */
static bool is_ours(const struct config *config, const struct designation *timing,
                    struct relay_url *name)
{
    const struct id *key = &timing->timestamper;
    if (timing->attested)
        snprintf(name->name, sizeof name->name, "%s", nip19_npub(key).text);
    else if (!relay_url_parse(name, timing->relay))
        return true; /* no setting could match it */
    bool ours = config->club && (timing->attested ? ids_have(config->club_timestampers,
                                                             config->club_timestamper_count, key)
                                                  : config_names(config, NULL, name->name));
    for (const struct relay_config *relay = config->relays;
         relay < config->relays + config->relay_count; relay++)
        ours |= !relay->publish_only &&
                (timing->attested ? ids_have(relay->timestampers, relay->timestamper_count, key)
                                  : config_names(config, relay, name->name));
    return ours;
}

static void check_sessions(struct checkup *checkup)
{
    struct {
        struct relay_url url;
        bool attested;
        size_t sessions;
    } names[SESSIONS_EXAMINED / 8 + 1];
    size_t name_count = 0;
    int64_t events[SESSIONS_EXAMINED];
    size_t count = store_newest_sessions(checkup->store, events, COUNT_OF(events));
    struct event event = {0};
    struct game_session session;
    for (size_t i = 0; i < count; i++) {
        struct relay_url *url = &names[name_count].url;
        if (!store_load_event(checkup->store, events[i], &event) ||
            game_session_read(&session, &event) ||
            is_ours(checkup->status->config, &session.terms.designation, url))
            continue;
        names[name_count].attested = session.terms.designation.attested;
        names[name_count].sessions = 0;
        size_t at = 0;
        while (strcmp(names[at].url.name, url->name) != 0)
            at++;
        names[at].sessions++;
        name_count += at == name_count && at + 1 < COUNT_OF(names);
    }
    event_finish(&event);
    for (size_t i = 0, listed = 0; i < name_count; i++) {
        bool faulty = names[i].sessions * FAULTY_SHARE >= count;
        if (faulty || listed++ < NAMES_LISTED)
            report(checkup, faulty ? LEVEL_FAULT : LEVEL_NOTE,
                   names[i].attested
                       ? "if its sessions are all played on one of our relays, name it as"
                         " `timestamper` in [club] or that [relay.NAME], and reload"
                       : "if that is a name of one of our relays, add it as a `public_url` in"
                         " [feed] or that [relay.NAME], and reload, so that new games are judged; "
                         "if it is another relay, follow it",
                   "%zu of the newest %zu sessions name %s, which no %s matches, so they cannot be"
                   " judged",
                   names[i].sessions, count, names[i].url.name,
                   names[i].attested ? "timestamper" : "public_url");
    }
}

static void check_nip11(struct checkup *checkup)
{
    const struct status *status = checkup->status;
    for (const struct relay_status *relay = status->relays;
         relay < status->relays + status->relay_count; relay++) {
        if (relay->publish_only || !relay_is_connected(relay))
            continue;
        if (!relay->clock)
            report(
                checkup, LEVEL_FAULT,
                "on strfry, run the plugin and post any event; strfry's log says if it cannot write"
                " receipts. Otherwise have its NIP-11 give a created_at_lower_limit of 1 to 5, or "
                "vouch for it with"
                " past_tolerance; if sankid should only publish to it, set follow = false",
                "%s is no clock, so its sessions cannot be judged: %s", relay->public_url,
                relay->clock_reason);
        else if (!relay->keeps_evidence)
            report(checkup, LEVEL_NOTE,
                   "run the strfry plugin there, or set keeps_evidence if it never deletes",
                   "%s may delete moves, so only games that sankid watches live are judged",
                   relay->public_url);
        if (relay->connection.no_event_for > SILENCE_MAX)
            report(checkup, LEVEL_NOTE,
                   "if games are played there, have it serve Sanki's kinds to sankid's key",
                   "%s has shown no Sanki event at all", relay->public_url);
    }
    if (status->config->club && !status->config->public_url.tls)
        report(checkup, LEVEL_NOTE,
               "put a TLS proxy in front, and set public_url in [feed] to its wss:// URL",
               "the club's name is %s, but Sashité's client plays only over wss://",
               status->config->public_url.name);
}

static void check_plugin(struct checkup *checkup)
{
    const struct config *config = checkup->status->config;
    struct stat facts;
    if (!config->club && stat(config->state_dir, &facts) == 0 && !(facts.st_mode & S_IXGRP))
        report(checkup, LEVEL_NOTE,
               "if strfry runs as another user, give it mode 0710, and a group that only"
               " sankid and strfry are in",
               "the strfry plugin cannot enter %s through sankid's group", config->state_dir);
}

static void check_clock(struct checkup *checkup)
{
    const struct status *status = checkup->status;
    for (const struct relay_status *relay = status->relays;
         relay < status->relays + status->relay_count; relay++) {
        long long lag = relay->connection.clock_lag;
        if (!relay->publish_only && llabs(lag) > CLOCK_DIFFERENCE_MAX)
            report(checkup, LEVEL_FAULT,
                   "set the system clock, and keep it right with chrony or systemd-timesyncd;"
                   " if it is right, the relay's is wrong",
                   "the system clock is %lld s %s that of %s", llabs(lag),
                   lag > 0 ? "ahead of" : "behind", relay->public_url);
    }
}

static void check_key(struct checkup *checkup)
{
    struct identity identity;
    if (!store_identity(checkup->store, &identity))
        return;
    struct buffer error = {0};
    struct stat facts;
    struct signer *signer = key_file_read(identity.key_file, &error);
    if (!signer || !id_equal(signer_pubkey(signer), &identity.pubkey))
        report(checkup, LEVEL_FAULT, "put the key back from a backup, or finish rotating it",
               "%s no longer holds the key in use, so the next start will %s", identity.key_file,
               signer ? "take another identity" : "fail");
    else if (stat(identity.key_file, &facts) == 0 && facts.st_mode & (S_IROTH | S_IWOTH))
        report(checkup, LEVEL_FAULT, "chmod 600 it, and rotate the key if anyone may have read it",
               "the key %s is open to every user", identity.key_file);
    if (!identity.signs_all)
        report(
            checkup, LEVEL_FAULT, "run `sankictl republish`",
            "the key has changed, and standing results and notices are signed by an earlier one");
    signer_destroy(signer);
    buffer_finish(&error);
}

static void check_disk(struct checkup *checkup)
{
    const struct status *status = checkup->status;
    if (status->short_of_space || status->free_bytes / 2 < status->config->min_free_bytes)
        report(checkup, status->short_of_space ? LEVEL_FAULT : LEVEL_NOTE,
               "make room on the disk, or keep less with evidence_age and stray_size",
               "%lld MiB of disk space are free, and under min_free (%lld MiB) new sessions are"
               " refused",
               (long long)(status->free_bytes >> 20),
               (long long)(status->config->min_free_bytes >> 20));
}

static void check_outbox(struct checkup *checkup)
{
    static const char remedy[] = "have the relay accept our key's results and notices, and run"
                                 " `sankictl republish`; or turn off publish_results and"
                                 " publish_notices for it. `sankictl relays` has its last error";
    const struct status *status = checkup->status;
    for (const struct relay_status *relay = status->relays;
         relay < status->relays + status->relay_count; relay++) {
        struct outbox_head head = store_outbox_head(checkup->store, relay->no);
        long long refused = store_refused_by(checkup->store, relay->no);
        if (relay->outbox > 0 && (head.refused > 0 || !relay_is_connected(relay) ||
                                  head.queued_at < status->now - OUTBOX_WAIT_MAX))
            report(checkup, LEVEL_FAULT, remedy,
                   "the outbox for %s is stuck: %lld events wait, since %s", relay->public_url,
                   (long long)relay->outbox, time_text(head.queued_at).text);
        else if (relay->published_to && refused > 0)
            report(checkup, LEVEL_FAULT, remedy, "%s refused the last %lld events of the outbox",
                   relay->public_url, refused);
    }
    if (status->totals.outbox_dropped > 0)
        report(checkup, LEVEL_NOTE, "`sankictl republish` sends what still stands",
               "%lld events were dropped from the outbox unsent",
               (long long)status->totals.outbox_dropped);
}

static void check_rule_system(struct checkup *checkup)
{
    static const char remedy[] =
        "run `sankictl rules add` with a file or a relay that has it, such as"
        " Sashité's wss://relay.sanki.app";
    if (!checkup->status->config->club)
        return;
    if (!store_newest_served(checkup->store, KIND_RULE_SYSTEM))
        report(checkup, LEVEL_FAULT, remedy,
               "the club lacks the Rule System event, without which Sashité's bot does not start");
    else if (!store_keeps_rules(checkup->store, NULL))
        report(checkup, LEVEL_NOTE, remedy,
               "the club's Rule System events were not added by its operator: they may be the"
               " wrong ones, and are removed unless a session names them");
}

cJSON *status_doctor(const struct status *status, struct store *store)
{
    static const struct {
        const char *name;
        void (*run)(struct checkup *checkup);
    } checks[] = {
        {"health", check_health}, {"sessions", check_sessions}, {"nip11", check_nip11},
        {"plugin", check_plugin}, {"clock", check_clock},       {"key", check_key},
        {"disk", check_disk},     {"outbox", check_outbox},     {"rule_system", check_rule_system},
    };
    cJSON *json = cJSON_CreateObject();
    cJSON *names = cJSON_AddArrayToObject(json, "checks");
    struct checkup checkup = {status, store, cJSON_AddArrayToObject(json, "findings"), NULL};
    store_begin_reading(store);
    for (size_t i = 0; names && checkup.findings && i < COUNT_OF(checks); i++) {
        cJSON_AddItemToArray(names, cJSON_CreateString(checkup.check = checks[i].name));
        checks[i].run(&checkup);
    }
    if (!store_commit(store) && checkup.findings)
        report(&checkup, LEVEL_FAULT, "the log may say more", "the database cannot be read: %s",
               store_error(store));
    return json;
}
