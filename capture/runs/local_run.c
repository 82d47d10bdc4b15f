#include "capture/runs/local_run.h"

#include "base/file.h"
#include "capture/capture_internal.h"
#include "capture/child.h"
#include "capture/runs/backends.h"
#include "capture/runs/runner_flag.h"
#include "capture/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

// The path of a Unix socket in the temporary directory must fit in 104 bytes.
constexpr size_t MAX_TMPDIR_BYTES = 70;

struct LocalRun {
    Runtime *runtime;
    PollHook hook;
    CaptureLaunch launch;
    const CaptureBackend *backend;
    void *backend_state; // nullptr once stopped
    Child *child;        // nullptr once ended
    char *directory;
    bool merges_output, was_stopped;
    int exit_code;
};

static void request_stop(LocalRun *run, int signal_number) {
    if (run->child && !run->was_stopped) {
        run->was_stopped = true;
        child_stop(run->child, signal_number);
    }
}

static void on_poll(void *context) {
    LocalRun *run = context;
    bool is_due = run->hook.due && get_monotonic_time() >= run->hook.due;
    if (is_due)
        run->hook.due = 0;
    if (is_due || run->launch.capture->failure.kind)
        request_stop(run, SIGTERM);
}

static void on_output(void *context, int descriptor, Slice bytes) {
    LocalRun *run = context;
    // As in a shell pipeline, the command ends when its reader does.
    if (run->launch.options->passes_output && !write_fully(descriptor, bytes) && errno == EPIPE)
        request_stop(run, SIGTERM);
    // What follows a stop, such as the trace of a KeyboardInterrupt, is no error of the pipeline.
    if (!run->was_stopped)
        capture_add_output(run->launch.capture, run->merges_output ? STDERR_FILENO : descriptor,
                           bytes);
}

static void release_processes(LocalRun *run) {
    child_free(run->child);
    run->child = nullptr;
    if (run->backend_state)
        run->backend->stop(run->backend_state);
    run->backend_state = nullptr;
}

static void on_exit_of_command(void *context, int exit_code) {
    LocalRun *run = context;
    Capture *capture = run->launch.capture;
    release_processes(run);
    if (!capture->pipelines.count && !capture->problems.count && !exit_code) {
        Error problem;
        error_set(&problem, ERROR_FAILED, "the command ran no Beam pipeline that dfpeek could see");
        error_advise(&problem, "%s", run->backend->no_pipeline_advice);
        capture_add_problem(capture, &problem);
    }
    run->exit_code = exit_code;
    capture_finish(capture, exit_code, run->was_stopped);
}

static bool create_directory(LocalRun *run, Error *error) {
    const char *parent = getenv("TMPDIR");
    // A colon would split the directory's entry in PYTHONPATH.
    if (!parent || parent[0] != '/' || strlen(parent) > MAX_TMPDIR_BYTES || strchr(parent, ':'))
        parent = "/tmp";
    run->launch.directory = run->directory = must_format("%s/dfpeek-run-XXXXXX", parent);
    return mkdtemp(run->directory) ||
           error_set_errno(error, "cannot create a directory in", parent);
}

// Two pipes would lose the order of the lines that go to one file.
static bool has_one_output_file() {
    struct stat output, error_output;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &error_output) == 0 &&
           output.st_dev == error_output.st_dev && output.st_ino == error_output.st_ino;
}

static bool start_command(LocalRun *run, Error *error) {
    CaptureLaunch *launch = &run->launch;
    const CaptureOptions *options = launch->options;
    for (char *const *argument = options->command; *argument; argument++)
        VEC_PUSH(launch->arguments, must_strdup(*argument));
    run->backend = choose_backend(options);
    run->backend_state = run->backend->start(launch, error);
    if (!run->backend_state)
        return false;
    VEC_PUSH(launch->arguments, nullptr);
    VEC_PUSH(launch->variables, nullptr);
    run->merges_output = options->passes_output && has_one_output_file();
    ChildOptions child = {.arguments = launch->arguments.items,
                          .variables = launch->variables.items,
                          .reads_input = options->shares_terminal || !isatty(STDIN_FILENO),
                          .merges_output = run->merges_output,
                          .temporary_directory = run->directory,
                          .context = run,
                          .on_output = on_output,
                          .on_exit = on_exit_of_command};
    run->child = child_start(launch->loop, &child, error);
    return run->child != nullptr;
}

static bool check_runner(LocalRun *run, Error *error) {
    const CaptureOptions *options = run->launch.options;
    Slice runner = find_remote_runner(options->command);
    if (!runner.data || options->forces_local)
        return true;
    capture_refuse_runner(run->launch.capture, runner);
    *error = run->launch.capture->failure;
    return false;
}

LocalRun *local_run_start(Runtime *runtime, const CaptureOptions *options, Error *error) {
    LocalRun *run = NEW(LocalRun);
    run->runtime = runtime;
    run->launch = (CaptureLaunch){
        .loop = runtime->loop, .capture = capture_new(runtime->loop), .options = options};
    run->hook =
        (PollHook){on_poll, run, options->duration ? get_monotonic_time() + options->duration : 0};
    runtime_add_hook(runtime, &run->hook);
    if (check_runner(run, error) && create_directory(run, error)) {
        if (start_command(run, error))
            return run;
        remove_directory_tree(run->directory);
    }
    local_run_free(run);
    return nullptr;
}

void local_run_stop(LocalRun *run, int signal_number) {
    request_stop(run, signal_number);
    while (run->child)
        runtime_wait(run->runtime, nullptr, 0, -1);
}

static void free_strings(OwnedStrings *strings) {
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    VEC_FREE(*strings);
}

void local_run_free(LocalRun *run) {
    if (!run)
        return;
    runtime_remove_hook(run->runtime, &run->hook);
    release_processes(run);
    free_strings(&run->launch.arguments);
    free_strings(&run->launch.variables);
    capture_free(run->launch.capture);
    free(run->directory);
    free(run);
}

LocalRunStatus local_run_get_status(const LocalRun *run) {
    const Capture *capture = run->launch.capture;
    return (LocalRunStatus){.has_ended = capture->has_ended,
                            .was_stopped = run->was_stopped,
                            .exit_code = run->exit_code,
                            .failure = capture->failure.kind ? &capture->failure : nullptr,
                            .graph_version = capture->graph_version};
}

Capture *local_run_get_capture(const LocalRun *run) {
    return run->launch.capture;
}
