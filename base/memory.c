#include "base/memory.h"

#include "base/limits.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void exit_out_of_memory() {
    fputs("dfpeek: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void *check_allocation(void *memory) {
    if (!memory)
        exit_out_of_memory();
    return memory;
}

void *must_alloc(size_t size) {
    return check_allocation(malloc(size ? size : 1));
}

void *must_zalloc(size_t count, size_t size) {
    return check_allocation(calloc(count ? count : 1, size ? size : 1));
}

void *must_realloc(void *memory, size_t size) {
    return check_allocation(realloc(memory, size ? size : 1));
}

char *must_strdup(const char *text) {
    return check_allocation(strdup(text));
}

char *must_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = nullptr;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return check_allocation(length < 0 ? nullptr : text);
}

void free_pointer(void *pointer_address) {
    void *pointer;
    memcpy(&pointer, pointer_address, sizeof pointer);
    free(pointer);
}

size_t grow_capacity(size_t size) {
    // Unused capacity still counts against `ulimit -v`.
    return size + (size < 32 * MIB ? size : size / 8);
}

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    *capacity = MAX_OF(needed, MAX_OF(grow_capacity(*capacity * item_size) / item_size, 8));
    return must_realloc(items, *capacity * item_size);
}
