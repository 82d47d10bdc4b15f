#include "store/load/source_problems.h"

static bool is_unrecognized(const LoadContext *load, const Source *source) {
    // A followed directory may get files later, and an export of no samples is empty.
    bool may_be_empty =
        load->options.follows || !(load->options.resources & RESOURCE_BIT(RESOURCE_LOGS));
    return source->unrecognized && !load->status.files.with_samples && !load->status.error_count &&
           !(source->is_empty && may_be_empty);
}

void report_source_errors(LoadContext *load, Source *source, bool has_read_all) {
    for (size_t i = 0; i < source->problems.count; i++)
        load_add_error(load, &source->problems.items[i]);
    source->problems.count = 0;
    load->status.files.holds_only_saved_files = source->holds_only_saved_files;
    if (has_read_all && is_unrecognized(load, source))
        load_add_error(load, source->unrecognized);
}
