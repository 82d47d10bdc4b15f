// The table of known causes, and the conditions that its rows refer to.
#include "job/causes/causes.h"

static bool is_from_launcher(const CauseInput *input) {
    return slice_equal(input->log, S("launcher"));
}

// Whether Beam's pickler is on the stack with no user code below it.
static bool is_raised_in_pickler(const CauseInput *input) {
    const Exception *root = input->trace ? input->trace->chain : nullptr;
    for (size_t i = 0; root && i < root->frame_count && root->frames[i].owner != FRAME_USER; i++)
        if (root->frames[i].owner == FRAME_BEAM &&
            slice_ends_with(root->frames[i].file, S("pickler.py")))
            return true;
    return false;
}

// Only a function of the main file loses its globals, and only on a worker. Any other NameError is
// an ordinary bug.
static bool may_lack_main_session(const CauseInput *input) {
    if (is_from_launcher(input) ||
        (input->job &&
         json_is_true(json_object_get(job_get_options(input->job), "save_main_session"))))
        return false;
    if (!input->trace || !input->trace->chain->frame_count)
        return true;
    const StackFrame *innermost = input->trace->chain->frames;
    return !slice_contains(innermost->file, S("-packages/")) &&
           !slice_equal(innermost->function, S("<module>"));
}

// The first row that matches wins, so the order of the files matters.
static const KnownCause causes[] = {
// clang-format off
#include "job/causes/rows/slow.inc"
#include "job/causes/rows/limits.inc"
#include "job/causes/rows/harmless.inc"
#include "job/causes/rows/startup.inc"
#include "job/causes/rows/code.inc"
#include "job/causes/rows/services.inc"
#include "job/causes/rows/effects.inc"
    // clang-format on
};

const KnownCause *get_known_causes(size_t *count) {
    *count = COUNT_OF(causes);
    return causes;
}
