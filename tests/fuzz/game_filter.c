/* Any query gives a refusal, or a filter that the lists can run on. */
#include "storage/game_filter.h"
#include "daemon/feed/url_query.h"
#include "tests/fuzz/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *set(void *filter, struct text name, struct text value)
{
    return game_filter_set(filter, name, value);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct game_filter filter = game_filter_at(0);
    if (!url_query_read((struct text){(const char *)bytes, size}, set, &filter))
        require(filter.limit >= 1 && filter.after[0] >= 0 && filter.after[1] >= 0 &&
                filter.state <= GAME_ANY_STATE && filter.cadence <= CADENCE_COUNT &&
                (filter.variants[0][0] || !filter.variants[1][0]));
    return 0;
}
