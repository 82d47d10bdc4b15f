#include "source/directory/local_scan.h"

#include "base/hash.h"
#include "source/object_stream.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

// In a large directory, a series of numbered files is assumed to be sample files once
// MAX_SERIES_PROBE_COUNT of them are not saved files. That avoids opening each twice.
constexpr size_t MIN_LARGE_DIRECTORY_FILE_COUNT = 64;
constexpr size_t MAX_SERIES_PROBE_COUNT = 3;
constexpr int PIPE_POLL_MS = 50;

typedef struct {
    LocalScan *scan;
    size_t name_start; // the offset of the relative name in a path
    HashMap visited;   // directories, since links can form a cycle
} DirectoryWalk;

char *join_path(const char *directory, const char *name) {
    return must_format("%s%s%s", directory,
                       slice_ends_with(make_slice(directory), S("/")) ? "" : "/", name);
}

static void add_file(LocalScan *scan, const char *path, size_t name_start,
                     const struct stat *status) {
    const char *url = arena_copy(&scan->arena, make_slice(path)).data;
    LocalFile file = {
        .object = {.url = url, .name = url + name_start, .size = -1, .updated = TIME_UNKNOWN}};
    SourceObject *object = &file.object;
    if (S_ISREG(status->st_mode)) {
        object->size = status->st_size;
        object->generation =
            status->st_mtim.tv_sec * MICROS_PER_SECOND + status->st_mtim.tv_nsec / 1000;
        object->updated = object->generation - object->generation % MICROS_PER_MILLI;
    }
    for (unsigned resource = 0; resource < RESOURCE_COUNT && !scan->options.is_named; resource++)
        file.is_resource |= strcmp(object->name, get_resource_file_name(resource)) == 0;
    VEC_PUSH(scan->files, file);
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_real_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static void record_errno(LocalScan *scan, const char *path) {
    // A file may be deleted between scandir and stat.
    if (errno != ENOENT && !scan->error.kind)
        error_set_errno(&scan->error, "cannot read", path);
}

static void walk_directory(DirectoryWalk *walk, const char *path, const struct stat *status) {
    bool is_new;
    uint64_t identity[] = {(uint64_t)status->st_dev, (uint64_t)status->st_ino};
    map_add(&walk->visited, AS_MAP_KEY(identity), &is_new);
    struct dirent **entries = nullptr;
    int count = is_new ? scandir(path, &entries, is_real_entry, compare_names) : 0;
    if (count < 0)
        record_errno(walk->scan, path);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *child = join_path(path, entries[i]->d_name);
        struct stat child_status;
        if (stat(child, &child_status) != 0)
            record_errno(walk->scan, child);
        else if (S_ISDIR(child_status.st_mode))
            walk_directory(walk, child, &child_status);
        else if (S_ISREG(child_status.st_mode))
            add_file(walk->scan, child, walk->name_start, &child_status);
        free(entries[i]);
    }
    free(entries);
}

static void list_files(LocalScan *scan) {
    const char *path = scan->path, *slash = strrchr(path, '/');
    DirectoryWalk walk = {scan,
                          .name_start = strlen(path) + !slice_ends_with(make_slice(path), S("/"))};
    struct stat status = {};
    scan->files.count = 0;
    scan->error = (Error){};
    arena_reset(&scan->arena);
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0)
        error_set_errno(&scan->error, "cannot read", path);
    else if (S_ISDIR(status.st_mode))
        walk_directory(&walk, path, &status);
    else
        add_file(scan, path, slash ? (size_t)(slash + 1 - path) : 0, &status);
    map_free(&walk.visited);
}

typedef struct {
    const Task *task;
    ObjectStream stream;
    Buffer *consumed; // collects the bytes of a pipe; may be nullptr
} LocalFileRead;

static bool on_read(void *context, Slice *bytes, Error *error) {
    LocalFileRead *read = context;
    while (!task_is_cancelled(read->task) && !object_stream_is_ready(&read->stream, PIPE_POLL_MS))
        continue;
    if (task_is_cancelled(read->task))
        return error_set(error, ERROR_FAILED, "reading was cancelled");
    if (!object_stream_read(&read->stream, bytes, error))
        return false;
    // Beyond the head, the pipe is known to contain a saved file.
    if (read->consumed && read->consumed->size < MAX_UNRESERVED_BYTES)
        buffer_append(read->consumed, *bytes);
    return true;
}

// With `job` nullptr, only recognises the file.
static SavedFileKind read_file(LocalScan *scan, const char *name, ObjectData *data, SavedJob *job,
                               Buffer *consumed) {
    LocalFileRead read = {scan->task, {.data = data}, consumed};
    ContainerFile file = {.name = make_slice(name), .context = &read, .read = on_read};
    SavedFileKind kind = saved_file_read(&file, scan->options, job);
    object_stream_free(&read.stream);
    return kind;
}

