/*
 * What a followed relay sent while the disk was short, and was not kept. Later scans of its history
 * go on from where they were, so they do not bring it again.
 */
#pragma once

#include "storage/store.h"

void store_note_refusal(struct store *store, int64_t received_at);

/*
 * Whether a rival of the Game Session, given by its event's number, may have been refused. If so,
 * no scan shows that the record is complete; a query for the session still does.
 */
bool store_may_have_refused_rival(struct store *store, int64_t game_session);
