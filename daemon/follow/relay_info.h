/* Reads what the relay says of itself (NIP-11), and its clock. */
#pragma once

#include "daemon/follow/complaints.h"
#include "daemon/follow/relay_limits.h"
#include "daemon/follow/submitter.h"

/* What earlier runs learnt. */
struct relay_past {
    bool read;       /* the document, or that there is none */
    bool advertised; /* it then made the relay a clock or a keeper of evidence */
    bool states_outages;
    int64_t read_at; /* on the relay's clock; or -1 */
};

struct relay_info;

/* With no `submitter`, the writer is told nothing. */
struct relay_info *relay_info_create(const struct follower_hooks *hooks, struct timers *timers,
                                     struct complaints *complaints, struct relay_limits *limits,
                                     struct submitter *submitter, struct relay_past past);
void relay_info_destroy(struct relay_info *info);

/* The connection has ended. */
void relay_info_reset(struct relay_info *info);

/* Has it read again at once. */
void relay_info_refresh(struct relay_info *info);

void relay_info_tick(struct relay_info *info);
void relay_info_take(struct relay_info *info, const struct description *description);

/* Whether following may begin on this connection. */
bool relay_info_is_known(const struct relay_info *info);

/* Whether we also know the relay's clock well enough to date a proof by it. */
bool relay_info_is_current(const struct relay_info *info);

bool relay_info_keeps_evidence(const struct relay_info *info);

/*
 * The writer has been told of the relay's outages up to then; NEVER if it states none.
 * relay_info_want_outages moves it on.
 */
int64_t relay_info_outages_until(const struct relay_info *info);
void relay_info_want_outages(struct relay_info *info);
