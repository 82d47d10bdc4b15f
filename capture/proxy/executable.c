#include "capture/proxy/executable.h"

#include "base/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_executable_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *find_executable(const char *name) {
    if (strchr(name, '/'))
        return is_executable_file(name) ? must_strdup(name) : nullptr;
    for (Slice rest = make_slice(getenv("PATH")), directory; slice_split(&rest, ':', &directory);) {
        char *path = must_format("%.*s/%s", SLICE_ARG(directory.size ? directory : S(".")), name);
        if (is_executable_file(path))
            return path;
        free(path);
    }
    return nullptr;
}

bool file_contains(const char *path, Slice text) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)status.st_size;
    void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    bool is_found = slice_contains((Slice){bytes, size}, text);
    munmap(bytes, size);
    return is_found;
}
