// Any text gives a root, and what is found in it can be folded, signed and looked for in a value.
#include "analysis/diagnosis/differences.h"
#include "job/logs/launcher.h"
#include "job/logs/log_lines.h"
#include "tests/fuzz/fuzz.h"

static void read_as_launcher_log(Slice text, Arena *arena) {
    LogRecordList log = {}, lines = {};
    for (Slice line; slice_split(&text, '\n', &line);)
        VEC_PUSH(log, (LogRecord){.message = {.log = S("launcher"), .text = line},
                                  .number = log.count,
                                  .is_from_launcher = line.size % 8});
    for (size_t i = 0; i < log.count; i++)
        VEC_PUSH(lines, log.items[i]);
    join_trace_lines(&lines, arena);
    launcher_condense(&log, arena);
    VEC_FREE(lines);
    VEC_FREE(log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Buffer out = {};
    Slice text = {(const char *)data, size}, prefix = S("shop.");
    Trace trace = trace_parse(text, &(UserCode){&prefix, 1, size % 2}, &arena);
    if (!trace.chain_count || (trace.user_frame && trace.user_frame != trace.culprit_frame))
        abort();
    trace_compute_signature(&trace);
    for (const Exception *thrown = trace.chain; thrown < trace.chain + trace.chain_count;
         thrown++) {
        compute_exception_signature(thrown);
        for (size_t at = 0; at < thrown->frame_count; at++) {
            size_t folded = trace_count_folded(&trace, thrown, at);
            append_frame(&out, &thrown->frames[at]);
            append_fold_summary(&out, &thrown->frames[at], folded);
            at += folded;
        }
    }
    Value input = value_make_string(text);
    find_annotations(&input, trace.chain->message, &trace, (InputDifferences){}, &builder);
    read_as_launcher_log(text, &arena);
    buffer_free(&out);
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}
