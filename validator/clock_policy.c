#include "validator/clock_policy.h"

#include "validator/kinds.h"

enum {
    TOLERANCE_MAX = 5
};

static int64_t tolerance_of(const struct nip11 *nip11)
{
    static const unsigned timed[] = {KIND_DIRECT_CHALLENGE, KIND_GAME_SESSION, KIND_PLY,
                                     KIND_CONCLUSION};
    const struct nip11_list *window = &nip11->created_at_window_kinds;
    for (size_t i = 0; i < COUNT_OF(timed); i++)
        if (window->present && !nip11_lists(window, timed[i]))
            return 0;
    uint64_t limit = nip11->created_at_lower_limit;
    return limit <= TOLERANCE_MAX ? (int64_t)limit : 0;
}

struct advertised advertised_by(const struct nip11 *nip11)
{
    struct advertised advertised = {tolerance_of(nip11), nip11->keeps_evidence, false, 0};
    advertised.names_start = advertised.tolerance > 0 && advertised.keeps_evidence &&
                             nip11->clock_since > 0 && nip11->clock_since <= INT64_MAX;
    if (advertised.names_start)
        advertised.since = (int64_t)nip11->clock_since;
    return advertised;
}
