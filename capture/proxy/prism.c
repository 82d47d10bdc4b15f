#include "capture/proxy/prism.h"

#include "capture/proxy/executable.h"

#include <glob.h>
#include <sys/stat.h>

// Beam's SDKs unpack apache_beam-VERSION-prism-OS-ARCH there, or build `prism` from source.
static char *find_cached_prism() {
    const char *home = getenv("HOME");
    if (!home)
        return nullptr;
    AUTO_FREE char *pattern = must_format("%s/.apache_beam/cache/prism/bin/*prism*", home);
    glob_t matches = {};
    glob(pattern, 0, nullptr, &matches);
    const char *newest = nullptr;
    time_t newest_time = 0;
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        const char *path = matches.gl_pathv[i];
        struct stat status;
        if (is_executable_file(path) && !slice_ends_with(make_slice(path), S(".zip")) &&
            stat(path, &status) == 0 && status.st_mtime >= newest_time) {
            newest = path;
            newest_time = status.st_mtime;
        }
    }
    char *path = newest ? must_strdup(newest) : nullptr;
    globfree(&matches);
    return path;
}

char *find_prism(const char *option, Error *error) {
    char *path = find_executable(option ? option : "prism");
    if (!path && !option)
        path = find_cached_prism();
    if (path)
        return path;
    if (option)
        error_set(error, ERROR_NOT_FOUND, "--prism %s is not an executable file", option);
    else
        error_set(error, ERROR_NOT_FOUND,
                  "Prism, Beam's local runner, is not on PATH or in ~/.apache_beam/cache/prism");
    error_advise(error, "Install it with: GOBIN=~/.apache_beam/cache/prism/bin go install "
                        "github.com/apache/beam/sdks/v2/go/cmd/prism@latest");
    return nullptr;
}
