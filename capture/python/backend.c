#include "capture/python/backend.h"

#include "base/file.h"
#include "capture/proxy/prism.h"
#include "capture/python/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const unsigned char sitecustomize_source[] = {
#embed "sitecustomize.py"
};
static const unsigned char runners_source[] = {
#embed "dfpeek_runners.py"
};
static const unsigned char sampler_source[] = {
#embed "dfpeek_sampler.py"
};
static const unsigned char bundles_source[] = {
#embed "dfpeek_bundles.py"
};
static const unsigned char channel_source[] = {
#embed "dfpeek_channel.py"
};

static const struct {
    const char *name;
    Slice source;
} modules[] = {
    {"sitecustomize.py", {(const char *)sitecustomize_source, sizeof sitecustomize_source}},
    {"dfpeek_runners.py", {(const char *)runners_source, sizeof runners_source}},
    {"dfpeek_sampler.py", {(const char *)sampler_source, sizeof sampler_source}},
    {"dfpeek_bundles.py", {(const char *)bundles_source, sizeof bundles_source}},
    {"dfpeek_channel.py", {(const char *)channel_source, sizeof channel_source}},
};

typedef struct {
    EventLoop *loop;
    LoopEvent event;
    int descriptor; // -1 once closed
    FrameReader reader;
} PythonConnection;

typedef struct {
    CaptureLaunch *launch;
    LoopEvent event;
    int listener;
    VEC(PythonConnection *) connections;
} PythonBackend;

static void set_descriptor_flags(int descriptor) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
}

static void close_connection(PythonConnection *connection) {
    loop_stop(&connection->event);
    if (connection->descriptor >= 0)
        close(connection->descriptor);
    connection->descriptor = -1;
    frame_reader_free(&connection->reader);
}

// Returns whether more bytes may be ready.
static bool read_connection(PythonConnection *connection) {
    char bytes[64 * 1024];
    ssize_t size = read(connection->descriptor, bytes, sizeof bytes);
    if (size > 0 && frame_reader_feed(&connection->reader, (Slice){bytes, (size_t)size}))
        return true;
    if (size >= 0 || errno != EAGAIN)
        close_connection(connection);
    return false;
}

static void on_connection_readable(void *context) {
    PythonConnection *connection = context;
    read_connection(connection);
    if (connection->descriptor >= 0)
        loop_watch_input(connection->loop, &connection->event, connection->descriptor,
                         on_connection_readable, connection);
}

static void on_listener_readable(void *context) {
    PythonBackend *backend = context;
    const CaptureLaunch *launch = backend->launch;
    for (int descriptor; (descriptor = accept(backend->listener, nullptr, nullptr)) >= 0;) {
        set_descriptor_flags(descriptor);
        PythonConnection *connection = NEW(PythonConnection);
        *connection =
            (PythonConnection){launch->loop, {}, descriptor, {.capture = launch->capture}};
        VEC_PUSH(backend->connections, connection);
        on_connection_readable(connection);
    }
    loop_watch_input(launch->loop, &backend->event, backend->listener, on_listener_readable,
                     backend);
}

static bool write_modules(const char *directory, Error *error) {
    bool is_written = true;
    for (size_t i = 0; is_written && i < COUNT_OF(modules); i++) {
        AUTO_FREE char *path = must_format("%s/%s", directory, modules[i].name);
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        is_written = (descriptor >= 0 && write_fully(descriptor, modules[i].source)) ||
                     error_set_errno(error, "cannot write", path);
        if (descriptor >= 0)
            close(descriptor);
    }
    return is_written;
}

// Returns -1 on failure.
static int open_listener(const struct sockaddr_un *address, Error *error) {
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (listener >= 0 && bind(listener, (const struct sockaddr *)address, sizeof *address) == 0 &&
        listen(listener, SOMAXCONN) == 0) {
        set_descriptor_flags(listener);
        return listener;
    }
    error_set_errno(error, "cannot listen on", address->sun_path);
    if (listener >= 0)
        close(listener);
    return -1;
}

static void add_variables(CaptureLaunch *launch, const char *socket_path, const char *prism) {
    const CaptureOptions *options = launch->options;
    const char *path = getenv("PYTHONPATH");
    bool has_path = path && *path;
    VEC_PUSH(launch->variables, must_format("PYTHONPATH=%s%s%s", launch->directory,
                                            has_path ? ":" : "", has_path ? path : ""));
    VEC_PUSH(launch->variables, must_format("DFPEEK_SOCKET=%s", socket_path));
    VEC_PUSH(launch->variables, must_format("DFPEEK_PRISM=%s", prism ? prism : ""));
    VEC_PUSH(launch->variables, must_format("DFPEEK_PREFER_PRISM=%s", options->prism ? "1" : ""));
    VEC_PUSH(launch->variables,
             must_format("DFPEEK_FORCE_LOCAL=%s", options->forces_local ? "1" : ""));
    // Python buffers output to a pipe, which delays the UI's log and is lost on SIGTERM.
    if (!options->passes_output || options->duration)
        VEC_PUSH(launch->variables, must_strdup("PYTHONUNBUFFERED=1"));
}

static void *start_backend(CaptureLaunch *launch, Error *error) {
    if (launch->options->job_endpoint) {
        error_set(error, ERROR_USAGE, "--job-endpoint applies only to Java and Go pipelines");
        return nullptr;
    }
    // Only some pipelines need Prism, so a failed search is an error only for --prism.
    char *prism = find_prism(launch->options->prism, error);
    if (!prism && launch->options->prism)
        return nullptr;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", launch->directory);
    add_variables(launch, address.sun_path, prism);
    free(prism);
    int listener = write_modules(launch->directory, error) ? open_listener(&address, error) : -1;
    if (listener < 0)
        return nullptr;
    PythonBackend *backend = NEW(PythonBackend);
    *backend = (PythonBackend){.launch = launch, .listener = listener};
    on_listener_readable(backend);
    return backend;
}

static void stop_backend(void *state) {
    PythonBackend *backend = state;
    on_listener_readable(backend);
    loop_stop(&backend->event);
    close(backend->listener);
    for (size_t i = 0; i < backend->connections.count; i++) {
        PythonConnection *connection = backend->connections.items[i];
        while (connection->descriptor >= 0 && read_connection(connection))
            continue;
        close_connection(connection);
        free(connection);
    }
    VEC_FREE(backend->connections);
    free(backend);
}

// A script or a test runner may start Python.
static bool accepts_command(const CaptureOptions *) {
    return true;
}

const CaptureBackend python_backend = {
    .accepts_command = accepts_command,
    .start = start_backend,
    .stop = stop_backend,
    .no_pipeline_advice = "dfpeek attaches to Python through PYTHONPATH, so the command must keep "
                          "that variable, and must not use Python's -E, -I or -S.",
};
