/* The daemon's settings: defaults, then the file, then the command line. */
#pragma once

#include "base/buffer.h"
#include "nostr/url.h"

struct relay_config {
    char *label;                 /* the NAME of [relay.NAME], or the URL given to --relay */
    struct relay_url url;        /* where we connect */
    struct relay_url public_url; /* what players designate; `url` unless set. Unique. */
    struct relay_url *aliases;   /* its further public URLs */
    size_t alias_count;
    int64_t past_tolerance; /* 0: not vouched for */
    int64_t trusted_since;  /* -1: not set */
    bool keeps_evidence;
    struct id *timestampers; /* whose whole record it holds; each is named by one relay only */
    size_t timestamper_count;
    bool publish_only; /* follow = false */
    bool publish_notices, publish_results;
    char *ca_file; /* certificates to trust instead of the system's, or NULL */
};

struct config {
    const char *file; /* that was read, or NULL; borrowed from the arguments */
    char *state_dir;
    char *key_file; /* NULL: `key` in the state directory, created on first start */
    int log_level;  /* a syslog priority */

    struct relay_config *relays;
    size_t relay_count;

    /* [club] */
    bool club;       /* we are a timing relay ourselves */
    bool club_given; /* `enabled` was set */
    struct id *members, *club_timestampers;
    size_t member_count, club_timestamper_count;
    int64_t min_pow;
    uint8_t extra_kinds[(UINT16_MAX + 1) / 8]; /* a bit for each */

    /* [feed] */
    char *listen_host; /* a numeric address */
    uint16_t listen_port;
    struct relay_url public_url; /* ws://host:port unless set; see config_name_feed */
    struct relay_url *aliases;   /* its further public URLs */
    size_t alias_count;
    char *feed_name;
    bool announce, announce_given;
    bool public_metrics;
    int64_t max_connections;

    /* [judgement], in seconds */
    int64_t settle, grace;

    /* [outbox] */
    int64_t outbox_size, outbox_age;

    /* [rules] */
    char *rules_dir;          /* manifests, GGN documents and modules; may not exist */
    struct id *reference_ids; /* Rule System ids that the operator vouches are the reference's */
    size_t reference_id_count;

    /* [retention]; an evidence_age of 0 keeps evidence for ever */
    int64_t stray_bytes, stray_age, evidence_age, min_free_bytes;
};

/* The command line. NULL members were not given. */
struct config_arguments {
    const char *file, *state_dir, *listen;
    const char **relays;
    size_t relay_count;
};

/* NULL after appending to `error` a message that names the file, line and key. */
struct config *config_load(const struct config_arguments *arguments, struct buffer *error);
void config_destroy(struct config *config);

/* With port 0 and no public_url, the feed has no name until this gives the port that it got. */
void config_name_feed(struct config *config, uint16_t port);

static inline bool config_has_extra_kind(const struct config *config, uint16_t kind)
{
    return config->extra_kinds[kind / 8] >> kind % 8 & 1;
}

/* Whether the URL is one of the relay's public ones; with no relay, one of the feed's. */
bool config_names(const struct config *config, const struct relay_config *relay, const char *url);

/* Where the service keeps its state. */
#define SERVICE_STATE_DIR "/var/lib/sankid"

/* Appends this user's default state directory. False when the environment gives none. */
bool config_default_state_dir(struct buffer *path);
