/* Waits for the daemon to judge what an import or a recheck has given it. */
#pragma once

#include "cli/ctl/link.h"

/* How many sessions wait for a relay's word. */
int64_t judging_inquiries(struct link *link);

/*
 * True once no session awaits judging, and no more wait for a relay than did `before`. False when
 * they stop becoming fewer.
 */
bool judging_await(struct link *link, int64_t before);
