#include "export/output_file.h"

#include "base/file.h"
#include "base/timestamp.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct OutputFile {
    int descriptor;
    char *path;
    char *temp_path; // the file's temporary name, if it has one
    bool force;
    bool is_unnamed; // opened with O_TMPFILE, so not even SIGKILL leaves it behind
    int spool_descriptor;
    size_t spool_size;
};

static bool set_exists_error(const char *path, Error *error) {
    error_set(error, ERROR_EXISTS, "%s already exists", path);
    return error_advise(error, "Add --force to replace it.");
}

// In the directory of the final name, since a rename cannot cross file systems.
static char *format_sibling_path(const OutputFile *file, const char *name) {
    const char *slash = strrchr(file->path, '/');
    return must_format("%.*s%s", slash ? (int)(slash - file->path + 1) : 0, file->path, name);
}

static bool open_unnamed_file([[maybe_unused]] OutputFile *file) {
#ifdef O_TMPFILE
    char *directory = format_sibling_path(file, ".");
    // Linking it later requires /proc.
    if (access("/proc/self/fd", X_OK) == 0)
        file->descriptor = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    free(directory);
    file->is_unnamed = file->descriptor >= 0;
#endif
    return file->is_unnamed;
}

static bool link_unnamed_file(const OutputFile *file, const char *path) {
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

// A link cannot replace a file, so the complete file has a temporary name until the rename.
static bool link_temp_path(OutputFile *file) {
    char name[48];
    snprintf(name, sizeof name, TEMP_FILE_PREFIX "%d-%llx", getpid(),
             (long long)get_monotonic_time());
    char *temp_path = format_sibling_path(file, name);
    if (link_unnamed_file(file, temp_path))
        file->temp_path = temp_path;
    else
        free(temp_path);
    return file->temp_path != nullptr;
}

static bool open_temp_file(OutputFile *file, Error *error) {
    if (open_unnamed_file(file))
        return true;
    file->temp_path = format_sibling_path(file, TEMP_FILE_PREFIX "XXXXXX");
    file->descriptor = mkostemp(file->temp_path, O_CLOEXEC);
    if (file->descriptor >= 0)
        return true;
    error_set_errno(error, "cannot create", file->path);
    free(file->temp_path);
    file->temp_path = nullptr;
    return false;
}

static bool open_descriptor(OutputFile *file, Error *error) {
    struct stat status;
    if (strcmp(file->path, "-") == 0) {
        file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (stat(file->path, &status) != 0) {
        return open_temp_file(file, error);
    } else if (!S_ISREG(status.st_mode)) {
        file->descriptor = open(file->path, O_WRONLY | O_CLOEXEC);
    } else {
        return file->force ? open_temp_file(file, error) : set_exists_error(file->path, error);
    }
    return file->descriptor >= 0 || error_set_errno(error, "cannot write to", file->path);
}

OutputFile *output_file_open(const char *path, bool force, Error *error) {
    OutputFile *file = NEW(OutputFile);
    // Resolve a symbolic link, so that its target is replaced and not the link.
    char *target = force && strcmp(path, "-") != 0 ? realpath(path, nullptr) : nullptr;
    *file = (OutputFile){.descriptor = -1,
                         .path = target ? target : must_strdup(path),
                         .force = force,
                         .spool_descriptor = -1};
    if (open_descriptor(file, error))
        return file;
    output_file_free(file);
    return nullptr;
}

bool output_file_is_terminal(const OutputFile *file) {
    return isatty(file->descriptor);
}

static bool set_write_error(const OutputFile *file, Error *error) {
    return error_set_errno(error, "cannot write to",
                           strcmp(file->path, "-") == 0 ? "standard output" : file->path);
}

bool output_file_flush(OutputFile *file, Error *error) {
    char chunk[1 << 16];
    size_t total_size = file->spool_size;
    file->spool_size = 0;
    for (size_t offset = 0; offset < total_size; offset += sizeof chunk) {
        size_t size = MIN_OF(sizeof chunk, total_size - offset);
        if (!pread_fully(file->spool_descriptor, (int64_t)offset, chunk, size) ||
            !write_fully(file->descriptor, (Slice){chunk, size}))
            return set_write_error(file, error);
    }
    return total_size == 0 || lseek(file->spool_descriptor, 0, SEEK_SET) == 0 ||
           set_write_error(file, error);
}

bool output_file_write(OutputFile *file, Slice bytes, Error *error) {
    return output_file_flush(file, error) &&
           (write_fully(file->descriptor, bytes) || set_write_error(file, error));
}

bool output_file_defer(OutputFile *file, Slice bytes, Error *error) {
    if (file->temp_path || file->is_unnamed)
        return output_file_write(file, bytes, error);
    if (file->spool_descriptor < 0)
        file->spool_descriptor = open_unlinked_file();
    if (file->spool_descriptor < 0 || !write_fully(file->spool_descriptor, bytes))
        return error_set_errno(error, "cannot write to", "a temporary file under TMPDIR");
    file->spool_size += bytes.size;
    return true;
}

bool output_file_commit(OutputFile *file, Error *error) {
    if (!file->temp_path && !file->is_unnamed)
        return output_file_flush(file, error);
    if (fsync(file->descriptor) != 0 && errno != EINVAL)
        return set_write_error(file, error);
    if (file->is_unnamed) {
        if (link_unnamed_file(file, file->path))
            return true;
        if (errno == EEXIST && !file->force)
            return set_exists_error(file->path, error);
        if (errno != EEXIST || !link_temp_path(file))
            return set_write_error(file, error);
    }
    // link(), unlike rename(), fails if the path was created meanwhile. Some file systems lack it.
    if (!file->force && link(file->temp_path, file->path) == 0)
        return true;
    if (!file->force && errno == EEXIST)
        return set_exists_error(file->path, error);
    if (rename(file->temp_path, file->path) != 0)
        return set_write_error(file, error);
    free(file->temp_path);
    file->temp_path = nullptr;
    return true;
}

void output_file_free(OutputFile *file) {
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->spool_descriptor >= 0)
        close(file->spool_descriptor);
    if (file->temp_path)
        unlink(file->temp_path);
    free(file->temp_path);
    free(file->path);
    free(file);
}
