#include "capture/child.h"

#include "capture/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    Child *child;
    LoopEvent event;
    int pipe_descriptor;
    int child_descriptor; // STDOUT_FILENO or STDERR_FILENO
} ChildStream;

struct Child {
    EventLoop *loop;
    ChildOptions options; // only the callbacks are valid after the start
    pid_t supervisor;     // 0 once it is reaped
    int control;
    LoopEvent exit_event;
    ChildStream streams[2];
};

// Returns whether anything was read. The supervisor keeps the pipe open until it exits.
static bool read_stream(ChildStream *stream) {
    char bytes[64 * 1024];
    ssize_t size = read(stream->pipe_descriptor, bytes, sizeof bytes);
    const ChildOptions *options = &stream->child->options;
    if (size > 0 && options->on_output)
        options->on_output(options->context, stream->child_descriptor,
                           (Slice){bytes, (size_t)size});
    return size > 0;
}

static void on_stream_readable(void *context) {
    ChildStream *stream = context;
    if (read_stream(stream))
        loop_watch_input(stream->child->loop, &stream->event, stream->pipe_descriptor,
                         on_stream_readable, stream);
}

static int reap_supervisor(Child *child) {
    int status = 0;
    while (waitpid(child->supervisor, &status, 0) < 0 && errno == EINTR)
        continue;
    child->supervisor = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void on_supervisor_exit(void *context) {
    Child *child = context;
    int exit_code = reap_supervisor(child);
    for (size_t i = 0; i < COUNT_OF(child->streams); i++)
        while (read_stream(&child->streams[i]))
            continue;
    if (child->options.on_exit)
        child->options.on_exit(child->options.context, exit_code);
}

// Returns 0 or an errno.
static int start_supervisor(Child *child) {
    // The control socket and two pipes, each with dfpeek's end first.
    int pairs[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    bool is_open = socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[0]) == 0 && pipe(pairs[1]) == 0 &&
                   pipe(pairs[2]) == 0;
    for (size_t i = 0; is_open && i < COUNT_OF(pairs); i++) {
        fcntl(pairs[i][0], F_SETFD, FD_CLOEXEC);
        fcntl(pairs[i][1], F_SETFD, FD_CLOEXEC);
    }
    pid_t supervisor = is_open ? fork() : -1;
    int error_number = supervisor < 0 ? errno : 0;
    if (supervisor == 0)
        run_supervisor(&child->options, pairs[0][1], pairs[1][1],
                       pairs[child->options.merges_output ? 1 : 2][1]);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][1] >= 0)
            close(pairs[i][1]);
    child->supervisor = MAX_OF(supervisor, 0);
    child->control = pairs[0][0];
    child->streams[0] = (ChildStream){child, {}, pairs[1][0], STDOUT_FILENO};
    child->streams[1] = (ChildStream){child, {}, pairs[2][0], STDERR_FILENO};
    char spawn_errno = ECHILD;
    while (!error_number && read(child->control, &spawn_errno, 1) < 0 && errno == EINTR)
        continue;
    return error_number ? error_number : spawn_errno;
}

Child *child_start(EventLoop *loop, const ChildOptions *options, Error *error) {
    Child *child = NEW(Child);
    child->loop = loop;
    child->options = *options;
    int error_number = start_supervisor(child);
    if (error_number) {
        child_free(child);
        error_set(error, error_number == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED,
                  "cannot run %s: %s", options->arguments[0], strerror(error_number));
        return nullptr;
    }
    for (size_t i = 0; i < COUNT_OF(child->streams); i++) {
        ChildStream *stream = &child->streams[i];
        fcntl(stream->pipe_descriptor, F_SETFL, O_NONBLOCK);
        loop_watch_input(loop, &stream->event, stream->pipe_descriptor, on_stream_readable, stream);
    }
    loop_watch_input(loop, &child->exit_event, child->control, on_supervisor_exit, child);
    return child;
}

void child_stop(Child *child, int signal_number) {
    char request = (char)signal_number;
    if (child->supervisor)
        send(child->control, &request, 1, MSG_NOSIGNAL);
}

void child_free(Child *child) {
    if (!child)
        return;
    loop_stop(&child->exit_event);
    // Closing the pipes first keeps the child from blocking in a write.
    for (size_t i = 0; i < COUNT_OF(child->streams); i++) {
        loop_stop(&child->streams[i].event);
        close(child->streams[i].pipe_descriptor);
    }
    child_stop(child, SIGTERM);
    if (child->supervisor)
        reap_supervisor(child);
    close(child->control);
    free(child);
}
