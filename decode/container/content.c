#include "decode/container/content.h"

#include "base/lookup.h"
#include "base/number.h"
#include "base/utf8.h"
#include "decode/repr/printed.h"
#include "decode/value/protobuf.h"

#include <math.h>

#define MAX_ID_BYTES 1024
// Allows for clock skew, and for workers that outlive the job's last state change.
#define JOB_TIME_TOLERANCE (15 * MICROS_PER_MINUTE)
// 2020 and 2040 in Unix seconds. A number outside this range is not a timestamp.
#define MIN_SAMPLE_SECONDS INT64_C(1577836800)
#define MAX_SAMPLE_SECONDS INT64_C(2208988800)

bool contains_any_word(Slice text, const char *words) {
    for (Slice rest = make_slice(text.size ? words : ""), word; slice_split(&rest, ' ', &word);)
        if (slice_contains_nocase(text, word))
            return true;
    return false;
}

bool equals_any_word(Slice text, const char *words) {
    for (Slice rest = make_slice(words), word; slice_split(&rest, ' ', &word);)
        if (slice_equal_nocase(text, word))
            return true;
    return false;
}

bool has_digit(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (is_digit(text.data[i]))
            return true;
    return false;
}

bool starts_as_text(Slice bytes) {
    for (size_t i = 0; i < bytes.size && i < 64; i++)
        if ((unsigned char)bytes.data[i] < ' ' && !is_space(bytes.data[i]))
            return false;
    return true;
}

bool is_id_like(Slice text) {
    if (text.size == 0 || text.size > MAX_ID_BYTES)
        return false;
    for (size_t i = 0; i < text.size; i++)
        if ((unsigned char)text.data[i] < ' ')
            return false;
    return utf8_is_valid(text);
}

bool has_failure_prefix(Slice text) {
    return text.size && text.data[0] == 'F' && printed_strip_prefix(text).size < text.size;
}

bool starts_with_named_element(Slice text) {
    return slice_starts_with(text, S("KV<")) || slice_starts_with(text, S("TimestampedValueIn")) ||
           slice_starts_with(text, S("ValueInGlobalWindow{")) ||
           slice_starts_with(text, S("ValueInEmptyWindows{")) || has_failure_prefix(text);
}

bool starts_with_element(Slice text) {
    return slice_starts_with(text, S("(")) || starts_with_named_element(text);
}

bool starts_with_coded_element(Slice bytes) {
    uint64_t flipped, windows;
    Micros time;
    // The sign bit of the time is flipped.
    if (bytes.size == 0 || (unsigned char)(bytes.data[0] - 0x7f) > 1 ||
        !read_big_endian(&bytes, 8, &flipped) || !read_big_endian(&bytes, 4, &windows) ||
        windows == 0 || windows > UINT16_MAX || bytes.size == 0 ||
        !event_time_from_millis((int64_t)(flipped ^ (UINT64_C(1) << 63)), &time))
        return false;
    Micros ten_thousand_years = MICROS_PER_DAY * 366 * 10000;
    return get_time_limit_name(time).data ||
           (time > -ten_thousand_years && time < ten_thousand_years);
}

bool contains_element(Slice bytes) {
    return MATCHES_ANY(slice_contains, bytes, "PaneInfo(first: True", "PaneInfo(first: False",
                       "=PaneInfo.NO_FIRING", "=PaneInfo{", ":[[*]]:{", "0)]:{");
}

bool contains_coded_element(Slice bytes) {
    for (; bytes.size; bytes = slice_skip(bytes, 1))
        if (starts_with_coded_element(bytes))
            return true;
    return false;
}

static bool ends_with_bracket(Slice text) {
    text = slice_trim_end(text, is_space);
    return text.size > 16 && strchr(")}]", text.data[text.size - 1]);
}

