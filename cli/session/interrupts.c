// Deferred handling of SIGINT, SIGTERM and SIGHUP, for commands that must clean up.
#include "cli/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

// Global because a signal handler has no context parameter.
static volatile sig_atomic_t wake_descriptor, caught_signal;

static void on_signal(int number) {
    int saved = errno;
    caught_signal = number;
    while (write(wake_descriptor, "", 1) < 0 && errno == EINTR)
        continue;
    errno = saved;
}

void cli_catch_interrupts(Cli *cli) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    int pipe_descriptors[2];
    if (pipe(pipe_descriptors) != 0)
        return;
    fcntl(pipe_descriptors[0], F_SETFD, FD_CLOEXEC);
    fcntl(pipe_descriptors[1], F_SETFD, FD_CLOEXEC);
    cli->interrupt_descriptor = pipe_descriptors[0];
    wake_descriptor = pipe_descriptors[1];
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND},
                     previous_action;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        // Keep SIGHUP ignored under nohup.
        sigaction(signals[i], nullptr, &previous_action);
        if (signals[i] != SIGHUP || previous_action.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, nullptr);
    }
}

int cli_acknowledge_interrupt(const Cli *cli) {
    char byte;
    return read(cli->interrupt_descriptor, &byte, 1) == 1 ? caught_signal : SIGTERM;
}

void cli_clear_interrupt(Cli *cli) {
    cli->interrupt_descriptor = -1;
}

void cli_reraise_signal(const Cli *cli) {
    if (cli->interrupt_descriptor >= 0 && caught_signal)
        raise(caught_signal);
}
