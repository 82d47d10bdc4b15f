// Maps 64-bit hashes to integers by linear probing, in 12 bytes a slot. It underlies hash_map.h,
// and is used directly for maps with one entry a sample. All zero is an empty map.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t *keys;
    uint32_t *values;
    size_t count, capacity;
} IdMap;

// Returns the key's value, inserting 0 if absent. The pointer is valid until the next insertion.
uint32_t *id_map_add(IdMap *map, uint64_t key);
// 0 for a key that was never added.
uint32_t id_map_get(const IdMap *map, uint64_t key);
// Removes every key, and keeps the capacity.
void id_map_clear(IdMap *map);
void id_map_free(IdMap *map);
