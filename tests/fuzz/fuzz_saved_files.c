// The input is a named file. Every reader of saved files is reached by its content, as in the
// product, and the seeds hold each form.
#include "decode/container/bare_values.h"
#include "source/saved/formats.h"
#include "tests/fuzz/fuzz.h"

static bool on_read(void *context, Slice *bytes, Error *) {
    Slice *unread = context;
    *bytes = *unread;
    *unread = S("");
    return true;
}

static bool on_sample(void *, const RawSample *) {
    return true;
}

static void on_problem(void *, const Error *) {
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice content = {(const char *)data, size}, unread = content;
    ContainerFile file = {S("input"), &unread, on_read, .sample = on_sample, .problem = on_problem};
    SavedJob job = {.keeps_json = size % 2};
    SavedFileKind kind = saved_file_read(&file, (SavedFileOptions){.is_named = true}, &job);
    saved_job_finish(&job);
    saved_job_free(&job);
    unread = content;
    if (kind == SAVED_BARE_VALUES)
        read_bare_values(nullptr, &file);
    return 0;
}
