#include "base/file.h"

#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool read_all(int descriptor, const char *path, Buffer *out, Error *error) {
    for (;;) {
        ssize_t byte_count = read(descriptor, buffer_reserve(out, 64 * KIB), 64 * KIB);
        if (byte_count == 0)
            return true;
        if (byte_count < 0 && errno != EINTR)
            return error_set_errno(error, "cannot read", path);
        out->size += byte_count > 0 ? (size_t)byte_count : 0;
        if (out->limit && out->size > out->limit)
            return error_set(error, ERROR_LIMIT, "%s: larger than the limit of %zu MiB", path,
                             out->limit / MIB);
    }
}

bool file_read(const char *path, Buffer *out, Error *error) {
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, "standard input", out, error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_set_errno(error, "cannot open", path);
    bool is_complete = read_all(descriptor, path, out, error);
    close(descriptor);
    return is_complete;
}

bool write_fully(int descriptor, Slice bytes) {
    while (bytes.size) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return false;
        bytes = slice_skip(bytes, written > 0 ? (size_t)written : 0);
    }
    return true;
}

int open_unlinked_file() {
    const char *directory = getenv("TMPDIR");
    AUTO_FREE char *path =
        must_format("%s/dfpeek-XXXXXX", directory && *directory ? directory : "/tmp");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

bool pread_fully(int descriptor, int64_t offset, char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t byte_count = pread(descriptor, bytes + done, size - done, offset + (int64_t)done);
        errno = byte_count == 0 ? EIO : errno;
        if (byte_count <= 0 && errno != EINTR)
            return false;
        done += byte_count > 0 ? (size_t)byte_count : 0;
    }
    return true;
}
