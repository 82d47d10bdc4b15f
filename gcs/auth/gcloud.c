#include "gcs/auth/gcloud.h"

#include "base/limits.h"

#include "gcs/http/request.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIMEOUT_SECONDS 60

extern char **environ; // NOLINT(readability-redundant-declaration): only glibc declares it

typedef struct {
    struct GcloudProcess *run;
    int descriptor;
    Buffer text;
    LoopEvent readable;
} OutputPipe;

typedef struct GcloudProcess {
    Call call;
    EventLoop *loop;
    pid_t child; // 0 if there is none
    int spawn_error;
    OutputPipe out, err;
    LoopEvent deadline;
    GcloudCallback *done;
} GcloudProcess;

// Skips relative PATH entries, which would execute a file in the working directory.
static char *find_gcloud() {
    Slice directories = make_slice(getenv("PATH")), directory;
    while (slice_split(&directories, ':', &directory)) {
        char *path = must_format("%.*s/gcloud", SLICE_ARG(directory));
        if (*path == '/' && directory.size && access(path, X_OK) == 0)
            return path;
        free(path);
    }
    return nullptr;
}

bool gcloud_is_installed() {
    AUTO_FREE char *path = find_gcloud();
    return path != nullptr;
}

static void close_output(OutputPipe *output) {
    loop_stop(&output->readable);
    if (output->descriptor >= 0)
        close(output->descriptor);
    output->descriptor = -1;
}

static void release_process(Call *call) {
    GcloudProcess *run = (GcloudProcess *)call;
    // A child that has closed both pipes has no more output.
    if (run->child) {
        kill(run->out.descriptor < 0 && run->err.descriptor < 0 ? run->child : -run->child,
             SIGKILL);
        while (waitpid(run->child, nullptr, 0) < 0 && errno == EINTR)
            continue;
    }
    loop_stop(&run->deadline);
    close_output(&run->out);
    close_output(&run->err);
    buffer_free(&run->out.text);
    buffer_free(&run->err.text);
}

static void build_error(const GcloudProcess *run, Error *error) {
    Slice message = slice_trim(buffer_view(&run->err.text));
    message = get_first_line(
        slice_skip(message, MIN_OF(slice_find(message, S("ERROR: ")), message.size)));
    slice_strip_prefix(&message, S("ERROR: "));
    slice_strip_prefix(&message, S("(gcloud.config.config-helper) "));
    slice_strip_suffix(&message, S("."));
    if (run->spawn_error)
        error_set(error, ERROR_DENIED, "it needs gcloud, which cannot be run: %s",
                  strerror(run->spawn_error));
    else if (run->out.descriptor >= 0)
        error_set(error, ERROR_DENIED, "gcloud returned no token within %d s", TIMEOUT_SECONDS);
    else
        error_set(error, ERROR_DENIED, "gcloud returned no token%s%.*s", message.size ? ": " : "",
                  SLICE_ARG(message));
}

static void finish_process(void *context) {
    GcloudProcess *run = context;
    json_auto_t *reply = reply_parse_object(buffer_view(&run->out.text));
    json_t *credential = json_object_get(reply, "credential");
    Error error = {};
    if (!reply_get_text(credential, "access_token"))
        build_error(run, &error);
    CALL_FINISH(&run->call, run->done, credential, error.kind ? &error : nullptr);
}

static void on_readable(void *context) {
    OutputPipe *output = context;
    GcloudProcess *run = output->run;
    char bytes[4096];
    ssize_t size = read(output->descriptor, bytes, sizeof bytes);
    if (size > 0)
        buffer_append_within_limit(&output->text, (Slice){bytes, (size_t)size});
    if (size > 0 || (size < 0 && errno == EINTR)) {
        loop_watch_input(run->loop, &output->readable, output->descriptor, on_readable, output);
        return;
    }
    close_output(output);
    if (run->out.descriptor < 0 && run->err.descriptor < 0)
        finish_process(run);
}

// Returns the pipe's write end, or -1.
static int open_output(GcloudProcess *run, OutputPipe *output) {
    int descriptors[2];
    *output = (OutputPipe){.run = run, .descriptor = -1, .text.limit = MIB};
    if (pipe(descriptors) != 0)
        return -1;
    fcntl(descriptors[0], F_SETFD, FD_CLOEXEC);
    fcntl(descriptors[1], F_SETFD, FD_CLOEXEC);
    output->descriptor = descriptors[0];
    loop_watch_input(run->loop, &output->readable, descriptors[0], on_readable, output);
    return descriptors[1];
}

// The child has no stdin and its own process group, so it cannot read keys and cancellation kills
// its descendants.
static int spawn_process(pid_t *child, char **arguments, char **variables, int out, int err) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, err, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error_number = posix_spawn(child, arguments[0], &files, &attributes, arguments, variables);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error_number;
}

static int start_gcloud(pid_t *child, const char *credentials_file, bool must_renew, int out,
                        int err) {
    char *program = find_gcloud();
    if (!program)
        return ENOENT;
    char *arguments[] = {program,
                         "config",
                         "config-helper",
                         "--format=json",
                         must_renew ? "--force-auth-refresh" : "--min-expiry=5m",
                         "--quiet",
                         nullptr};
    const Slice override = S("CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE=");
    AUTO_FREE char *file =
        credentials_file ? must_format("%s%s", override.data, credentials_file) : nullptr;
    AUTO_FREE VEC(char *) variables = {};
    for (char **variable = environ; *variable; variable++)
        if (!file || !slice_starts_with(make_slice(*variable), override))
            VEC_PUSH(variables, *variable);
    VEC_PUSH(variables, file);
    VEC_PUSH(variables, nullptr);
    int error_number = spawn_process(child, arguments, variables.items, out, err);
    free(program);
    return error_number;
}

void gcloud_get_token(CallGroup *calls, const char *credentials_file, bool must_renew,
                      GcloudCallback *done, void *context) {
    GcloudProcess *run = CALL_NEW(GcloudProcess, calls, release_process, context);
    run->loop = calls->cloud->loop;
    run->done = done;
    int out = open_output(run, &run->out), err = open_output(run, &run->err);
    run->spawn_error = out < 0 || err < 0
                           ? EMFILE
                           : start_gcloud(&run->child, credentials_file, must_renew, out, err);
    if (run->spawn_error)
        run->child = 0;
    if (out >= 0)
        close(out);
    if (err >= 0)
        close(err);
    loop_set_timer(run->loop, &run->deadline,
                   run->spawn_error ? 0 : TIMEOUT_SECONDS * MICROS_PER_SECOND, finish_process, run);
}