static SavedFileKind read_path(LocalScan *scan, const char *path, SavedJob *job) {
    CLEANUP(object_data_free) ObjectData data = NO_OBJECT_DATA;
    data.path = must_strdup(path);
    return read_file(scan, path, &data, job, nullptr);
}

static void read_pipe(LocalScan *scan, LocalFile *file) {
    bool is_standard_input = strcmp(scan->path, "-") == 0;
    scan->is_pipe = true;
    scan->pipe.descriptor = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(scan->path, O_RDONLY | O_CLOEXEC);
    if (!scan->reads_saved_files)
        return;
    Buffer consumed = {};
    file->kind = read_file(scan, is_standard_input ? "standard input" : scan->path, &scan->pipe,
                           &scan->saved, &consumed);
    // Only the head of a long pipe is retained, so its samples would be incomplete.
    if (file->kind == SAVED_WITH_SAMPLES && consumed.size >= MAX_UNRESERVED_BYTES) {
        file->kind = SAVED_ONLY;
        VEC_PUSH(scan->saved.notes,
                 S("The log entries hold samples too. Save them to a file to read those."));
    }
    scan->pipe.bytes = consumed;
    saved_job_finish(&scan->saved);
}

// Equal for names that differ only in their words with digits, such as counters, times and UUIDs.
static uint64_t compute_series_key(const char *name) {
    uint64_t key = 0;
    for (const char *word = name; *word;) {
        size_t size = 0, hex_size = 0;
        bool has_digit = false;
        for (; is_alphanumeric(word[size]); size++) {
            has_digit |= is_digit(word[size]);
            hex_size += parse_hex_digit(word[size]) >= 0;
        }
        if (!has_digit && hex_size < size)
            key = hash_bytes((Slice){word, size}, key);
        word += MAX_OF(size, 1);
    }
    return key;
}

static SavedFileKind get_file_kind(LocalScan *scan, const SourceObject *object, uint64_t version) {
    static const SavedFileKind kinds[] = {SAVED_NONE, SAVED_EMPTY, SAVED_BARE_VALUES, SAVED_ONLY,
                                          SAVED_WITH_SAMPLES};
    const SavedFileKind *known = map_get(&scan->kinds, AS_MAP_KEY(version));
    if (!known) {
        known = &kinds[read_path(scan, object->url, nullptr)];
        map_put(&scan->kinds, AS_MAP_KEY(version), (void *)known);
    }
    return *known;
}

// Returns a hash that changes when a saved file does.
static uint64_t recognize_files(LocalScan *scan) {
    CLEANUP(map_free) HashMap series = {};
    AUTO_FREE VEC(size_t) miss_counts = {}; // by series; SIZE_MAX once a member is a saved file
    uint64_t hash = 1;
    for (size_t i = 0; i < scan->files.count && !task_is_cancelled(scan->task); i++) {
        LocalFile *file = &scan->files.items[i];
        const SourceObject *object = &file->object;
        uint64_t key = compute_series_key(object->name);
        size_t index = map_add(&series, AS_MAP_KEY(key), nullptr);
        while (miss_counts.count <= index)
            VEC_PUSH(miss_counts, 0);
        size_t *miss_count = &miss_counts.items[index];
        if (*miss_count == MAX_SERIES_PROBE_COUNT &&
            scan->files.count >= MIN_LARGE_DIRECTORY_FILE_COUNT)
            continue;
        uint64_t version =
            hash_bytes(make_slice(object->url),
                       hash_number((uint64_t)object->size, (uint64_t)object->generation));
        file->kind = get_file_kind(scan, object, version);
        if (is_saved_file(file->kind)) {
            *miss_count = SIZE_MAX;
            hash = hash_number(version, hash);
        } else if (*miss_count != SIZE_MAX) {
            ++*miss_count;
        }
    }
    return hash;
}

static void read_saved_files(LocalScan *scan) {
    saved_job_free(&scan->saved);
    // Files with a resource's name take precedence, so they are read first.
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < scan->files.count; i++) {
            const LocalFile *file = &scan->files.items[i];
            if (is_saved_file(file->kind) && file->is_resource == (pass == 0))
                read_path(scan, file->object.url, &scan->saved);
        }
        scan->saved.resource.is_final = scan->saved.resource.bytes.size > 0;
        scan->saved.pipeline.is_final = scan->saved.pipeline.bytes.size > 0;
    }
    saved_job_finish(&scan->saved);
}

void local_scan_run(LocalScan *scan) {
    if (scan->is_pipe)
        return;
    list_files(scan);
    if (scan->files.count == 1 && scan->files.items->object.size < 0) {
        read_pipe(scan, scan->files.items);
    } else if (scan->reads_saved_files) {
        uint64_t hash = recognize_files(scan);
        if (hash != scan->saved_files_hash)
            read_saved_files(scan);
        scan->saved_files_hash = hash;
    }
}

void local_scan_free(LocalScan *scan) {
    VEC_FREE(scan->files);
    saved_job_free(&scan->saved);
    object_data_free(&scan->pipe);
    map_free(&scan->kinds);
    arena_free(&scan->arena);
}
