#include "config/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool out_of_memory(struct buffer *error)
{
    buffer_add_string(error, "out of memory");
    return false;
}

static bool take_option(const char *option, const struct setting *setting,
                        const struct assignment *assignment, struct buffer *error)
{
    if (!assignment->value || setting_assign(setting, assignment))
        return true;
    buffer_printf(error, "%s: expected %s, not \"%s\"", option, setting->wanted, assignment->value);
    return false;
}

/* A relay that the file has already keeps its settings. */
static bool take_relay(struct config *config, const char *url, struct buffer *error)
{
    struct relay_config given = {0};
    if (!take_option("--relay", setting_find("relay", "url"),
                     &(struct assignment){config, &given, "", url}, error))
        return false;
    for (size_t i = 0; i < config->relay_count; i++)
        if (strcmp(config->relays[i].url.name, given.url.name) == 0 ||
            config_names(config, &config->relays[i], given.url.name))
            return true;
    struct relay_config *relay = settings_add_relay(config, url);
    if (!relay)
        return out_of_memory(error);
    relay->public_url = relay->url = given.url;
    return true;
}

static bool take_arguments(struct config *config, const struct config_arguments *arguments,
                           struct buffer *error)
{
    for (size_t i = 0; i < arguments->relay_count; i++)
        if (!take_relay(config, arguments->relays[i], error))
            return false;
    return take_option("--state-dir", setting_find("daemon", "state_dir"),
                       &(struct assignment){config, NULL, "", arguments->state_dir}, error) &&
           take_option("--listen", setting_find("feed", "listen"),
                       &(struct assignment){config, NULL, "", arguments->listen}, error);
}

static const char *directory_in(const char *variable)
{
    const char *path = getenv(variable);
    return path && path[0] == '/' ? path : NULL;
}

bool config_default_state_dir(struct buffer *path)
{
    const char *directory;
    if ((directory = directory_in("STATE_DIRECTORY")))
        buffer_add(path, directory, strcspn(directory, ":"));
    else if ((directory = directory_in("XDG_STATE_HOME")))
        buffer_printf(path, "%s/sankid", directory);
    else if (geteuid() == 0)
        buffer_add_string(path, SERVICE_STATE_DIR);
    else if ((directory = directory_in("HOME")))
        buffer_printf(path, "%s/.local/state/sankid", directory);
    else
        return false;
    return !path->failed;
}

static char *path_in(const char *directory, const char *name)
{
    char *path;
    return asprintf(&path, "%s/%s", directory, name) < 0 ? NULL : path;
}

static bool fill_paths(struct config *config, struct buffer *error)
{
    struct buffer path = {0};
    if (!config->state_dir && config_default_state_dir(&path))
        config->state_dir = strdup(buffer_string(&path));
    buffer_finish(&path);
    if (!config->state_dir) {
        buffer_add_string(error, "HOME is not set, so name a state directory with --state-dir");
        return false;
    }
    const char *credentials = directory_in("CREDENTIALS_DIRECTORY");
    if (!config->key_file && credentials) {
        if (!(config->key_file = path_in(credentials, "key")))
            return out_of_memory(error);
        if (access(config->key_file, F_OK) != 0) {
            free(config->key_file);
            config->key_file = NULL;
        }
    }
    if (!config->rules_dir)
        config->rules_dir = path_in(config->state_dir, "rules");
    return config->rules_dir || out_of_memory(error);
}

void config_name_feed(struct config *config, uint16_t port)
{
    if (config->public_url.name[0] || port == 0)
        return;
    char url[RELAY_URL_MAX];
    bool ipv6 = strchr(config->listen_host, ':');
    snprintf(url, sizeof url, ipv6 ? "ws://[%s]:%u" : "ws://%s:%u", config->listen_host, port);
    relay_url_parse(&config->public_url, text_of(url));
}

bool config_names(const struct config *config, const struct relay_config *relay, const char *url)
{
    const struct relay_url *aliases = relay ? relay->aliases : config->aliases;
    for (size_t i = 0; i < (relay ? relay->alias_count : config->alias_count); i++)
        if (strcmp(aliases[i].name, url) == 0)
            return true;
    return strcmp((relay ? &relay->public_url : &config->public_url)->name, url) == 0;
}

static bool settle_club(struct config *config, struct buffer *error)
{
    const struct relay_config *end = config->relays + config->relay_count;
    if (!config->club_given) {
        config->club = true;
        for (const struct relay_config *relay = config->relays; relay < end; relay++)
            config->club &= relay->publish_only;
    }
    for (const struct relay_config *relay = config->relays; config->club && relay < end; relay++) {
        const char *key = settings_shared(config, relay, NULL);
        if (key) {
            buffer_printf(error, "%s: %s: the built-in relay and [relay.%s] have the same one",
                          config->file ? config->file : "--relay", key, relay->label);
            return false;
        }
    }
    return true;
}

struct config *config_load(const struct config_arguments *arguments, struct buffer *error)
{
    struct config *config = calloc(1, sizeof *config);
    /* C11 leaves NULL + 0 undefined, and loops run to `relays + relay_count`. */
    bool loaded = (config && (config->relays = malloc(sizeof *config->relays)) &&
                   settings_preset(config, NULL)) ||
                  out_of_memory(error);
    if (!loaded || (arguments->file && !config_read_file(config, arguments->file, error)) ||
        !take_arguments(config, arguments, error) || !fill_paths(config, error)) {
        config_destroy(config);
        return NULL;
    }
    config->file = arguments->file;
    config_name_feed(config, config->listen_port);
    if (settle_club(config, error))
        return config;
    config_destroy(config);
    return NULL;
}

void config_destroy(struct config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config->relay_count; i++) {
        free(config->relays[i].label);
        free(config->relays[i].aliases);
        free(config->relays[i].timestampers);
        free(config->relays[i].ca_file);
    }
    free(config->relays);
    free(config->members);
    free(config->club_timestampers);
    free(config->aliases);
    free(config->state_dir);
    free(config->key_file);
    free(config->listen_host);
    free(config->feed_name);
    free(config->rules_dir);
    free(config->reference_ids);
    free(config);
}
