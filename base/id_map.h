/*
 * A hash table from 32-byte ids to non-zero numbers. Strangers choose the ids, so set `seed` to a
 * random value while the map is empty; otherwise {0} is an empty map.
 */
#pragma once

#include "base/hex.h"

struct id_slot {
    struct id key;
    uint64_t value; /* 0 in a free slot */
};

struct id_map {
    struct id_slot *slots;
    size_t capacity;
    size_t count;
    uint64_t seed;
};

void id_map_finish(struct id_map *map);
void id_map_clear(struct id_map *map);

/* 0 when absent. */
uint64_t id_map_get(const struct id_map *map, const struct id *key);

/* Adds or replaces. False when out of memory. */
bool id_map_put(struct id_map *map, const struct id *key, uint64_t value);
void id_map_remove(struct id_map *map, const struct id *key);
