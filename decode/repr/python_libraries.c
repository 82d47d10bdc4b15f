#include "decode/repr/python_libraries.h"

#include "base/number.h"
#include "decode/repr/unquoted.h"

// Cloud Storage allows 1,024 bytes in a name, and Linux 4,096 in a path.
constexpr size_t MAX_PATH_BYTES = 4096;

static bool starts_with_delimiter(Slice text) {
    return slice_starts_with_one_of(text, ",)]}");
}

// pandas pads by code points.
static size_t count_code_points(Slice text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += (text.data[i] & 0xc0) != 0x80;
    return count;
}

// Returns the text after the first `count` code points.
static Slice skip_code_points(Slice text, size_t count) {
    size_t size = 0;
    while (size < text.size && ((text.data[size] & 0xc0) == 0x80 || count-- > 0))
        size++;
    return slice_skip(text, size);
}

// Returns the text after the first `closer` that precedes a delimiter or the line end; else absent.
static Slice skip_past_closer(Slice line, Slice closer) {
    for (size_t at; (at = slice_find(line, closer)) != SLICE_NOT_FOUND;) {
        line = slice_skip(line, at + closer.size);
        if (!line.size || starts_with_delimiter(line))
            return line;
    }
    return (Slice){};
}

// Returns the text after a Series footer such as "Name: qty, dtype: datetime64[ns, UTC]"; else
// absent.
static Slice skip_series_footer(Slice line) {
    size_t colon = slice_find(line, S(": "));
    if (!slice_is_among(slice_limit(line, colon), "Name Length Freq dtype") ||
        !slice_contains(line, S("dtype: ")))
        return (Slice){};
    line = slice_skip(line, slice_find(line, S("dtype: ")) + strlen("dtype: "));
    slice_consume_while(&line, is_word_char);
    return slice_starts_with(line, S("[")) ? skip_past_closer(line, S("]")) : line;
}

// Returns the text after the footer of an abbreviated, empty or categorical table; else absent.
static Slice skip_bracketed_footer(Slice line) {
    if (slice_starts_with(line, S("Categories (")))
        return skip_past_closer(slice_skip(line, slice_find(line, S("): ["))), S("]"));
    bool is_shape = line.size > 1 && line.data[0] == '[' && is_digit(line.data[1]) &&
                    slice_contains(slice_limit(line, 32), S(" rows x "));
    return is_shape || slice_starts_with(line, S("Index: [")) ? skip_past_closer(line, S("]"))
                                                              : (Slice){};
}

// Two spaces separate columns, and a Series' first line may hold only the name of its index.
static bool starts_like_table(Slice text) {
    for (size_t i = 0; i + 1 < text.size && !starts_with_delimiter(slice_skip(text, i)); i++)
        if (text.data[i] == '\n' || (text.data[i] == ' ' && text.data[i + 1] == ' '))
            return true;
    return false;
}

// All rows of a table have the same width, so the table ends within the first longer line.
size_t python_measure_pandas_table(Slice text, size_t *scanned_size) {
    *scanned_size = 0;
    if (!starts_like_table(text))
        return 0;
    bool is_empty_frame = slice_starts_with(text, S("Empty DataFrame\n"));
    size_t width = 0;
    Slice rest = text, line;
    for (size_t index = 0; slice_read_line(&rest, &line); index++) {
        *scanned_size = (size_t)(slice_get_end(line) - text.data);
        Slice after = index ? skip_bracketed_footer(line) : (Slice){};
        if (index && !starts_with_delimiter(after))
            after = skip_series_footer(line);
        if (!starts_with_delimiter(after) && width && !is_empty_frame &&
            slice_contains(slice_limit(line, 2 * width), S("  ")))
            after = skip_code_points(line, width);
        if (starts_with_delimiter(after))
            return (size_t)(after.data - text.data);
        size_t line_width = count_code_points(line);
        // An empty line precedes wrapped columns, which have their own width.
        bool is_aligned = !width || !line_width || line_width == width || index == 1;
        if (!is_aligned && !is_empty_frame && !skip_series_footer(line).data)
            return 0;
        width = line_width;
    }
    return 0;
}

// Consumes ", 1024)" or ", 1024, 1772443202.5)". A time of 0.0 is not printed.
static bool consume_size_and_time(Slice *text, Value *size, Value *time) {
    size_t end = slice_find(slice_limit(*text, 64), S(")"));
    Slice numbers = slice_skip(slice_limit(*text, end), 2), after = slice_skip(*text, end + 1);
    size_t comma = slice_find(numbers, S(", "));
    *time = value_make_float(0);
    if (end == SLICE_NOT_FOUND || !is_canonical_integer(slice_limit(numbers, comma)) ||
        (comma != SLICE_NOT_FOUND && !parse_double(slice_skip(numbers, comma + 2), &time->real)) ||
        (after.size && !starts_with_delimiter(after) && after.data[0] != ':'))
        return false;
    *size = value_from_digits(slice_limit(numbers, comma));
    *text = after;
    return true;
}

bool python_consume_file_metadata(Slice *text, ValueBuilder *builder, Value *value) {
    // A user's own class of this name prints quotes or keywords.
    size_t word_size = slice_span(*text, is_word_char);
    if (word_size == text->size || strchr("='\"", text->data[word_size]))
        return false;
    Slice path = slice_limit(*text, MAX_PATH_BYTES);
    path = slice_limit(path, slice_find(path, S("FileMetadata(")));
    for (size_t end = 1; end < path.size; end++) {
        Slice rest = slice_skip(*text, end);
        Value size, time;
        if (!slice_starts_with(rest, S(", ")) || !consume_size_and_time(&rest, &size, &time))
            continue;
        size_t mark = builder_get_mark(builder);
        builder_push_field(builder, S("path"), value_make_string(slice_limit(*text, end)));
        builder_push_field(builder, S("size_in_bytes"), size);
        builder_push_field(builder, S("last_updated_in_seconds"), time);
        *value = builder_close_object(builder, mark, S("FileMetadata"));
        *text = rest;
        return true;
    }
    return false;
}
