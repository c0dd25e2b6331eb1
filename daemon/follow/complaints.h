/* What went wrong with a relay: for the log, the status and, once it lasts, /health. */
#pragma once

#include "base/text.h"
#include "daemon/follow/timers.h"

/* What a complaint keeps us from doing, the most telling first. */
enum hindrance {
    HINDERS_START,
    HINDERS_FLUSHING,
    HINDERS_PROOFS,
    HINDERS_SUBSCRIPTION,
    HINDERS_BACKFILL,
    HINDERS_FINDING_GAMES,
    HINDERS_FINDING_CONCLUSIONS,
    HINDERS_REQUERY,
    HINDERS_ASKING,
    HINDERS_NOTHING
};

enum {
    COMPLAINT_MAX = 320
};

/* Set the first two, and leave the rest zero. */
struct complaints {
    const struct timers *timers;
    const char *url;
    char last[COMPLAINT_MAX];

    /* Private. */
    int64_t logged_ms;
    struct hindering_complaint {
        char text[COMPLAINT_MAX];
        int64_t first_ms, last_ms;
    } standing[HINDERS_NOTHING];
};

/* `said` is the relay's own text, or empty. */
void complain(struct complaints *complaints, enum hindrance hindrance, const char *what,
              struct text said);

/* That works again. */
void complaints_withdraw(struct complaints *complaints, enum hindrance hindrance);

/* A complaint that has hindered us for some seconds and still does, or "". */
const char *complaints_problem(const struct complaints *complaints);
