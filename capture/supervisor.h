// The process between dfpeek and a child. See child.h.
#pragma once

#include "capture/child.h"

// Call in a forked process. It writes one byte to the socket `control`: 0, or the errno with which
// the child failed to start. A byte from the socket is a signal that stops the child, and the
// socket's end means SIGTERM. Exits with the child's exit code.
[[noreturn]] void run_supervisor(const ChildOptions *options, int control, int output,
                                 int error_output);
void remove_directory_tree(const char *path);
