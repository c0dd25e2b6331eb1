/* The admin and plugin sockets, health, metrics and retention. */
#pragma once

#include "daemon/daemon.h"

struct admin *admin_create(struct daemon *daemon, struct buffer *error);

/* Tells `sankictl watch` of judgements that were just committed. */
void admin_announce(struct admin *admin, const int64_t *judgements, size_t count);

/* Appends Prometheus text. */
void admin_write_metrics(struct admin *admin, struct buffer *out);

/* Appends a JSON object that says what is wrong, if anything; true when healthy. */
bool admin_write_health(struct admin *admin, struct buffer *out);

/* Whether an import or export is under way, so that nothing may be removed. */
bool admin_is_transferring(const struct admin *admin);

/* Submits no more items or jobs. */
void admin_stop(struct admin *admin);

/* After the pipeline, the jobs and the lws context are gone. */
void admin_destroy(struct admin *admin);
