// A child process that cannot outlive dfpeek. A supervisor process runs it in a new session, and
// ends it and all its descendants when it exits, when it is stopped, and when dfpeek dies.
#pragma once

#include "base/event_loop.h"

typedef struct Child Child;

typedef struct {
    char *const *arguments; // ends with nullptr; the first is looked up in PATH
    char *const *variables; // NAME=value overrides, ending with nullptr; may be nullptr
    bool reads_input;       // inherits standard input instead of /dev/null
    bool merges_output;     // standard error shares the pipe of standard output
    // Removed with its contents after the last descendant has ended; may be nullptr.
    const char *temporary_directory;
    void *context;
    // `descriptor` is STDOUT_FILENO or STDERR_FILENO. Must not free the child.
    void (*on_output)(void *context, int descriptor, Slice bytes);
    // Follows all output. `exit_code` is 128 + N after signal N. May free the child.
    void (*on_exit)(void *context, int exit_code);
} ChildOptions;

// Returns nullptr if the program cannot be executed.
[[nodiscard]] Child *child_start(EventLoop *loop, const ChildOptions *options, Error *error);
// Sends `signal_number` to the child and its descendants, and SIGKILL after two seconds.
void child_stop(Child *child, int signal_number);
// Stops a running child with SIGTERM and waits for it, without callbacks. Accepts nullptr.
void child_free(Child *child);
