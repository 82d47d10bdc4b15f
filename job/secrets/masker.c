#include "job/secrets/masker.h"

#include "base/percent.h"
#include "job/secrets/repeats.h"

#include <stdatomic.h>
#include <stdio.h>

// A replacement changes the context of its neighbours, so masking repeats until nothing changes.
constexpr size_t MAX_PASS_COUNT = 8;
constexpr size_t MIN_LINE_BYTES = 24;

struct Masker {
    HashMap values;
    size_t published_count;
    _Atomic(RepeatIndex *) index;
    VEC(RepeatIndex *) indexes; // workers may still read earlier ones
};

static bool shows_secrets;

void set_secrets_shown(bool is_shown) {
    shows_secrets = is_shown;
}

bool are_secrets_shown() {
    return shows_secrets;
}

Masker *masker_new() {
    return NEW(Masker);
}

void masker_free(Masker *masker) {
    for (size_t i = 0; i < masker->indexes.count; i++)
        repeat_index_free(masker->indexes.items[i]);
    VEC_FREE(masker->indexes);
    map_free(&masker->values);
    free(masker);
}

static void add_distinctive_value(Masker *masker, Slice value) {
    if (is_distinctive_value(value))
        map_add(&masker->values, value, nullptr);
}

void masker_add_value(Masker *masker, Slice value) {
    value = slice_trim(value);
    add_distinctive_value(masker, value);
    CLEANUP(arena_free) Arena scratch = {};
    add_distinctive_value(masker, percent_decode(value, &scratch));
    // A launcher logs each line of a private key as an entry of its own.
    for (Slice line; slice_read_line(&value, &line);)
        if (line.size >= MIN_LINE_BYTES && !slice_contains(line, S(" ")))
            add_distinctive_value(masker, line);
}

void masker_publish_values(Masker *masker) {
    if (masker->published_count == masker->values.entries.count)
        return;
    masker->published_count = masker->values.entries.count;
    VEC_PUSH(masker->indexes, repeat_index_new(&masker->values));
    atomic_store(&masker->index, VEC_LAST(masker->indexes));
}

static const RepeatIndex *get_index(const Masker *masker) {
    return masker ? atomic_load(&masker->index) : nullptr;
}

bool masker_has_values(const Masker *masker) {
    return get_index(masker) != nullptr;
}

void append_sized_placeholder(Buffer *out, size_t size) {
    Slice prefix = size >= strlen(HIDDEN_VALUE) ? S("<hidden") : size >= 4 ? S("<") : S("");
    Slice suffix = prefix.size ? S(">") : S("");
    buffer_append(out, prefix);
    buffer_repeat(out, '*', size - prefix.size - suffix.size);
    buffer_append(out, suffix);
}

static int compare_starts(const void *a, const void *b) {
    return ORDER_OF(((const Slice *)a)->data, ((const Slice *)b)->data);
}

// Matches that overlap or touch become one placeholder.
static void replace_matches(Buffer *out, Slice text, SliceList matches, MaskFlags flags) {
    VEC_SORT(matches, compare_starts);
    const char *end = text.data;
    for (size_t i = 0; i < matches.count;) {
        const char *start = matches.items[i].data;
        buffer_append(out, slice_from_range(end, start));
        for (end = start; i < matches.count && matches.items[i].data <= end; i++)
            end = MAX_OF(end, slice_get_end(matches.items[i]));
        if (flags & MASK_KEEP_SIZE)
            append_sized_placeholder(out, (size_t)(end - start));
        else
            buffer_append(out, S(HIDDEN_VALUE));
    }
    buffer_append(out, slice_from_range(end, slice_get_end(text)));
}

Slice mask_text(const Masker *masker, Slice text, MaskFlags flags, Arena *arena) {
    if (shows_secrets && !(flags & MASK_ALWAYS))
        return text;
    for (size_t pass = 0; pass < MAX_PASS_COUNT; pass++) {
        SliceList matches = {};
        find_repeats(get_index(masker), text, &matches);
        if (!(flags & MASK_REPEATS_ONLY))
            find_credentials(text, &matches);
        if (!matches.count)
            break;
        Buffer masked = {};
        replace_matches(&masked, text, matches, flags);
        VEC_FREE(matches);
        if (slice_equal(buffer_view(&masked), text)) {
            buffer_free(&masked);
            break;
        }
        text = arena_move(arena, &masked);
    }
    return text;
}

void mask_c_string(const Masker *masker, char *text, size_t capacity) {
    CLEANUP(arena_free) Arena arena = {};
    Slice masked = mask_text(masker, make_slice(text), 0, &arena);
    if (masked.data != text)
        snprintf(text, capacity, "%s", masked.data);
}