unsigned get_element_traits(Slice bytes, Arena *scratch, Micros *event_time) {
    if (bytes.size == 0)
        return 0;
    if (starts_with_coded_element(bytes))
        return TRAIT_CODED;
    unsigned traits = has_failure_prefix(bytes) ? TRAIT_PREFIXED : 0;
    Element element;
    Slice value;
    if (!ends_with_bracket(bytes) ||
        !printed_parse_header(printed_strip_prefix(bytes), scratch, &element, &value))
        return traits;
    arena_reset(scratch);
    // Go's format has no start delimiter, so binary data that ends in an element would match it.
    if (element.sdk == SDK_GO && !starts_as_text(slice_limit(bytes, 3)))
        return traits;
    if (event_time)
        *event_time = element.time;
    return traits | TRAIT_PYTHON << (element.sdk - SDK_PYTHON);
}

// ValueError, java.io.IOException, com.acme.Parser$BadRow.
static ErrorMatch match_exception_class(Slice text) {
    size_t size = 0, dots = 0, last_part = 0;
    for (; size < text.size; size++) {
        char c = text.data[size];
        if (c == '.' || c == '$') {
            dots++;
            last_part = size + 1;
        } else if (!is_word_char(c)) {
            break;
        }
    }
    Slice name = slice_skip(slice_limit(text, size), last_part), rest = slice_skip(text, size);
    if (name.size == 0 || name.data[0] < 'A' || name.data[0] > 'Z' ||
        (rest.size && rest.data[0] != ':' && rest.data[0] != '\n' && rest.data[0] != '('))
        return ERROR_NO_MATCH;
    bool has_error_suffix = slice_ends_with(name, S("Error")) ||
                            slice_ends_with(name, S("Exception")) ||
                            slice_ends_with(name, S("Throwable"));
    if (rest.size == 0)
        return has_error_suffix && !equals_any_word(text, "error exception") ? ERROR_CLASS
                                                                             : ERROR_NO_MATCH;
    return has_error_suffix || (dots >= 2 && slice_starts_with(rest, S(": "))) ? ERROR_HEADLINE
                                                                               : ERROR_NO_MATCH;
}

ErrorMatch match_error_text(Slice text) {
    Slice head = slice_limit(text, 4 * KIB);
    if (head.size < 8 || !starts_as_text(head))
        return ERROR_NO_MATCH;
    if (slice_starts_with(head, S("Traceback (most recent")) ||
        (memchr(head.data, '\n', head.size) &&
         (slice_contains(head, S("Traceback (most recent")) || slice_contains(head, S("\n\tat ")) ||
          slice_contains(head, S("\n  File \"")) || slice_contains(head, S("\ngoroutine ")))))
        return ERROR_TRACE;
    ErrorMatch match = match_exception_class(head);
    if (match != ERROR_NO_MATCH || !memchr(head.data, ' ', head.size))
        return match;
    head = slice_limit(head, 200);
    if (slice_contains(head, S("panic: ")) || slice_contains(head, S("Exception: ")) ||
        slice_contains(head, S("Error: ")) || slice_contains(head, S("[while running ")))
        return ERROR_HEADLINE;
    return contains_any_word(head, "error exception fail invalid cannot unable unexpected")
               ? ERROR_WORDS
               : ERROR_NO_MATCH;
}

bool is_no_error_value(Slice text) {
    text = slice_trim(text);
    return text.size == 0 ||
           (text.size < 8 && text.data[0] > ' ' && strchr("oOnN<-fF0sS\\", text.data[0]) &&
            equals_any_word(text, "ok none null nil <nil> - n/a false 0 success \\n"));
}

bool is_go_pcollection(Slice text) {
    return slice_starts_with(text, S("n")) && text.size < 7 &&
           slice_consists_of(slice_skip(text, 1), is_digit);
}

IdMatch match_pcollection_id(const ContainerHints *hints, Slice text) {
    if (text.size == 0 || text.size > MAX_ID_BYTES)
        return ID_NO_MATCH;
    if (hints->knows_pcollection && hints->knows_pcollection(hints->graph, text))
        return ID_KNOWN;
    Slice stem = slice_trim_end(text, is_digit);
    bool numbered = stem.size < text.size;
    bool has_pattern =
        slice_ends_with(stem, S(".output")) || slice_ends_with(stem, S(".out")) ||
        slice_ends_with(text, S(".None")) || (numbered && slice_ends_with(stem, S("-out"))) ||
        (numbered && slice_contains_nocase(stem, S("pcoll")) && !slice_contains(stem, S(" ")));
    return has_pattern && is_id_like(text) && match_error_text(text) < ERROR_HEADLINE ? ID_PATTERN
                                                                                      : ID_NO_MATCH;
}

