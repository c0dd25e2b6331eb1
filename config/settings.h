/* Every key of the configuration file. Private to config/. */
#pragma once

#include "config/config.h"

/* One value on its way into the configuration. */
struct assignment {
    struct config *config;
    struct relay_config *relay; /* in a [relay.NAME] section */
    const char *file;           /* relative paths start from its directory */
    const char *value;
};

struct setting {
    const char *section, *key;
    const char *preset; /* the default, when it is a constant */
    const char *wanted; /* what a good value is, for messages */
    bool (*read)(const struct setting *setting, const struct assignment *assignment);
    size_t offset; /* of its member, in struct relay_config or struct config */
    int64_t least, most;
    bool repeats;
};

extern const struct setting settings[];
extern const size_t setting_count;

/* A NULL section or key matches any. NULL when there is no such setting. */
const struct setting *setting_find(const char *section, const char *key);

/* False when the value is bad, or with errno set to ENOMEM. */
bool setting_assign(const struct setting *setting, const struct assignment *assignment);

/* Gives the relay its defaults, or with no relay the rest of the configuration. */
bool settings_preset(struct config *config, struct relay_config *relay);

/* Appends a relay with its defaults. NULL when out of memory. */
struct relay_config *settings_add_relay(struct config *config, const char *label);

/* The key, if any, whose value the relay shares with the other, or for NULL with the club. */
const char *settings_shared(const struct config *config, const struct relay_config *relay,
                            const struct relay_config *other);

/* False after appending to `error`. */
bool config_read_file(struct config *config, const char *path, struct buffer *error);
