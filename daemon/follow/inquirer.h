/* Gathers the inquiries that are due into batches, and reports what the relay answered. */
#pragma once

#include "daemon/follow/probe.h"
#include "daemon/follow/query.h"
#include "daemon/follow/relay_info.h"

struct inquirer;

struct inquirer *inquirer_create(struct timers *timers, struct complaints *complaints,
                                 struct relay_limits *limits, struct submitter *submitter,
                                 struct live *live, struct queries *queries, struct probe *probe,
                                 struct relay_info *info, struct store *store);
void inquirer_destroy(struct inquirer *inquirer);

/* Leaves aside the inquiries that were due by `answered_to`. */
void inquirer_tick(struct inquirer *inquirer, int64_t answered_to);

/* The store may have new inquiries. */
void inquirer_wake(struct inquirer *inquirer);

/* Gives up what is being asked. With `blamed`, an answer may be what broke the connection. */
void inquirer_close(struct inquirer *inquirer, bool blamed);
