/* Takes one mechanism out of the product, from outside, to show that the oracle would miss it. */
#pragma once

#include "daemon/ingest/item.h"
#include "tests/simulation/world.h"

enum mechanism {
    WAITING,
    SETTLING,
    PROVENANCE,
    START_OF_TRUST,
    LATE_PUSHES,
    CLOSINGS,
    EXCUSE_UNSEEN,
    EXCUSE_DELETED,
    EXCUSE_UNATTESTED,
    EXCUSE_GRACE,
    EXCUSE_GAP,
    EXCUSE_OUTAGE,
    VANISHED_EVENTS,
    DELETED_PLIES,
    DELETION_REQUESTS,
    OUTAGES,
    STATED_OUTAGES,
    ROLLBACK_COUNTER,
    CONTROLS,
    RECEIPTS,
    PLUGIN_OUTAGES,
    MECHANISMS
};

/* The worlds in which a mechanism is needed most. */
struct setting {
    enum deployment deployment;
    bool attested;
    uint64_t faults;
};

/* NULL when there is no such mechanism. */
const struct setting *sabotage_choose(const char *name);
void sabotage_switch(bool on);
bool without(enum mechanism mechanism);

void sabotage_settings(struct config *config);
void sabotage_archive(struct archive *archive);
void sabotage_item(struct item *item);
