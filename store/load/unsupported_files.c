#include "store/load/unsupported_files.h"

#include "decode/container/names.h"
#include "store/load/file_queue.h"

#include <assert.h>

static uint64_t hash_file_directory(const ListedFile *file) {
    return hash_directory_pattern(make_slice(file->object.name));
}

static bool is_source_file(const LoadContext *load, const HashMap *files) {
    Slice url = make_slice(((const ListedFile *)files->entries.items[0].value)->object.url);
    return slice_equal(url, make_slice(load->status.files.location)) || slice_equal(url, S("-"));
}

// Whether the source is one directory of nothing but archives and containers.
static bool has_only_unsupported_files(const HashMap *files) {
    const ListedFile *first = files->entries.items[0].value;
    for (size_t i = 0; i < files->entries.count; i++) {
        const ListedFile *file = files->entries.items[i].value;
        if (file->unsupported.content == CONTENT_CODE ||
            hash_file_directory(file) != hash_file_directory(first))
            return false;
    }
    return true;
}

void report_unsupported_files(LoadContext *load, const HashMap *files) {
    assert(files->entries.count > 0);
    CLEANUP(map_free) HashMap sample_directories = {};
    for (size_t i = 0; i < files->entries.count; i++) {
        const ListedFile *file = files->entries.items[i].value;
        uint64_t directory = hash_file_directory(file);
        if (file->has_samples || file->unsupported.content == CONTENT_SAMPLES)
            map_add(&sample_directories, AS_MAP_KEY(directory), nullptr);
    }
    // A job's temp location also holds other files; any other directory was chosen for its samples.
    bool is_searched = load->job.id.size &&
                       slice_starts_with(make_slice(load->status.files.location), S("gs://")) &&
                       !load->options.source.samples;
    bool reports_all =
        is_source_file(load, files) || (!is_searched && has_only_unsupported_files(files));
    for (size_t i = 0; i < files->entries.count; i++) {
        const ListedFile *file = files->entries.items[i].value;
        uint64_t directory = hash_file_directory(file);
        bool is_among_samples = file->unsupported.content != CONTENT_CODE &&
                                map_find(&sample_directories, AS_MAP_KEY(directory)) != MAP_ABSENT;
        if (!file->unsupported.format || !(reports_all || is_among_samples))
            continue;
        Error error = make_unsupported_format_error(file->unsupported.format);
        error_locate(&error, "%s", file->object.url);
        load_add_error(load, &error);
    }
}
