/* What players ask relays to delete, and what relays no longer have. */
#pragma once

#include "base/id_map.h"
#include "storage/inquiries.h"

/* Lets the judgement find a stored deletion request by its author. */
void store_index_deletion(struct store *store, int64_t no, const struct id *author,
                          int64_t received_at);

/*
 * A whole query for the session returned these ids. The players' Game Sessions and
 * Plies that the relay had delivered before, and that are not among them, have vanished.
 */
void store_note_vanished(struct store *store, int64_t session, int64_t relay, struct proof proof,
                         const struct id_map *returned);
