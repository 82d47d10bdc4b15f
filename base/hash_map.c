#include "base/hash_map.h"

#include <xxhash.h>

// Returns the key's index, or MAP_ABSENT with an unused `*hash`. Different keys with equal hashes
// take consecutive hashes.
static size_t find_entry(const HashMap *map, Slice key, uint64_t *hash) {
    for (*hash = XXH3_64bits(key.data, key.size);; ++*hash) {
        size_t index = (size_t)id_map_get(&map->indexes, *hash) - 1;
        if (index == MAP_ABSENT || slice_equal(map->entries.items[index].key, key))
            return index;
    }
}

size_t map_find(const HashMap *map, Slice key) {
    return map->entries.count ? find_entry(map, key, &(uint64_t){}) : MAP_ABSENT;
}

size_t map_add(HashMap *map, Slice key, bool *added) {
    uint64_t hash;
    size_t index = find_entry(map, key, &hash);
    if (added)
        *added = index == MAP_ABSENT;
    if (index != MAP_ABSENT)
        return index;
    VEC_PUSH(map->entries, (MapEntry){.key = arena_copy(&map->keys, key)});
    *id_map_add(&map->indexes, hash) = (uint32_t)map->entries.count;
    return map->entries.count - 1;
}

void *map_get(const HashMap *map, Slice key) {
    size_t index = map_find(map, key);
    return index == MAP_ABSENT ? nullptr : map->entries.items[index].value;
}

void map_put(HashMap *map, Slice key, void *value) {
    size_t index = map_add(map, key, nullptr);
    map->entries.items[index].value = value;
}

void map_free(HashMap *map) {
    VEC_FREE(map->entries);
    id_map_free(&map->indexes);
    arena_free(&map->keys);
    *map = (HashMap){};
}
