#include "source/saved/reader.h"

#include "base/pattern.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

constexpr size_t MAX_PROBLEM_COUNT = 20;

void saved_report_error(SavedReader *reader, ErrorKind kind, const char *format, ...) {
    if (!reader->job || ++reader->problem_count > MAX_PROBLEM_COUNT)
        return;
    Error error = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    if (reader->problem_count == MAX_PROBLEM_COUNT)
        error_set(&error, kind, "further errors are not shown");
    error_locate(&error, "%.*s", SLICE_ARG(reader->name));
    VEC_PUSH(reader->job->problems, error);
}

bool saved_grow_window(SavedReader *reader) {
    InputStream *input = reader->input;
    size_t size = input->window.size;
    if (size >= LIMIT_DOCUMENT_BYTES) {
        saved_report_error(
            reader, ERROR_LIMIT,
            "the record at byte %llu exceeds the limit of %zu MiB; the rest is not read",
            (unsigned long long)input->offset, LIMIT_DOCUMENT_BYTES / MIB);
        input_drop(input, size);
        input->ended = true;
        return false;
    }
    input_fill(input, MIN_OF(2 * size + 1, LIMIT_DOCUMENT_BYTES));
    return input->window.size > size;
}

bool saved_read_line(SavedReader *reader, Slice *line) {
    InputStream *input = reader->input;
    size_t end;
    while ((end = slice_find(input->window, S("\n"))) == SLICE_NOT_FOUND &&
           saved_grow_window(reader))
        continue;
    if (!input->window.size)
        return false;
    *line = slice_limit(input->window, end);
    input_drop(input, MIN_OF(line->size + 1, input->window.size));
    slice_strip_suffix(line, S("\r"));
    reader->line_number++;
    return true;
}

void saved_reset_record(SavedReader *reader) {
    builder_reset(&reader->builder);
    arena_reset(&reader->arena);
}

bool saved_find_regex(SavedReader *reader, LazyRegex *regex, Slice text, Slice *match) {
    if (regex->needle && !slice_contains(text, make_slice(regex->needle)))
        return false;
    if (!regex->pattern) {
        size_t offset;
        Pattern *none = nullptr;
        Pattern *compiled = pattern_from_regex(make_slice(regex->source), &offset, nullptr);
        assert(compiled);
        if (!atomic_compare_exchange_strong(&regex->pattern, &none, compiled))
            pattern_free(compiled);
    }
    return pattern_find(regex->pattern, text, &reader->arena, match);
}