bool is_heading_id(const ContainerHints *hints, Slice text) {
    return match_pcollection_id(hints, text) != ID_NO_MATCH ||
           (text.size && slice_equal(text, hints->job_id));
}

bool has_transform_pattern(Slice text) {
    return (slice_ends_with(slice_trim_end(text, is_digit), S("-ptransform-")) ||
            slice_starts_with(text, S("ref_AppliedPTransform_"))) &&
           is_id_like(text);
}

IdMatch match_transform_id(const ContainerHints *hints, Slice text) {
    if (text.size == 0 || text.size > MAX_ID_BYTES)
        return ID_NO_MATCH;
    if (hints->knows_transform && hints->knows_transform(hints->graph, text))
        return ID_KNOWN;
    return has_transform_pattern(text) ? ID_PATTERN : ID_NO_MATCH;
}

bool is_instruction(Slice text) {
    return text.size < 100 && has_digit(text) && !slice_contains(text, S(" ")) &&
           (slice_contains_nocase(text, S("bundle")) ||
            (slice_starts_with(text, S("inst")) && !slice_starts_with(text, S("instance"))));
}

bool is_log_level(Slice text) {
    Slice level = {}; // Python's default is INFO:root:
    return slice_split(&text, ':', &level) && level.size >= 4 && level.size < 8 &&
           equals_any_word(level, "info warn warning debug error severe fatal trace");
}

bool parse_sample_time(Slice text, Micros *time) {
    if (text.size < 19 || text.size > 48 || text.data[4] != '-' || text.data[13] != ':')
        return false;
    // Go prints the zone's name after its offset.
    if (slice_ends_with(text, S(" +0000 UTC")))
        text.size -= strlen(" +0000 UTC");
    return parse_time(text, time) || parse_user_time(text, 0, time, nullptr);
}

bool convert_epoch(uint64_t count, Micros *time) {
    for (uint64_t unit = 1; unit <= 1000000000; unit *= 1000) {
        if (count >= MIN_SAMPLE_SECONDS * unit && count < MAX_SAMPLE_SECONDS * unit) {
            *time = (Micros)(unit > 1000000 ? count / 1000 : count * (1000000 / unit));
            return true;
        }
    }
    return false;
}

bool convert_float_epoch(double count, Micros *time) {
    if (!(count > 0 && count < 9e18) || !convert_epoch((uint64_t)count, time))
        return false;
    uint64_t integer = (uint64_t)count, micros_per_unit = (uint64_t)*time / integer;
    *time += (Micros)llround((count - (double)integer) * (double)micros_per_unit);
    return true;
}

bool parse_epoch(Slice text, Micros *time) {
    int64_t count;
    double real;
    if (text.size < 5 || text.size > 32 || !is_digit(text.data[0]))
        return false;
    // As protobuf's JSON writes a Duration.
    slice_strip_suffix(&text, S("s"));
    if (parse_int64(text, &count))
        return convert_epoch((uint64_t)count, time);
    return parse_double(text, &real) && convert_float_epoch(real, time);
}

bool is_in_job_lifetime(const ContainerHints *hints, Micros time) {
    Micros first = hints->job_start_time == TIME_UNKNOWN
                       ? MIN_SAMPLE_SECONDS * MICROS_PER_SECOND
                       : hints->job_start_time - JOB_TIME_TOLERANCE;
    Micros last = hints->job_end_time == TIME_UNKNOWN ? MAX_SAMPLE_SECONDS * MICROS_PER_SECOND
                                                      : hints->job_end_time + JOB_TIME_TOLERANCE;
    return time >= first && time <= last;
}
