#include "store/load/deferred_files.h"

#include "base/hash.h"
#include "store/load/file_metadata.h"

#include <assert.h>

typedef struct {
    const char *base_name;
    int64_t size, generation;
    Micros updated;
    uint32_t directory;   // index in DeferredFiles.directories
    uint16_t name_offset; // of SourceObject.name in the URL
    bool is_released;
} DeferredFile;

// A selection takes the files of the highest rank.
typedef struct {
    Micros time;
    uint32_t order; // breaks ties; 0 in an unused slot
    uint32_t file;
} FileRank;

// A min-heap.
typedef VEC(FileRank) FileRanks;

struct DeferredFiles {
    ReleaseCallback *release;
    void *context;
    VEC(DeferredFile) files;
    IdMap indexes;       // a URL's hash to its index in `files` plus one
    HashMap directories; // the keys are URLs up to their last slash
    size_t released_count;
    Micros newest_time;
    Arena arena;
};

DeferredFiles *deferred_files_new(ReleaseCallback *release, void *context) {
    DeferredFiles *files = NEW(DeferredFiles);
    *files = (DeferredFiles){release, context, .newest_time = TIME_UNKNOWN};
    return files;
}

void deferred_files_free(DeferredFiles *files) {
    VEC_FREE(files->files);
    id_map_free(&files->indexes);
    map_free(&files->directories);
    arena_free(&files->arena);
    free(files);
}

void deferred_files_add(DeferredFiles *files, const SourceObject *object) {
    Slice url = make_slice(object->url);
    assert(slice_ends_with(url, make_slice(object->name)));
    uint32_t *number = id_map_add(&files->indexes, hash_bytes(url, 0));
    if (*number == 0) {
        size_t base_offset = slice_find_last(url, S("/")) + 1;
        size_t directory = map_add(&files->directories, slice_limit(url, base_offset), nullptr);
        VEC_PUSH(files->files,
                 (DeferredFile){arena_copy(&files->arena, slice_skip(url, base_offset)).data,
                                .directory = (uint32_t)directory,
                                .name_offset = (uint16_t)(url.size - strlen(object->name))});
        *number = (uint32_t)files->files.count;
    }
    DeferredFile *file = &files->files.items[*number - 1];
    file->size = object->size;
    file->generation = object->generation;
    file->updated = object->updated;
    files->newest_time = MAX_OF(files->newest_time, object->updated);
}

static DeferredFile *find_file(const DeferredFiles *files, const char *url) {
    uint32_t number =
        files->files.count ? id_map_get(&files->indexes, hash_bytes(make_slice(url), 0)) : 0;
    DeferredFile *file = number ? &files->files.items[number - 1] : nullptr;
    return file && !file->is_released ? file : nullptr;
}

bool deferred_files_contain(const DeferredFiles *files, const SourceObject *object) {
    const DeferredFile *file = find_file(files, object->url);
    return file && file->generation == object->generation && file->size == object->size;
}

void deferred_files_remove(DeferredFiles *files, const char *url) {
    DeferredFile *file = find_file(files, url);
    if (file) {
        file->is_released = true;
        files->released_count++;
    }
}

static bool is_ranked_below(FileRank a, FileRank b) {
    return a.time != b.time ? a.time < b.time : a.order < b.order;
}

static int compare_highest_first(const void *left, const void *right) {
    const FileRank *a = left, *b = right;
    return is_ranked_below(*a, *b) - is_ranked_below(*b, *a);
}

static void replace_lowest_rank(FileRanks *heap, FileRank rank) {
    size_t index = 0;
    for (size_t child; (child = 2 * index + 1) < heap->count; index = child) {
        child +=
            child + 1 < heap->count && is_ranked_below(heap->items[child + 1], heap->items[child]);
        if (!is_ranked_below(heap->items[child], rank))
            break;
        heap->items[index] = heap->items[child];
    }
    heap->items[index] = rank;
}

