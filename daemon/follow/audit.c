#include "daemon/follow/audit.h"

#include "daemon/follow/selection.h"

enum {
    REMEMBERED_MAX = 16384,
    /* Seconds. One event dated years ahead must not put the audit off until then. */
    FLOOR_LEAD_MAX = 900
};

struct find {
    struct id id;
    int64_t time;
};

/* The dates of the other kinds say nothing. */
static bool is_windowed(const struct event *event)
{
    return kinds_of(event->kind) & KINDS_WINDOWED;
}

void audit_init(struct audit *audit, int64_t now, uint64_t seed)
{
    uint64_t before = now > 0 ? (uint64_t)now - 1 : 0;
    *audit = (struct audit){now, before, before, .seen.seed = seed, .unpushed.seed = seed};
}

void audit_finish(struct audit *audit)
{
    id_map_finish(&audit->seen);
    id_map_finish(&audit->unpushed);
    buffer_finish(&audit->finds);
    *audit = (struct audit){0};
}

uint64_t audit_first_floor(const struct audit *audit)
{
    uint64_t most = (uint64_t)audit->opened_at + FLOOR_LEAD_MAX;
    return audit->newest_stored < most ? audit->newest_stored : most;
}

void audit_stored(struct audit *audit, const struct event *event)
{
    if (is_windowed(event) && event->created_at > audit->newest_stored) {
        audit->newest_stored = event->created_at;
        audit->floor = audit_first_floor(audit);
    }
}

/* Keeps the events dated ahead, unless they are what fills the table. */
static void forget_the_past(struct audit *audit, int64_t now)
{
    struct id_map kept = {.seed = audit->seen.seed};
    if (audit->floor < (uint64_t)now)
        audit->floor = (uint64_t)now;
    for (size_t i = 0; i < audit->seen.capacity; i++) {
        const struct id_slot *slot = &audit->seen.slots[i];
        if (slot->value > audit->floor &&
            (kept.count == REMEMBERED_MAX / 2 || !id_map_put(&kept, &slot->key, slot->value)))
            audit->floor = slot->value;
    }
    id_map_finish(&audit->seen);
    audit->seen = kept;
}

/* False when it is not one that we check, or was seen before. */
static bool remember(struct audit *audit, const struct event *event, int64_t now)
{
    if (!is_windowed(event) || event->created_at <= audit->floor ||
        id_map_get(&audit->seen, &event->id))
        return false;
    if (audit->seen.count >= REMEMBERED_MAX)
        forget_the_past(audit, now);
    if (!id_map_put(&audit->seen, &event->id, event->created_at))
        audit->floor = event->created_at;
    return true;
}

void audit_pushed(struct audit *audit, const struct event *event, int64_t now)
{
    if (!remember(audit, event, now))
        id_map_remove(&audit->unpushed, &event->id);
}

void audit_fetched(struct audit *audit, const struct event *event, int64_t now)
{
    bool accepted_since = event->created_at > audit->newest_stored;
    if (remember(audit, event, now) && (accepted_since || event->created_at <= (uint64_t)now) &&
        id_map_put(&audit->unpushed, &event->id, event->created_at))
        buffer_add(&audit->finds, &(struct find){event->id, now}, sizeof(struct find));
}

int64_t audit_waits_since(struct audit *audit)
{
    const struct find *finds = (const struct find *)audit->finds.bytes;
    size_t count = audit->finds.size / sizeof *finds;
    size_t first = 0;
    while (first < count && !id_map_get(&audit->unpushed, &finds[first].id))
        first++;
    int64_t time = first < count ? finds[first].time : INT64_MAX;
    if (first > 0)
        buffer_consume(&audit->finds, first * sizeof *finds);
    return time;
}

uint64_t audit_earliest_unpushed(const struct audit *audit)
{
    uint64_t earliest = UINT64_MAX;
    for (size_t i = 0; i < audit->unpushed.capacity; i++)
        if (audit->unpushed.slots[i].value && audit->unpushed.slots[i].value < earliest)
            earliest = audit->unpushed.slots[i].value;
    return earliest;
}
