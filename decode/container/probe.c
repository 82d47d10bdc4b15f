#include "decode/container/probe.h"

#include "decode/container/layout.h"

void append_inflated_head(Buffer *out, Slice head, size_t max_size) {
    ContainerFile file = {.content = head};
    Error ignored_error = {};
    InputStream *input = input_open(&file, &ignored_error);
    input_fill(input, max_size);
    buffer_append(out, slice_limit(input->window, max_size));
    input_close(input);
}

static bool stop_at_sample(void *has_sample, const RawSample *sample) {
    *(bool *)has_sample = sample->hints.form != STORED_RECORD;
    return false;
}

bool container_has_samples(Slice head) {
    LayoutCache *cache = layout_cache_new(nullptr, nullptr);
    bool has_sample = false;
    ContainerFile file = {S(""), &has_sample, .sample = stop_at_sample, .content = head};
    FileReader reader;
    reader_open(&reader, cache, &file);
    reader_run(&reader);
    // The head may end within the first record, or even within its element.
    const FileLayout *layout = reader.layout;
    has_sample |= layout && (layout->samples ||
                             (layout->batch.error_count && ends_in_element(&layout->tree)));
    reader_close(&reader);
    layout_cache_free(cache);
    return has_sample;
}