// The caller frees it.
static char *format_url(const DeferredFiles *files, const DeferredFile *file) {
    return must_format("%s%s", files->directories.entries.items[file->directory].key.data,
                       file->base_name);
}

static void release_file(DeferredFiles *files, DeferredFile *file) {
    file->is_released = true;
    files->released_count++;
    AUTO_FREE char *url = format_url(files, file);
    files->release(files->context, &(SourceObject){url, url + file->name_offset, file->size,
                                                   file->generation, file->updated});
}

static void update_newest_time(DeferredFiles *files) {
    Micros newest_time = TIME_UNKNOWN;
    for (size_t i = 0; i < files->files.count; i++)
        if (!files->files.items[i].is_released)
            newest_time = MAX_OF(newest_time, files->files.items[i].updated);
    files->newest_time = newest_time;
}

typedef enum : uint8_t { DIRECTORY_UNCHECKED, DIRECTORY_SELECTED, DIRECTORY_OTHER } DirectoryMatch;

static DirectoryMatch match_directory(const DeferredFiles *files, const DeferredFile *file,
                                      const PCollection *pcollection, const Graph *graph) {
    AUTO_FREE char *url = format_url(files, file);
    return find_pcollection_in_path(graph, url + file->name_offset) == pcollection
               ? DIRECTORY_SELECTED
               : DIRECTORY_OTHER;
}

static bool is_candidate(const DeferredFile *file, const FileSelection *selection) {
    return !(file->is_released && selection->is_additional) &&
           (!selection->min_time || file->updated >= selection->min_time) &&
           (!selection->max_time || file->updated <= selection->max_time);
}

// Takes linear time, since it runs on the UI thread. The caller frees the result.
static FileRanks find_highest_ranks(const DeferredFiles *files, const FileSelection *selection,
                                    const Graph *graph) {
    AUTO_FREE DirectoryMatch *matches =
        must_zalloc(files->directories.entries.count + 1, sizeof *matches);
    uint32_t total = (uint32_t)files->files.count;
    FileRanks heap = {};
    while (heap.count < MIN_OF(selection->count, total))
        VEC_PUSH(heap, (FileRank){.time = INT64_MIN});
    // Names tend to sort by time, so the first files in this order are rarely replaced.
    for (uint32_t order = total; heap.count && order > 0; order--) {
        uint32_t index = selection->is_oldest_first ? total - order : order - 1;
        const DeferredFile *file = &files->files.items[index];
        FileRank rank = {selection->is_oldest_first ? ~file->updated : file->updated, order, index};
        if (is_ranked_below(rank, heap.items[0]) || !is_candidate(file, selection))
            continue;
        DirectoryMatch *match = &matches[file->directory];
        if (selection->pcollection && *match == DIRECTORY_UNCHECKED)
            *match = match_directory(files, file, selection->pcollection, graph);
        if (*match != DIRECTORY_OTHER)
            replace_lowest_rank(&heap, rank);
    }
    VEC_SORT(heap, compare_highest_first);
    while (heap.count && VEC_LAST(heap).order == 0)
        heap.count--;
    return heap;
}

size_t deferred_files_release(DeferredFiles *files, const FileSelection *selection,
                              const Graph *graph) {
    AUTO_FREE FileRanks ranks = find_highest_ranks(files, selection, graph);
    size_t released_before = files->released_count;
    uint64_t bytes = 0;
    for (size_t i = 0; i < ranks.count && bytes < MAX_SELECTED_BYTES; i++) {
        DeferredFile *file = &files->files.items[ranks.items[i].file];
        bytes += (uint64_t)MAX_OF(file->size, 0);
        if (!file->is_released)
            release_file(files, file);
    }
    update_newest_time(files);
    return files->released_count - released_before;
}

size_t deferred_files_get_count(const DeferredFiles *files) {
    return files->files.count - files->released_count;
}

Micros deferred_files_get_newest_time(const DeferredFiles *files) {
    return files->newest_time;
}
