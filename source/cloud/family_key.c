#include "source/cloud/family_key.h"

// Replaces hexadecimal words and long words that contain a digit with #, and drops other digits.
static void append_family_key(Buffer *key, Slice name) {
    for (size_t start = 0, end = 0; start < name.size; start = MAX_OF(end, start + 1)) {
        bool has_digit = false, is_hex = true;
        for (end = start; end < name.size && name.data[end] != '_' && is_word_char(name.data[end]);
             end++) {
            has_digit |= is_digit(name.data[end]);
            is_hex &= parse_hex_digit(name.data[end]) >= 0;
        }
        if (end == start)
            buffer_push(key, name.data[start]);
        else if ((is_hex && end - start >= 4) || (has_digit && (is_hex || end - start >= 16)))
            buffer_push(key, '#');
        else
            for (size_t i = start; i < end; i++)
                if (!is_digit(name.data[i]))
                    buffer_push(key, name.data[i]);
    }
}

Slice build_family_key(FamilyKeyBuilder *builder, const char *bucket, const char *name) {
    const char *slash = strrchr(name, '/');
    Slice directory = slice_from_range(name, slash ? slash : name);
    if (!slice_equal(buffer_view(&builder->directory), directory)) {
        builder->key.size = builder->directory.size = 0;
        buffer_append(&builder->directory, directory);
        append_family_key(&builder->key, directory);
        builder->directory_key_size = builder->key.size;
    }
    builder->key.size = builder->directory_key_size;
    append_family_key(&builder->key, make_slice(name + directory.size));
    buffer_push(&builder->key, '/');
    buffer_append(&builder->key, make_slice(bucket));
    return buffer_view(&builder->key);
}

void family_key_builder_free(FamilyKeyBuilder *builder) {
    buffer_free(&builder->key);
    buffer_free(&builder->directory);
}
