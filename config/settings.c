#include "config/settings.h"

#include "config/values.h"
#include "nostr/nip19.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <syslog.h>

enum {
    HOUR = 3600,
    YEAR = 365 * 24 * HOUR
};

static void *member(const struct setting *setting, const struct assignment *to)
{
    return (to->relay ? (char *)to->relay : (char *)to->config) + setting->offset;
}

static bool replace(char **string, char *fresh)
{
    if (fresh) {
        free(*string);
        *string = fresh;
    }
    return fresh;
}

static bool read_switch(const struct setting *setting, const struct assignment *to)
{
    return value_switch(member(setting, to), to->value);
}

static bool read_follow(const struct setting *setting, const struct assignment *to)
{
    bool read = read_switch(setting, to);
    to->relay->publish_only = !to->relay->publish_only;
    return read;
}

static bool read_club(const struct setting *setting, const struct assignment *to)
{
    to->config->club_given = true;
    return read_switch(setting, to);
}

static bool read_announce(const struct setting *setting, const struct assignment *to)
{
    to->config->announce_given = true;
    return read_switch(setting, to);
}

static bool read_ranged(const struct setting *setting, const struct assignment *to,
                        bool (*parse)(int64_t *, const char *))
{
    int64_t *number = member(setting, to);
    return parse(number, to->value) && *number >= setting->least && *number <= setting->most;
}

static bool read_count(const struct setting *setting, const struct assignment *to)
{
    return read_ranged(setting, to, value_count);
}

static bool read_duration(const struct setting *setting, const struct assignment *to)
{
    return read_ranged(setting, to, value_duration);
}

static bool read_lifetime(const struct setting *setting, const struct assignment *to)
{
    *(int64_t *)member(setting, to) = 0;
    return strcasecmp(to->value, "forever") == 0 || read_duration(setting, to);
}

static bool read_size(const struct setting *setting, const struct assignment *to)
{
    return value_size(member(setting, to), to->value);
}

static bool read_time(const struct setting *setting, const struct assignment *to)
{
    return value_time(member(setting, to), to->value);
}

static bool parse_url(struct relay_url *url, const char *text)
{
    /* A list of URLs would otherwise pass as one with a long path. */
    return relay_url_parse(url, text_of(text)) && !strstr(text, ",ws");
}

static bool read_url(const struct setting *setting, const struct assignment *to)
{
    return parse_url(member(setting, to), to->value);
}

static bool read_public_url(const struct setting *setting, const struct assignment *to)
{
    struct relay_url url;
    if (!((struct relay_url *)member(setting, to))->name[0])
        return read_url(setting, to);
    if (!parse_url(&url, to->value))
        return false;
    if (config_names(to->config, to->relay, url.name))
        return true;
    struct relay_url **aliases = to->relay ? &to->relay->aliases : &to->config->aliases;
    size_t *count = to->relay ? &to->relay->alias_count : &to->config->alias_count;
    struct relay_url *grown = reallocarray(*aliases, *count + 1, sizeof url);
    if (grown) {
        grown[(*count)++] = url;
        *aliases = grown;
    }
    return grown;
}

static bool read_kinds(const struct setting *setting, const struct assignment *to)
{
    uint8_t *bits = member(setting, to);
    for (const char *at = to->value; *at;) {
        char *end;
        unsigned long kind = strtoul(at, &end, 10);
        if (!isdigit((uint8_t)*at) || kind > UINT16_MAX)
            return false;
        bits[kind / 8] |= (uint8_t)(1 << kind % 8);
        at = end + strspn(end, ", \t");
    }
    return true;
}

static bool read_name(const struct setting *setting, const struct assignment *to)
{
    return replace(member(setting, to), strdup(to->value));
}

static bool read_path(const struct setting *setting, const struct assignment *to)
{
    const char *slash = to->value[0] == '/' ? NULL : strrchr(to->file, '/');
    int directory = slash ? (int)(slash + 1 - to->file) : 0;
    char *path;
    return to->value[0] != '~' && to->value[0] != '$' &&
           asprintf(&path, "%.*s%s", directory, to->file, to->value) >= 0 &&
           replace(member(setting, to), path);
}

