// An exported record, and the times in it and on the command line.
#include "decode/value/format_element.h"
#include "store/load/record_read.h"
#include "store/record.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice input = {(const char *)data, size};
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Buffer out = {};
    StoredRecord record;
    if (record_read(input, &builder, &record, nullptr)) {
        record_write_windows(&out, &record.element);
        record_write_pane(&out, &record.element);
        append_windows(&out, &record.element);
        append_event_time(&out, record.element.time, true);
    }
    Micros time;
    if (parse_user_time(input, 1772443231 * MICROS_PER_SECOND, &time, nullptr))
        append_time(&out, time);
    buffer_free(&out);
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}
