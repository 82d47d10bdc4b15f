#include "base/id_map.h"

#include "base/memory.h"

#include <string.h>

#define MIN_CAPACITY 16

// Zero marks a free slot, so key 0 is stored as 1.
static uint64_t normalize_key(uint64_t key) {
    return key ? key : 1;
}

static size_t find_slot(const IdMap *map, uint64_t key) {
    size_t slot = key & (map->capacity - 1);
    while (map->keys[slot] && map->keys[slot] != key)
        slot = (slot + 1) & (map->capacity - 1);
    return slot;
}

static void grow_map(IdMap *map) {
    CLEANUP(id_map_free) IdMap old = *map;
    map->capacity = MAX_OF(2 * old.capacity, MIN_CAPACITY);
    map->keys = must_zalloc(map->capacity, sizeof *map->keys);
    map->values = must_zalloc(map->capacity, sizeof *map->values);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.keys[i]) {
            size_t slot = find_slot(map, old.keys[i]);
            map->keys[slot] = old.keys[i];
            map->values[slot] = old.values[i];
        }
}

uint32_t *id_map_add(IdMap *map, uint64_t key) {
    if (4 * map->count >= 3 * map->capacity)
        grow_map(map);
    size_t slot = find_slot(map, normalize_key(key));
    map->count += !map->keys[slot];
    map->keys[slot] = normalize_key(key);
    return &map->values[slot];
}

uint32_t id_map_get(const IdMap *map, uint64_t key) {
    return map->capacity ? map->values[find_slot(map, normalize_key(key))] : 0;
}

void id_map_clear(IdMap *map) {
    if (map->count) {
        memset(map->keys, 0, map->capacity * sizeof *map->keys);
        memset(map->values, 0, map->capacity * sizeof *map->values);
    }
    map->count = 0;
}

void id_map_free(IdMap *map) {
    free(map->keys);
    free(map->values);
    *map = (IdMap){};
}
