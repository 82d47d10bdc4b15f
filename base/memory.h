// Allocators that exit on failure, and growable arrays.
#pragma once

#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_index) [[gnu::format(printf, format_index, format_index + 1)]]
#define NEVER_NULL [[gnu::returns_nonnull]]

[[noreturn]] void exit_out_of_memory();
NEVER_NULL void *must_alloc(size_t size);
NEVER_NULL void *must_zalloc(size_t count, size_t size);
NEVER_NULL void *must_realloc(void *memory, size_t size);
NEVER_NULL char *must_strdup(const char *text);
NEVER_NULL PRINTF_LIKE(1) char *must_format(const char *format, ...);

// Calls `function` with the address of the declared variable when its scope ends.
#define CLEANUP(function) [[gnu::cleanup(function)]]
// For a pointer to allocated memory, or a VEC, whose first member is one.
#define AUTO_FREE CLEANUP(free_pointer)
void free_pointer(void *pointer_address);

#define NEW(Type) ((Type *)must_zalloc(1, sizeof(Type)))

// A growable array; all zero is empty. Macro arguments are evaluated more than once.
#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// Returns the next capacity in bytes of a block of `size` bytes.
size_t grow_capacity(size_t size);
NEVER_NULL void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define VEC_RESERVE(vec, needed)                                                                   \
    ((needed) > (vec).capacity || !(vec).items                                                     \
         ? (void)((vec).items =                                                                    \
                      vec_grow((vec).items, &(vec).capacity, (needed), sizeof *(vec).items))       \
         : (void)0)
#define VEC_PUSH(vec, ...)                                                                         \
    (VEC_RESERVE(vec, (vec).count + 1), (vec).items[(vec).count] = (__VA_ARGS__),                  \
     (void)(vec).count++)
#define VEC_LAST(vec) ((vec).items[(vec).count - 1])
#define VEC_SORT(vec, compare)                                                                     \
    ((vec).count > 1 ? qsort((vec).items, (vec).count, sizeof *(vec).items, compare) : (void)0)
#define VEC_FREE(vec) (free((vec).items), (vec).items = nullptr, (vec).count = (vec).capacity = 0)

// -1, 0 or 1, for comparison functions.
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
