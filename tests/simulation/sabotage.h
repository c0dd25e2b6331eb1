/* Takes a rule away from the judgement, to show that the simulation notices. */
#pragma once

#include "validator/archive.h"

enum sabotage {
    SABOTAGE_NONE,
    SABOTAGE_WAITING,   /* every record is taken as complete */
    SABOTAGE_SETTLING,  /* the last query may begin at the horizon itself */
    SABOTAGE_PROVENANCE /* every copy is taken as the timing relay's */
};

/* One archive at a time. */
void sabotage(struct archive *archive, enum sabotage how);
