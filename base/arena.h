// A bump allocator whose allocations are freed together. All zero is an empty arena.
#pragma once

#include "base/buffer.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    char *next;
    size_t free_bytes;
    ArenaBlock *blocks;
} Arena;

NEVER_NULL void *arena_alloc_block(Arena *arena, size_t size);

// Uninitialised, and aligned for pointers, doubles and 64-bit integers.
static inline void *arena_alloc(Arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->free_bytes)
        return arena_alloc_block(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->free_bytes -= size;
    return memory;
}

NEVER_NULL void *arena_zalloc(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type) ((Type *)arena_zalloc(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_zalloc(arena, count, sizeof(Type)))

// Both results are NUL-terminated. An absent slice stays absent.
Slice arena_copy(Arena *arena, Slice text);
PRINTF_LIKE(2) Slice arena_format(Arena *arena, const char *format, ...);
// As arena_copy, and frees the buffer.
Slice arena_move(Arena *arena, Buffer *buffer);
// A copy of a VEC's items.
#define ARENA_COPY_VEC(arena, vec)                                                                 \
    ((void *)arena_copy(arena,                                                                     \
                        (Slice){(const char *)(vec).items, (vec).count * sizeof *(vec).items})     \
         .data)

// Moves every allocation of `other` to `arena`, without copying, and leaves `other` empty.
void arena_adopt(Arena *arena, Arena *other);
// Frees every allocation but keeps one block, so that a loop that resets does not call malloc.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
