#include "base/arena.h"

#include "base/limits.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#define MIN_BLOCK_BYTES (4 * KIB)
#define MAX_BLOCK_BYTES MIB
// Past this size an arena grows by huge pages, each of which takes one page fault instead of 512.
constexpr size_t MAX_SMALL_ARENA_BYTES = 4 * MIB;
constexpr size_t HUGE_PAGE_BYTES = 2 * MIB;

struct ArenaBlock {
    ArenaBlock *older;
    size_t size;
    size_t total_size;  // with the blocks that were current before it
    size_t mapped_size; // 0 if it is from malloc
    char bytes[];
};

static ArenaBlock *allocate_block(size_t size, ArenaBlock *older) {
    ArenaBlock *block = must_alloc(sizeof *block + size);
    *block = (ArenaBlock){.older = older, .size = size};
    return block;
}

// Linux aligns a mapping of whole huge pages. A partly used last one keeps small pages.
static ArenaBlock *map_block(size_t size, ArenaBlock *older) {
    size_t used_size = sizeof(ArenaBlock) + size;
    size_t mapped_size = (used_size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    ArenaBlock *block =
        mmap(nullptr, mapped_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        exit_out_of_memory();
#ifdef MADV_HUGEPAGE
    madvise(block, used_size / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#endif
    *block = (ArenaBlock){.older = older, .size = size, .mapped_size = mapped_size};
    return block;
}

static void free_blocks(ArenaBlock *block) {
    while (block) {
        ArenaBlock *older = block->older;
        if (block->mapped_size)
            munmap(block, block->mapped_size);
        else
            free(block);
        block = older;
    }
}

static ArenaBlock *create_block(size_t size, ArenaBlock *older) {
    return (size > MAX_SMALL_ARENA_BYTES ? map_block : allocate_block)(size, older);
}

void *arena_alloc_block(Arena *arena, size_t size) {
    ArenaBlock *current = arena->blocks;
    size_t shared = current ? MIN_OF(current->size * 2, MAX_BLOCK_BYTES) : MIN_BLOCK_BYTES;
    if (current && size > MAX_BLOCK_BYTES / 4) {
        // A large allocation gets its own block, so that the current block's free space stays
        // usable.
        current->older = create_block(size, current->older);
        return current->older->bytes;
    }
    size_t total_size = current ? current->total_size : 0;
    arena->blocks = total_size > MAX_SMALL_ARENA_BYTES
                        ? map_block(HUGE_PAGE_BYTES - sizeof(ArenaBlock), current)
                        : create_block(MAX_OF(size, shared), current);
    arena->blocks->total_size = total_size + arena->blocks->size;
    arena->next = arena->blocks->bytes + size;
    arena->free_bytes = arena->blocks->size - size;
    return arena->blocks->bytes;
}

void *arena_zalloc(Arena *arena, size_t count, size_t size) {
    return memset(arena_alloc(arena, count * size), 0, count * size);
}

Slice arena_copy(Arena *arena, Slice text) {
    if (!text.data)
        return text;
    char *copy = arena_alloc(arena, text.size + 1);
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (Slice){copy, text.size};
}

Slice arena_move(Arena *arena, Buffer *buffer) {
    Slice text = arena_copy(arena, buffer_view(buffer));
    buffer_free(buffer);
    return text;
}

Slice arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    // The text usually fits the current block, and is then formatted only once.
    const char *attempt = arena->next;
    int length = vsnprintf(arena->next, arena->free_bytes, format, arguments);
    va_end(arguments);
    size_t size = length > 0 ? (size_t)length : 0;
    char *text = arena_alloc(arena, size + 1);
    if (text != attempt) {
        va_start(arguments, format);
        vsnprintf(text, size + 1, format, arguments);
        va_end(arguments);
    }
    return (Slice){text, size};
}

void arena_adopt(Arena *arena, Arena *other) {
    if (!arena->blocks) {
        *arena = *other;
    } else if (other->blocks) {
        ArenaBlock *oldest = other->blocks;
        while (oldest->older)
            oldest = oldest->older;
        oldest->older = arena->blocks->older;
        arena->blocks->older = other->blocks;
    }
    *other = (Arena){};
}

void arena_reset(Arena *arena) {
    ArenaBlock *kept = arena->blocks;
    if (!kept)
        return;
    free_blocks(kept->older);
    kept->older = nullptr;
    kept->total_size = kept->size;
    arena->next = kept->bytes;
    arena->free_bytes = kept->size;
}

void arena_free(Arena *arena) {
    free_blocks(arena->blocks);
    *arena = (Arena){};
}
