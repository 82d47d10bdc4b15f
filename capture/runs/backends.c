#include "capture/runs/backends.h"

#include "capture/proxy/backend.h"
#include "capture/python/backend.h"

// The last accepts every command.
static const CaptureBackend *const backends[] = {
    &java_backend,
    &go_backend,
    &python_backend,
};

const CaptureBackend *choose_backend(const CaptureOptions *options) {
    const CaptureBackend *const *backend = backends;
    while (!(*backend)->accepts_command(options))
        backend++;
    return *backend;
}
