/* What players ask relays to delete, and what relays no longer have. */
#pragma once

#include "base/id_map.h"
#include "storage/inquiries.h"

/* Lets the judgement find a stored deletion request by its author. */
void store_index_deletion(struct store *store, int64_t no, const struct id *author,
                          int64_t received_at);

/* Appends the id of each such event that is held and has not vanished. */
void store_list_standing(struct store *store, const struct id *subject, unsigned kind,
                         const struct id *author, uint64_t date, struct buffer *ids);

/*
 * A whole query for the session returned these ids. The players' Game Sessions, Plies and
 * Conclusions that the relay had delivered before, and that are not among them, have vanished.
 */
void store_note_vanished(struct store *store, int64_t session, int64_t relay, struct proof proof,
                         const struct id_map *returned);
