#include "export/pull/directory.h"

#include "base/hash_map.h"
#include "export/output_file.h"
#include "source/object_stream.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIRECTORY_MODE 0700

// Also creates missing parent directories.
static bool make_directory(const char *path, Error *error) {
    AUTO_FREE char *partial = must_strdup(path);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(partial, DIRECTORY_MODE);
    }
    return mkdir(path, DIRECTORY_MODE) == 0 || errno == EEXIST ||
           error_set_errno(error, "cannot create", path);
}

static bool is_temp_name(const char *name) {
    return slice_starts_with(make_slice(name), S(TEMP_FILE_PREFIX));
}

static bool is_saved_name(const char *name) {
    size_t size = sizeof(PulledFileName) - 1;
    return strlen(name) == size && strspn(name, "0123456789abcdef") == size;
}

static bool is_empty(const char *path) {
    DIR *listing = opendir(path);
    bool empty = listing != nullptr;
    for (const struct dirent *entry; empty && (entry = readdir(listing));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                is_temp_name(entry->d_name);
    if (listing)
        closedir(listing);
    return empty;
}

// Removes a killed pull's temporary files and, unless `kept` is nullptr, saved files not in it.
static void remove_stale_files(const char *path, const HashMap *kept) {
    DIR *listing = opendir(path);
    int directory = listing ? dirfd(listing) : -1;
    for (const struct dirent *entry; directory >= 0 && (entry = readdir(listing));)
        if (is_temp_name(entry->d_name) ||
            (kept && is_saved_name(entry->d_name) &&
             map_find(kept, make_slice(entry->d_name)) == MAP_ABSENT))
            unlinkat(directory, entry->d_name, 0);
    if (listing)
        closedir(listing);
}

static OutputFile *write_temp_file(const PullDirectory *directory, const char *name, Slice bytes,
                                   Error *error) {
    char *path = must_format("%s/%s", directory->path, name);
    OutputFile *file = output_file_open(path, true, error);
    free(path);
    if (file && output_file_write(file, bytes, error))
        return file;
    output_file_free(file);
    return nullptr;
}

static bool is_same_job(const Manifest *a, const Manifest *b) {
    return a->job || b->job ? slice_equal(make_slice(a->job), make_slice(b->job))
                            : slice_equal(make_slice(a->source), make_slice(b->source));
}

static bool check_directory(PullDirectory *directory, const Manifest *requested, bool force,
                            Error *error) {
    const Manifest *earlier = &directory->earlier;
    Error problem;
    if (manifest_read(directory->path, &directory->earlier, &problem)) {
        if (is_same_job(earlier, requested))
            return true;
        error_set(error, ERROR_EXISTS, "%s holds another job, %s", directory->path,
                  earlier->job      ? earlier->job
                  : earlier->source ? earlier->source
                                    : "unnamed");
        return error_advise(error, "Pull each job to a separate directory.");
    }
    manifest_free(&directory->earlier);
    if (problem.kind != ERROR_NOT_FOUND && (problem.kind != ERROR_CORRUPT || !force)) {
        *error = problem;
        return problem.kind == ERROR_CORRUPT && error_advise(error, "Add --force to overwrite it.");
    }
    directory->is_new = true;
    if (force || is_empty(directory->path))
        return true;
    error_set(error, ERROR_EXISTS, "%s is not empty, and dfpeek pull did not create it",
              directory->path);
    return error_advise(error, "Name a new directory, or add --force to write into this one.");
}

// Until the first pull ends, the manifest marks the directory as incomplete.
static bool mark_unfinished(const PullDirectory *directory, const Manifest *requested,
                            Error *error) {
    CLEANUP(buffer_free) Buffer text = {};
    manifest_write(&text, &(Manifest){.job = requested->job,
                                      .source = requested->source,
                                      .is_masked = requested->is_masked,
                                      .incomplete_reason = "the pull did not finish"});
    OutputFile *file = write_temp_file(directory, MANIFEST_NAME, buffer_view(&text), error);
    bool written = file && output_file_commit(file, error);
    output_file_free(file);
    return written;
}

bool pull_directory_check_unused(const char *path, Error *error) {
    if (access(path, F_OK) != 0)
        return make_directory(path, error) &&
               (rmdir(path) == 0 || error_set_errno(error, "cannot create", path));
    if (!is_empty(path)) {
        error_set(error, ERROR_EXISTS, "%s exists, and is not an empty directory", path);
        return error_advise(error, "Name a new directory.");
    }
    return access(path, W_OK) == 0 || error_set_errno(error, "cannot write to", path);
}

bool pull_directory_open(PullDirectory *directory, const char *path, const Manifest *requested,
                         bool force, Error *error) {
    *directory = (PullDirectory){.path = must_strdup(path), .lock = -1};
    if (!make_directory(path, error))
        return false;
    directory->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory->lock < 0)
        return error_set_errno(error, "cannot open the directory", path);
    if (flock(directory->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(error, ERROR_FAILED, "another pull is writing to %s", path);
    if (!check_directory(directory, requested, force, error) ||
        (directory->is_new && !mark_unfinished(directory, requested, error)))
        return false;
    AUTO_FREE char *saved = must_format("%s/" SAMPLES_DIRECTORY, path);
    return make_directory(saved, error);
}

void pull_directory_close(PullDirectory *directory) {
    if (directory->path && directory->lock >= 0)
        close(directory->lock);
    manifest_free(&directory->earlier);
    free(directory->path);
}

bool pull_directory_has(const PullDirectory *directory, const SourceObject *object) {
    AUTO_FREE char *path = make_pulled_path(directory->path, object);
    return access(path, F_OK) == 0;
}

bool pull_directory_save(const PullDirectory *directory, const SourceObject *object,
                         ObjectData *data, bool *unreadable, Error *error) {
    AUTO_FREE char *path = make_pulled_path(directory->path, object);
    OutputFile *file = output_file_open(path, true, error);
    CLEANUP(object_stream_free) ObjectStream stream = {.data = data};
    bool saved = file != nullptr;
    for (Slice chunk = S("."); saved && chunk.size;) {
        *unreadable = !object_stream_read(&stream, &chunk, error);
        saved = *unreadable ? error_locate(error, "%s", object->url)
                            : output_file_write(file, chunk, error);
    }
    saved = saved && output_file_commit(file, error);
    output_file_free(file);
    return saved;
}

static void remove_unnamed_files(const PullDirectory *directory, const Manifest *manifest) {
    CLEANUP(map_free) HashMap kept = {};
    for (size_t i = 0; i < manifest->objects.count; i++)
        map_add(&kept, make_slice(make_pulled_name(&manifest->objects.items[i]).text), nullptr);
    AUTO_FREE char *saved = must_format("%s/" SAMPLES_DIRECTORY, directory->path);
    remove_stale_files(saved, &kept);
    remove_stale_files(directory->path, nullptr);
}

// All files are written before any is committed, so that a full disk changes none.
bool pull_directory_commit(const PullDirectory *directory, const Slice parts[RESOURCE_COUNT],
                           const Manifest *manifest, Error *error) {
    CLEANUP(buffer_free) Buffer text = {};
    manifest_write(&text, manifest);
    OutputFile *files[RESOURCE_COUNT + 1] = {};
    bool written = true;
    for (JobResource part = 0; written && part < RESOURCE_COUNT; part++) {
        if (parts[part].data) {
            files[part] =
                write_temp_file(directory, get_resource_file_name(part), parts[part], error);
            written = files[part] != nullptr;
        }
    }
    files[RESOURCE_COUNT] =
        written ? write_temp_file(directory, MANIFEST_NAME, buffer_view(&text), error) : nullptr;
    written = files[RESOURCE_COUNT] != nullptr;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        written = written && (!files[i] || output_file_commit(files[i], error));
        output_file_free(files[i]);
    }
    if (written)
        remove_unnamed_files(directory, manifest);
    return written;
}
