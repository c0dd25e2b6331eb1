#include "validator/clock_policy.h"

#include "validator/kinds.h"

enum {
    TOLERANCE_MAX = 5,
    NIP_DELETION = 9,
    NIP_EXPIRATION = 40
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

static bool keeps_evidence(const struct nip11 *nip11)
{
    const struct nip11_list *nips = &nip11->supported_nips;
    return nips->present && nips->count < NIP11_LIST_MAX && !nip11_lists(nips, NIP_DELETION) &&
           !nip11_lists(nips, NIP_EXPIRATION);
}

struct advertised advertised_by(const struct nip11 *nip11)
{
    return (struct advertised){.tolerance = tolerance_of(nip11),
                               .keeps_evidence = keeps_evidence(nip11)};
}
