// Chooses the frame that shows where a trace without a user frame failed.
#include "decode/traces/languages.h"

#include <assert.h>

typedef bool FramePredicate(const StackFrame *frame, bool is_called_by_beam);

// Every worker stack ends in these frames, so they do not locate a failure.
static bool is_thread_pool(const StackFrame *frame) {
    return slice_contains(frame->function, S(".util.concurrent.")) ||
           slice_starts_with(frame->function, S("java.lang.Thread.")) ||
           slice_starts_with(frame->function, S("runtime.goexit")) ||
           slice_contains(frame->file, S("/concurrent/futures/")) ||
           slice_ends_with(frame->file, S("/threading.py"));
}

static bool is_library(const StackFrame *frame, bool) {
    return frame->owner == FRAME_LIBRARY && frame->line > 0 && !is_thread_pool(frame);
}

static bool is_called_library(const StackFrame *frame, bool is_called_by_beam) {
    return is_called_by_beam && is_library(frame, true);
}

static bool is_beam_connector(const StackFrame *frame, bool) {
    return frame->owner == FRAME_BEAM && frame->line > 0 &&
           (slice_starts_with(frame->function, S("org.apache.beam.sdk.io.")) ||
            slice_contains(frame->file, S("apache_beam/io/")) ||
            slice_contains(frame->function, S("/pkg/beam/io/")));
}

// Beam generates the invoker, but names it after the DoFn.
static bool is_user_dofn_invoker(const StackFrame *frame, bool) {
    size_t end = slice_find(frame->function, S("$DoFnInvoker"));
    return end != SLICE_NOT_FOUND &&
           classify_jvm_name(slice_limit(frame->function, end)) == FRAME_USER;
}

static bool is_called_runtime(const StackFrame *frame, bool is_called_by_beam) {
    return is_called_by_beam && frame->owner == FRAME_RUNTIME && frame->line > 0 &&
           !is_thread_pool(frame);
}

static const StackFrame *find_innermost_frame(const Trace *trace, FramePredicate *matches) {
    for (const Exception *exception = trace->chain; exception < trace->chain + trace->chain_count;
         exception++) {
        bool is_called_by_beam = true;
        for (size_t i = 0; i < exception->frame_count; i++) {
            if (matches(&exception->frames[i], is_called_by_beam))
                return &exception->frames[i];
            is_called_by_beam &= exception->frames[i].owner != FRAME_BEAM;
        }
    }
    return nullptr;
}

const StackFrame *find_culprit_frame(const Trace *trace) {
    assert(trace->chain_count > 0 && !trace->user_frame);
    static FramePredicate *const preferences[] = {
        is_called_library, is_beam_connector, is_user_dofn_invoker, is_library, is_called_runtime};
    for (size_t i = 0; i < COUNT_OF(preferences); i++) {
        const StackFrame *frame = find_innermost_frame(trace, preferences[i]);
        if (frame)
            return frame;
    }
    // A JVM crash has one frame, without a line.
    return slice_equal(trace->chain->type, S(JVM_CRASH_TYPE)) ? trace->chain->frames : nullptr;
}
