#include "capture/supervisor.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

extern char **environ; // NOLINT(readability-redundant-declaration): macOS does not declare it

// From a stop request or the child's exit until SIGKILL.
constexpr Micros GRACE_PERIOD = 2 * MICROS_PER_SECOND;
constexpr int MAX_DESCRIPTOR_COUNT = 4096;

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    remove(path);
    return 0;
}

void remove_directory_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

// A copy of another child's control socket would hide dfpeek's death from that child's supervisor.
// Descriptors that dfpeek inherited, as from `<(command)`, stay open for the child.
static void close_private_descriptors(int control) {
    for (int descriptor = STDERR_FILENO + 1; descriptor < MAX_DESCRIPTOR_COUNT; descriptor++)
        if (descriptor != control && fcntl(descriptor, F_GETFD) == FD_CLOEXEC)
            close(descriptor);
}

static void on_signal(int) {
}

// A handler, unlike SIG_IGN, is reset to the default in the child.
static void install_signal_handlers() {
    static const int signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal}, nullptr);
}

// Returns 0 or an errno.
static int spawn_child(const ChildOptions *options, pid_t *child) {
    for (char *const *variable = options->variables; variable && *variable; variable++)
        putenv(*variable);
    sigset_t no_signals;
    sigemptyset(&no_signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    return posix_spawnp(child, options->arguments[0], nullptr, &attributes, options->arguments,
                        environ);
}

// Returns 0 if /proc does not describe the process.
static pid_t read_parent_id(pid_t process) {
    char text[512] = {};
    snprintf(text, sizeof text, "/proc/%d/stat", (int)process);
    int descriptor = open(text, O_RDONLY);
    if (descriptor < 0)
        return 0;
    ssize_t size = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    // PID (NAME) STATE PARENT
    const char *name_end = size > 0 ? strrchr(text, ')') : nullptr;
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), nullptr, 10) : 0;
}

// A descendant that left the process group becomes the supervisor's child once its parent ends.
static void signal_descendants(pid_t group, int signal_number) {
    kill(-group, signal_number);
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, nullptr, 10);
        if (process > 0 && read_parent_id(process) == getpid() && getpgid(process) != group)
            kill(process, signal_number);
    }
    closedir(processes);
}

// Sets `*exit_code` when `child` has ended. Returns whether a descendant remains.
static bool reap_children(pid_t child, int *exit_code) {
    int status;
    pid_t process;
    while ((process = waitpid(-1, &status, WNOHANG)) > 0)
        if (process == child)
            *exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return process == 0 || kill(-child, 0) == 0;
}

// Waits for SIGCHLD or a request. Returns the requested signal, or 0.
static int wait_for_request(int control, bool is_stopping) {
    sigset_t no_signals;
    sigemptyset(&no_signals);
    if (is_stopping) {
        pselect(0, nullptr, nullptr, nullptr, &(struct timespec){.tv_nsec = 20'000'000},
                &no_signals);
        return 0;
    }
    fd_set descriptors = {};
    FD_SET(control, &descriptors);
    if (pselect(control + 1, &descriptors, nullptr, nullptr, nullptr, &no_signals) <= 0)
        return 0;
    char request;
    return read(control, &request, 1) == 1 ? request : SIGTERM;
}

static int supervise_child(pid_t child, int control) {
    int exit_code = -1;
    Micros kill_time = 0;
    while (reap_children(child, &exit_code)) {
        int signal_number = exit_code < 0 || kill_time ? wait_for_request(control, kill_time) : 0;
        if (!kill_time && (signal_number || exit_code >= 0))
            kill_time = get_monotonic_time() + GRACE_PERIOD;
        if (kill_time && get_monotonic_time() >= kill_time)
            signal_number = SIGKILL;
        if (signal_number)
            signal_descendants(child, signal_number);
    }
    return exit_code;
}

void run_supervisor(const ChildOptions *options, int control, int output, int error_output) {
    // The terminal's signals reach only dfpeek, and the child cannot draw over the UI.
    setsid();
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "run-supervisor"); // survives `killall -9 dfpeek`
#endif
    install_signal_handlers();
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_SETMASK, &child_signal, nullptr);
    int empty_input = options->reads_input ? -1 : open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (empty_input >= 0)
        dup2(empty_input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(error_output, STDERR_FILENO);
    close_private_descriptors(control);

    pid_t child = 0;
    char spawn_errno = (char)spawn_child(options, &child);
    write_fully(control, (Slice){&spawn_errno, 1});
    int exit_code = spawn_errno ? EXIT_FAILURE : supervise_child(child, control);
    if (options->temporary_directory)
        remove_directory_tree(options->temporary_directory);
    _exit(exit_code);
}
