#include "capture/proxy/backend.h"

#include "capture/child.h"
#include "capture/proxy/arguments.h"
#include "capture/proxy/java_dependencies.h"
#include "capture/proxy/loopback.h"
#include "capture/proxy/prism.h"
#include "capture/proxy/proxy.h"
#include "job/api_json.h"

#include <unistd.h>

constexpr Micros PRISM_START_TIMEOUT = 60 * MICROS_PER_SECOND;

typedef struct {
    Capture *capture;
    Proxy *proxy;
    Child *prism;
    Buffer partial_line;
    char *crash_line; // Prism's first line that is not a log record
} ProxyBackend;

// A harness sends the steps' log records to the runner, and Prism prints them as its own.
static void read_prism_line(ProxyBackend *backend, Slice line) {
    json_auto_t *record = api_parse(line, nullptr);
    Slice text = api_get_text(record, "msg"), level = api_get_text(record, "level");
    if (!record && !backend->crash_line)
        backend->crash_line = slice_strdup(line);
    const char *severity = slice_starts_with(level, S("ERROR"))  ? "ERROR"
                           : slice_starts_with(level, S("WARN")) ? "WARNING"
                                                                 : "INFO";
    // Java's loopback worker always leaks a channel, which gRPC logs as an error.
    if (slice_strip_prefix(&text, S("[SDK] ")) &&
        !slice_starts_with(text, S("*~*~*~ Previous channel")))
        capture_add_worker_log(backend->capture, severity, text);
}

static void on_prism_output(void *context, int, Slice bytes) {
    ProxyBackend *backend = context;
    for (size_t end; (end = slice_find(bytes, S("\n"))) != SLICE_NOT_FOUND;
         bytes = slice_skip(bytes, end + 1)) {
        buffer_append(&backend->partial_line, slice_limit(bytes, end));
        read_prism_line(backend, buffer_view(&backend->partial_line));
        backend->partial_line.size = 0;
    }
    buffer_append(&backend->partial_line, bytes);
}

static void on_prism_exit(void *context, int exit_code) {
    ProxyBackend *backend = context;
    Error error;
    error_set(&error, ERROR_FAILED, "Prism exited with code %d: %s", exit_code,
              backend->crash_line ? backend->crash_line : "no message");
    capture_abort(backend->capture, &error);
}

// Prism listens on localhost only. It starts while the program does, and the proxy waits for it.
static bool start_prism(ProxyBackend *backend, CaptureLaunch *launch, uint16_t port, Error *error) {
    char *path = find_prism(launch->options->prism, error);
    if (!path)
        return false;
    AUTO_FREE char *port_option = must_format("--job_port=%u", port);
    ChildOptions options = {
        .arguments =
            (char *[]){path, port_option, "--serve_http=false", "--log_kind=json", nullptr},
        .merges_output = true,
        .context = backend,
        .on_output = on_prism_output,
        .on_exit = on_prism_exit,
    };
    backend->prism = child_start(launch->loop, &options, error);
    free(path);
    return backend->prism;
}

static void stop_backend(void *state) {
    ProxyBackend *backend = state;
    proxy_free(backend->proxy);
    child_free(backend->prism);
    buffer_free(&backend->partial_line);
    free(backend->crash_line);
    free(backend);
}

static bool start_services(ProxyBackend *backend, CaptureLaunch *launch, Sdk sdk, Error *error) {
    const char *job_endpoint = launch->options->job_endpoint;
    uint16_t prism_port = 0;
    int reservation = loopback_listen(&prism_port);
    if (reservation < 0)
        return error_set_errno(error, "cannot listen on", "127.0.0.1");
    char *prism_endpoint = must_format("localhost:%u", prism_port);
    backend->proxy =
        proxy_new(launch->loop, launch->capture, sdk, job_endpoint ? job_endpoint : prism_endpoint,
                  job_endpoint ? 0 : PRISM_START_TIMEOUT, error);
    free(prism_endpoint);
    close(reservation);
    if (!backend->proxy)
        return job_endpoint && error_locate(error, "--job-endpoint");
    redirect_command(&launch->arguments, proxy_get_address(backend->proxy));
    return job_endpoint || start_prism(backend, launch, prism_port, error);
}

static void *start_backend(CaptureLaunch *launch, Sdk sdk, Error *error) {
    ProxyBackend *backend = NEW(ProxyBackend);
    backend->capture = launch->capture;
    if (start_services(backend, launch, sdk, error))
        return backend;
    stop_backend(backend);
    return nullptr;
}

static void stop_java(void *state) {
    report_missing_runner(((ProxyBackend *)state)->capture);
    stop_backend(state);
}

static bool accepts_java(const CaptureOptions *options) {
    return detect_command_sdk(options->command) == SDK_JAVA;
}

static bool accepts_go(const CaptureOptions *options) {
    return detect_command_sdk(options->command) == SDK_GO;
}

static void *start_java(CaptureLaunch *launch, Error *error) {
    return start_backend(launch, SDK_JAVA, error);
}

static void *start_go(CaptureLaunch *launch, Error *error) {
    return start_backend(launch, SDK_GO, error);
}

const CaptureBackend java_backend = {
    accepts_java, start_java, stop_java,
    "The program must pass its arguments to PipelineOptionsFactory.fromArgs, and must not set "
    "another runner."};

const CaptureBackend go_backend = {
    accepts_go, start_go, stop_backend,
    "The program must call flag.Parse, and run its pipeline with beamx.Run or prism.Execute."};
