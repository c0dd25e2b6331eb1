#include "daemon/follow/relay_clock.h"

#include "daemon/follow/bounds.h"

#include <stdlib.h>

enum {
    STEP_MIN = 2000,
    DATE_GRAIN = 1000
};

void relay_clock_read(struct relay_clock *clock, int64_t date, int64_t asked_ms, struct moment now)
{
    int64_t least = (date ? date * 1000 : now.wall_ms) - now.monotonic_ms;
    bool keep;
    if (date) {
        /* An earlier reading that agrees with this one, and fell later in its second, is finer. */
        int64_t most = date * 1000 + DATE_GRAIN - asked_ms;
        keep = clock->dated && clock->offset > least && clock->offset < most;
    } else {
        /* With nothing to check it against, a step forward must last before we believe it. */
        keep = clock->read && least > clock->offset && now.monotonic_ms < clock->doubted_until;
    }
    if (!keep)
        clock->offset = least;
    clock->read = true;
    clock->dated = date != 0;
    clock->read_at = now.monotonic_ms;
}

bool relay_clock_stepped(struct relay_clock *clock, struct moment now)
{
    int64_t offset = now.wall_ms - now.monotonic_ms;
    bool stepped = clock->watched && llabs(offset - clock->wall_offset) >= STEP_MIN;
    clock->watched = true;
    clock->wall_offset = offset;
    if (stepped)
        clock->doubted_until = now.monotonic_ms + DOCUMENT_INTERVAL;
    return stepped;
}

int64_t relay_clock_own_ms(const struct relay_clock *clock, struct moment now)
{
    return clock->read ? now.monotonic_ms + clock->offset : now.wall_ms;
}

int64_t relay_clock_ms(const struct relay_clock *clock, struct moment now)
{
    int64_t own = relay_clock_own_ms(clock, now);
    return own < now.wall_ms ? own : now.wall_ms;
}
