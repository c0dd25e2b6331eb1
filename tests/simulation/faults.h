/* What goes wrong on our side or the relay's, when, and for how long. */
#pragma once

#include "tests/simulation/world.h"

enum fault_type {
    /* Of one node. */
    KILLED,
    STOPPED,
    FROZEN,
    SLOW_DISK,
    FAILING_DISK,
    CLOCK_STEPPED, /* by `amount` milliseconds */
    OLD_DATABASE,  /* it is stopped, and the database of `from_ms` is put back */
    OLD_MACHINE,   /* the same, with its whole state directory */
    MISNAMED,      /* it runs under a mistyped public_url */
    RECHECKED,
    RELOADED,
    TRUST_MOVED, /* trusted_since is set to the present */
    UNFOLLOWED,
    CUT_OFF,
    UNPUSHED, /* the relay answers it, but pushes nothing */
    NIP11_BLIP,
    NOT_YET_STARTED,

    /* Of the timing relay. */
    NO_WINDOW_YET, /* before any node came */
    WINDOW_OPEN,   /* it lets anything in, while its NIP-11 stays */
    RELAY_STALLS,
    RELAY_KILLED,
    PLUGIN_DROPPED,
    TIMESTAMPER_DOWN,
    ATTESTATIONS_HELD,

    /* Of its answers, for a time. */
    ERRATIC, /* delays, cut answers, forgeries, duplicates and hang-ups */
    FAILED_READS,
    HIDES_PLIES,
    IGNORES_BROAD_FILTERS,

    /* Of its answers, for good. */
    SLOW_AUTH,
    EXCLUSIVE_UNTIL,
    SHORT_PAGES,
    THREE_KINDS,
    FEW_VALUES,
    FILTER_RATE,
    MESSAGE_RATE,
    SMALL_PAGES, /* of `amount` events */
    FAULT_TYPES
};

#define FAULT(type) (UINT64_C(1) << (type))
#define ANY_FAULT UINT64_MAX

enum {
    RELAY = -1 /* in place of a node */
};

struct fault {
    enum fault_type type;
    int node;
    int64_t from_ms, until_ms, amount;
};

/* Chooses this world's faults, and schedules them. With any in `wanted`, it has a few of those. */
void faults_begin(uint64_t wanted);
size_t faults_list(const struct fault **faults);
const char *fault_name(enum fault_type type);

/* When the last fault that ends has ended. */
int64_t faults_end_ms(void);

/* NULL unless it is so now. */
const struct fault *fault_now(enum fault_type type, int node);

/* How long such faults lasted between the times, with `extra_ms` after each. The relay's count. */
int64_t faults_within(uint64_t types, int node, int64_t from_ms, int64_t until_ms,
                      int64_t extra_ms);
