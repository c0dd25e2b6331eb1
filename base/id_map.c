#include "base/id_map.h"

#include <stdlib.h>

static size_t home_of(const struct id_map *map, const struct id *key)
{
    uint64_t words[4];
    uint64_t hash = map->seed;
    memcpy(words, key->bytes, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return (size_t)hash & (map->capacity - 1);
}

static struct id_slot *slot_for(const struct id_map *map, const struct id *key)
{
    size_t at = home_of(map, key);
    while (map->slots[at].value != 0 && !id_equal(&map->slots[at].key, key))
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static bool grow(struct id_map *map)
{
    struct id_map larger = *map;
    larger.capacity = map->capacity ? 2 * map->capacity : 16;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value != 0)
            *slot_for(&larger, &map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

void id_map_finish(struct id_map *map)
{
    free(map->slots);
    *map = (struct id_map){.seed = map->seed};
}

void id_map_clear(struct id_map *map)
{
    if (map->count > 0)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

uint64_t id_map_get(const struct id_map *map, const struct id *key)
{
    return map->count > 0 ? slot_for(map, key)->value : 0;
}

bool id_map_put(struct id_map *map, const struct id *key, uint64_t value)
{
    if (4 * (map->count + 1) > 3 * map->capacity && !grow(map))
        return false;
    struct id_slot *slot = slot_for(map, key);
    map->count += slot->value == 0;
    *slot = (struct id_slot){*key, value};
    return true;
}

void id_map_remove(struct id_map *map, const struct id *key)
{
    if (map->count == 0)
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot_for(map, key) - map->slots);
    if (map->slots[hole].value == 0)
        return;
    /* Later entries of the run move up, so that no probe stops early at the hole. */
    for (size_t at = (hole + 1) & mask; map->slots[at].value != 0; at = (at + 1) & mask) {
        if (((at - home_of(map, &map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
}
