#include "decode/container/bare_values.h"

#include "decode/container/layout.h"
#include "decode/repr/printed.h"
#include "decode/value/json.h"

constexpr size_t MAX_PROBED_LINE_COUNT = 50;

// Any text is a valid Java or Go string, so only non-empty structures and Python literals are
// evidence.
static bool is_printed_value(Sdk sdk, Slice line, ValueBuilder *builder) {
    builder_reset(builder);
    Value value = printed_parse_value(sdk, line, nullptr, builder);
    if (value.kind == VALUE_LIST || value_has_pairs(&value))
        return value.count > 0;
    return sdk == SDK_PYTHON && value.kind != VALUE_TEXT &&
           (value.kind != VALUE_STRING || value.count != line.size);
}

bool has_bare_values(Slice head, Sdk *sdk) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    size_t line_count = 0, counts[SDK_GO + 1] = {};
    Sdk best = SDK_PYTHON;
    Slice rest = starts_as_text(head) && !contains_element(head) ? head : S("");
    for (Slice line; line_count < MAX_PROBED_LINE_COUNT && slice_read_line(&rest, &line);) {
        line = slice_trim(line);
        line_count += line.size > 0;
        for (Sdk candidate = SDK_PYTHON; line.size && candidate <= SDK_GO; candidate++) {
            counts[candidate] += is_printed_value(candidate, line, &builder);
            if (counts[candidate] > counts[best] ||
                (counts[candidate] == counts[best] && candidate < best))
                best = candidate;
        }
        if (line_count && !counts[best])
            break;
    }
    // One JSON value alone is a document of an unknown kind.
    Value document;
    builder_reset(&builder);
    bool has_values = 2 * counts[best] > line_count &&
                      !json_parse(head, JSON_PLAIN, &builder, &document, nullptr);
    if (sdk)
        *sdk = best;
    return has_values;
}

FileStatus read_bare_values(LayoutCache *layouts, const ContainerFile *file) {
    CLEANUP(reader_close) FileReader reader;
    reader_open(&reader, layouts, file);
    InputStream *input = reader.input;
    RawSample sample = {.hints.form = STORED_PRINTED, .sampled_at = TIME_UNKNOWN};
    has_bare_values(read_normalized_head(&reader, true), &sample.hints.sdk);
    while (input_fill(input, 1) && input_check_headerless_size(input)) {
        size_t end = input_fill_line(input, 2 * LIMIT_ELEMENT_BYTES);
        if (end == SLICE_NOT_FOUND && reader.failure.kind != ERROR_NONE)
            break; // the line is truncated
        Slice line = slice_limit(input->window, end);
        sample.element = slice_trim(line);
        if (!is_within_element_limit(&reader, sample.element, input->offset) ||
            (sample.element.size && !reader_emit(&reader, &sample)))
            break;
        input_drop(input, line.size + (end != SLICE_NOT_FOUND));
    }
    report_input_failure(&reader);
    return FILE_HAS_SAMPLES;
}