static bool read_log_level(const struct setting *setting, const struct assignment *to)
{
    static const char *const names[] = {
        [LOG_ERR] = "error", [LOG_WARNING] = "warning", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"};
    for (size_t level = 0; level < COUNT_OF(names); level++)
        if (names[level] && strcasecmp(to->value, names[level]) == 0) {
            *(int *)member(setting, to) = (int)level;
            return true;
        }
    return false;
}

static bool read_listen(const struct setting *setting, const struct assignment *to)
{
    const char *colon = strrchr(to->value, ':');
    int64_t port;
    if (!colon || !value_count(&port, colon + 1) || port > UINT16_MAX)
        return false;
    bool ipv6 = to->value[0] == '[' && colon[-1] == ']';
    char host[INET6_ADDRSTRLEN + 1];
    snprintf(host, sizeof host, "%.*s", (int)(colon - to->value) - 2 * ipv6, to->value + ipv6);
    if (strcasecmp(host, "localhost") == 0)
        snprintf(host, sizeof host, "127.0.0.1");
    struct in6_addr address;
    to->config->listen_port = (uint16_t)port;
    return inet_pton(ipv6 ? AF_INET6 : AF_INET, host, &address) == 1 &&
           replace(member(setting, to), strdup(host));
}

static bool add_id(struct id **ids, size_t *count, enum nip19_type type, const char *text)
{
    struct id id;
    if (!nip19_parse(&id, type, text_of(text)))
        return false;
    if (ids_have(*ids, *count, &id))
        return true;
    struct id *grown = reallocarray(*ids, *count + 1, sizeof id);
    if (grown) {
        grown[(*count)++] = id;
        *ids = grown;
    }
    return grown;
}

static bool read_timestamper(const struct setting *setting, const struct assignment *to)
{
    size_t *count = to->relay ? &to->relay->timestamper_count : &to->config->club_timestamper_count;
    return add_id(member(setting, to), count, NIP19_PUBKEY, to->value);
}

static bool read_member(const struct setting *setting, const struct assignment *to)
{
    return add_id(member(setting, to), &to->config->member_count, NIP19_PUBKEY, to->value);
}

static bool read_reference_id(const struct setting *setting, const struct assignment *to)
{
    return add_id(member(setting, to), &to->config->reference_id_count, NIP19_EVENT, to->value);
}

#define AT(name) .offset = offsetof(struct config, name)
#define RELAY(name) .offset = offsetof(struct relay_config, name)

static const char a_path[] = "a path (~ and variables are not expanded)";
static const char a_url[] = "one ws:// or wss:// URL";
static const char a_key[] = "one public key, as an npub or 64 hex digits";
static const char a_switch[] = "true or false";
static const char a_size[] = "a size such as 500M or 2G";
static const char a_wait[] = "a duration of at most 1h, such as 30 or 2m";
static const char an_age[] = "a duration such as 12h or 30d, from 1s to 100y";

const struct setting settings[] = {
    {"daemon", "state_dir", NULL, a_path, read_path, AT(state_dir)},
    {"daemon", "key_file", NULL, a_path, read_path, AT(key_file)},
    {"daemon", "log_level", "info", "error, warning, info or debug", read_log_level, AT(log_level)},

    {"relay", "url", NULL, a_url, read_url, RELAY(url)},
    {"relay", "public_url", NULL, a_url, read_public_url, RELAY(public_url), .repeats = true},
    {"relay", "follow", "true", a_switch, read_follow, RELAY(publish_only)},
    {"relay", "past_tolerance", NULL, "1 to 5 seconds, as a looser relay is no clock",
     read_duration, RELAY(past_tolerance), 1, 5},
    {"relay", "trusted_since", NULL, "a date such as 2027-01-01 or 2027-01-01T12:00:00Z", read_time,
     RELAY(trusted_since)},
    {"relay", "keeps_evidence", "false", a_switch, read_switch, RELAY(keeps_evidence)},
    {"relay", "timestamper", NULL, a_key, read_timestamper, RELAY(timestampers), .repeats = true},
    {"relay", "publish_notices", "true", a_switch, read_switch, RELAY(publish_notices)},
    {"relay", "publish_results", "false", a_switch, read_switch, RELAY(publish_results)},
    {"relay", "ca_file", NULL, a_path, read_path, RELAY(ca_file)},

    {"club", "enabled", NULL, a_switch, read_club, AT(club)},
    {"club", "member", NULL, a_key, read_member, AT(members), .repeats = true},
    {"club", "min_pow", "0", "a number of bits from 0 to 32", read_count, AT(min_pow), 0, 32},
    {"club", "timestamper", NULL, a_key, read_timestamper, AT(club_timestampers), .repeats = true},
    {"club", "extra_kinds", NULL, "kinds from 0 to 65535, such as 1, 30023", read_kinds,
     AT(extra_kinds), .repeats = true},

    {"feed", "listen", "127.0.0.1:7447",
     "a numeric address and a port, such as 127.0.0.1:7447 or [::1]:7447", read_listen,
     AT(listen_host)},
    {"feed", "public_url", NULL, a_url, read_public_url, AT(public_url), .repeats = true},
    {"feed", "name", "sankid", "a name", read_name, AT(feed_name)},
    {"feed", "announce", NULL, a_switch, read_announce, AT(announce)},
    {"feed", "public_metrics", "false", a_switch, read_switch, AT(public_metrics)},
    {"feed", "max_connections", "4096", "a number from 1 to 1000000", read_count,
     AT(max_connections), 1, 1000000},

    {"judgement", "settle", "12s", a_wait, read_duration, AT(settle), 0, HOUR},
    {"judgement", "grace", "60s", a_wait, read_duration, AT(grace), 0, HOUR},

    {"outbox", "size", "10000", "a number from 1 to 10000000", read_count, AT(outbox_size), 1,
     10000000},
    {"outbox", "age", "7d", an_age, read_duration, AT(outbox_age), 1, 100LL * YEAR},

    {"rules", "directory", NULL, a_path, read_path, AT(rules_dir)},
    {"rules", "reference_id", NULL, "one event id, as a note, an nevent or 64 hex digits",
     read_reference_id, AT(reference_ids), .repeats = true},

    {"retention", "stray_size", "256M", a_size, read_size, AT(stray_bytes)},
    {"retention", "stray_age", "7d", an_age, read_duration, AT(stray_age), 1, 100LL * YEAR},
    {"retention", "evidence_age", "forever", "forever, or a duration such as 90d or 2y",
     read_lifetime, AT(evidence_age), 1, 100LL * YEAR},
    {"retention", "min_free", "256M", a_size, read_size, AT(min_free_bytes)},
};
const size_t setting_count = COUNT_OF(settings);

const struct setting *setting_find(const char *section, const char *key)
{
    for (size_t i = 0; i < setting_count; i++)
        if ((!section || strcasecmp(settings[i].section, section) == 0) &&
            (!key || strcasecmp(settings[i].key, key) == 0))
            return &settings[i];
    return NULL;
}

bool setting_assign(const struct setting *setting, const struct assignment *assignment)
{
    errno = 0;
    return assignment->value[0] != '\0' && setting->read(setting, assignment);
}

bool settings_preset(struct config *config, struct relay_config *relay)
{
    for (const struct setting *setting = settings; setting < settings + setting_count; setting++) {
        struct assignment preset = {config, relay, "", setting->preset};
        bool applies = (strcmp(setting->section, "relay") == 0) == (relay != NULL);
        if (applies && setting->preset && !setting_assign(setting, &preset))
            return false;
    }
    return true;
}

const char *settings_shared(const struct config *config, const struct relay_config *relay,
                            const struct relay_config *other)
{
    bool named = config_names(config, other, relay->public_url.name);
    for (size_t i = 0; i < relay->alias_count; i++)
        named |= config_names(config, other, relay->aliases[i].name);
    if (named)
        return "public_url";
    const struct id *keys = other ? other->timestampers : config->club_timestampers;
    size_t count = other ? other->timestamper_count : config->club_timestamper_count;
    for (size_t i = 0; i < relay->timestamper_count; i++)
        if (ids_have(keys, count, &relay->timestampers[i]))
            return "timestamper";
    return NULL;
}

struct relay_config *settings_add_relay(struct config *config, const char *label)
{
    struct relay_config *relay =
        reallocarray(config->relays, config->relay_count + 1, sizeof *relay);
    if (!relay)
        return NULL;
    config->relays = relay;
    relay += config->relay_count++;
    *relay = (struct relay_config){.label = strdup(label), .trusted_since = -1};
    return relay->label && settings_preset(config, relay) ? relay : NULL;
}
