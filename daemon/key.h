/* The signing key, and the database's memory of it. */
#pragma once

#include "config/config.h"
#include "nostr/keys.h"
#include "storage/identities.h"

/*
 * Reads the configured key, and fills the identity to save. It creates the default key only for a
 * new database, and never falls back to an earlier one. Call it inside a transaction.
 * NULL after appending to `error`.
 */
struct signer *key_open(const struct config *config, struct store *store, struct identity *identity,
                        struct buffer *error);
