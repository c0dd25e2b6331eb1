/*
 * Sends strfry an ephemeral event that its plugin refuses. The answer shows whose plugin it is, and
 * that strfry's one writer has dealt with all that came before. A relay gets none until some
 * plugin has written receipts.
 */
#pragma once

#include "daemon/follow/submitter.h"
#include "daemon/follow/upstream.h"

struct probe;

struct probe *probe_create(struct upstream *upstream, struct timers *timers,
                           struct complaints *complaints, struct submitter *submitter,
                           struct store *store, const struct signer *signer);
void probe_destroy(struct probe *probe);

void probe_tick(struct probe *probe);

/* The store may have news of a plugin. */
void probe_wake(struct probe *probe);
void probe_close(struct probe *probe);

/* False when the OK is for something else. */
bool probe_take_ok(struct probe *probe, const struct id *id, const struct relay_message *message);

bool probe_has_plugin(const struct probe *probe);

/* The relay has stored all that it admitted before then; -1 at first. probe_flush moves it on. */
int64_t probe_flushed_at(const struct probe *probe);
void probe_flush(struct probe *probe);
