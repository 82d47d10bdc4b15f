#include "base/percent.h"

Slice percent_decode(Slice text, Arena *arena) {
    if (!slice_contains(text, S("%")))
        return text;
    char *plain = arena_alloc(arena, text.size);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        int high =
            text.data[i] == '%' && i + 2 < text.size ? parse_hex_digit(text.data[i + 1]) : -1;
        int low = high < 0 ? -1 : parse_hex_digit(text.data[i + 2]);
        plain[size++] = (char)(low < 0 ? text.data[i] : high << 4 | low);
        i += low < 0 ? 0 : 2;
    }
    return (Slice){plain, size};
}
