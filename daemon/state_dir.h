/* The state directory, and the key in it. Both append to `error` when they fail. */
#pragma once

#include "config/config.h"
#include "nostr/keys.h"

/* Creates the directory if need be. Returns a descriptor that holds its lock, or -1. */
int state_dir_lock(const char *path, struct buffer *error);

/* Reads the configured key; the default one is created on first start. */
struct signer *state_dir_key(const struct config *config, struct buffer *error);
