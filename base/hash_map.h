// A hash map with byte-string keys. Entries are indexed from 0 in insertion order, so an index can
// address a parallel array. All zero is an empty map.
#pragma once

#include "base/arena.h"
#include "base/id_map.h"

typedef struct {
    Slice key;   // a NUL-terminated copy
    void *value; // initially nullptr
} MapEntry;

typedef struct {
    VEC(MapEntry) entries;
    IdMap indexes; // a key's hash to its entry's index plus one
    Arena keys;
} HashMap;

#define MAP_ABSENT SIZE_MAX

size_t map_find(const HashMap *map, Slice key);
// Returns the key's index. Sets `added`, which may be nullptr, to whether the key is new.
size_t map_add(HashMap *map, Slice key, bool *added);
// Returns nullptr for an absent key.
void *map_get(const HashMap *map, Slice key);
void map_put(HashMap *map, Slice key, void *value);
void map_free(HashMap *map);

// Any padding-free value as a key.
#define AS_MAP_KEY(lvalue) ((Slice){(const char *)&(lvalue), sizeof(lvalue)})
