#include "tui/terminal/terminal.h"

#include "base/base64.h"
#include "base/file.h"
#include "base/utf8.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

// The bytes of an escape sequence arrive together, even over a slow link.
#define ESCAPE_DELAY_MS 25
#define WHEEL_ROWS 3

static const int loop_signals[] = {SIGWINCH, SIGCONT, SIGHUP, SIGTERM, SIGINT, SIGQUIT};
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};

struct Terminal {
    SCREEN *screen;
    FILE *keyboard;
    int signal_pipe[2];
    struct sigaction loop_before[COUNT_OF(loop_signals)], fatal_before[COUNT_OF(fatal_signals)];
};

// Global because a signal handler has no context parameter.
static Terminal *volatile active_terminal;

static void forward_signal(int number) {
    int saved = errno;
    char byte = (char)number;
    write_fully(active_terminal->signal_pipe[1], (Slice){&byte, 1});
    errno = saved;
}

static void restore_signals(const Terminal *terminal) {
    for (size_t i = 0; i < COUNT_OF(loop_signals); i++)
        sigaction(loop_signals[i], &terminal->loop_before[i], nullptr);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &terminal->fatal_before[i], nullptr);
}

static void on_fatal_signal(int number) {
    restore_signals(active_terminal);
    endwin();
    raise(number);
}

static void catch_signals(Terminal *terminal) {
    active_terminal = terminal;
    struct sigaction action = {.sa_handler = forward_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(loop_signals); i++)
        sigaction(loop_signals[i], &action, &terminal->loop_before[i]);
    action.sa_handler = on_fatal_signal;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &terminal->fatal_before[i]);
}

static void free_terminal(Terminal *terminal) {
    restore_signals(terminal);
    close(terminal->signal_pipe[0]);
    close(terminal->signal_pipe[1]);
    fclose(terminal->keyboard);
    free(terminal);
}

Terminal *terminal_open(Theme theme, bool mouse, Error *error) {
    Terminal *terminal = NEW(Terminal);
    // Standard input may hold the samples, and macOS cannot poll /dev/tty.
    int keys = isatty(STDIN_FILENO) ? STDIN_FILENO : STDOUT_FILENO;
    if (pipe(terminal->signal_pipe) != 0 ||
        !(terminal->keyboard = fdopen(fcntl(keys, F_DUPFD_CLOEXEC, 0), "r"))) {
        error_set_errno(error, "cannot read", "the keyboard");
        free(terminal);
        return nullptr;
    }
    for (int i = 0; i < 2; i++) {
        fcntl(terminal->signal_pipe[i], F_SETFL, O_NONBLOCK);
        fcntl(terminal->signal_pipe[i], F_SETFD, FD_CLOEXEC);
    }
    catch_signals(terminal);
    terminal->screen = newterm(nullptr, stdout, terminal->keyboard);
    if (terminal->screen && !tigetstr("cup")) {
        endwin();
        delscreen(terminal->screen);
        terminal->screen = nullptr;
    }
    if (!terminal->screen) {
        const char *type = getenv("TERM");
        error_set(error, ERROR_FAILED, "cannot draw on a terminal of type '%s'", type ? type : "");
        error_advise(error, "Try again with TERM=xterm-256color.");
        free_terminal(terminal);
        return nullptr;
    }
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    idlok(stdscr, TRUE); // scrolling then sends only the new rows
    set_escdelay(ESCAPE_DELAY_MS);
    theme_install(theme);
    if (mouse) {
        mouseinterval(0);
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, nullptr);
    }
    return terminal;
}

void terminal_close(Terminal *terminal) {
    endwin();
    delscreen(terminal->screen);
    free_terminal(terminal);
}

void terminal_get_watches(const Terminal *terminal, LoopWatch watches[TERMINAL_WATCH_COUNT]) {
    watches[0] = (LoopWatch){.descriptor = fileno(terminal->keyboard)};
    watches[1] = (LoopWatch){.descriptor = terminal->signal_pipe[0]};
}

static const char *get_key_name(wint_t code, bool is_function_key) {
    static const struct {
        bool is_function_key;
        wint_t code;
        const char *name;
    } names[] = {
        {true, KEY_DOWN, "Down"},   {true, KEY_UP, "Up"},
        {true, KEY_LEFT, "Left"},   {true, KEY_RIGHT, "Right"},
        {true, KEY_NPAGE, "PgDn"},  {true, KEY_PPAGE, "PgUp"},
        {true, KEY_HOME, "Home"},   {true, KEY_END, "End"},
        {true, KEY_DC, "Delete"},   {true, KEY_BACKSPACE, "Backspace"},
        {true, KEY_ENTER, "Enter"}, {false, '\r', "Enter"},
        {false, '\n', "Enter"},     {false, '\t', "Tab"},
        {false, ' ', "Space"},      {false, 0x1b, "Esc"},
        {false, 0x7f, "Backspace"}, {true, KEY_BTAB, "Shift-Tab"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].code == code && names[i].is_function_key == is_function_key)
            return names[i].name;
    return nullptr;
}

static void read_mouse(InputEvent *input) {
    MEVENT event;
    if (getmouse(&event) != OK)
        return;
    if (event.bstate & BUTTON1_PRESSED)
        *input = (InputEvent){.kind = INPUT_CLICK, .x = event.x, .y = event.y};
    else if (event.bstate & BUTTON4_PRESSED)
        *input = (InputEvent){.key = "Up", .count = WHEEL_ROWS};
    else if (event.bstate & BUTTON5_PRESSED)
        *input = (InputEvent){.key = "Down", .count = WHEEL_ROWS};
}

// An unknown function key yields `count` 0.
static bool read_key(InputEvent *input) {
    wint_t code;
    int kind = get_wch(&code);
    if (kind == ERR)
        return false;
    const char *name = get_key_name(code, kind == KEY_CODE_YES);
    *input = (InputEvent){.kind = INPUT_KEY, .count = name || kind == OK};
    if (name)
        snprintf(input->key, sizeof input->key, "%s", name);
    else if (kind == OK && code < ' ')
        snprintf(input->key, sizeof input->key, "Ctrl-%c", (char)('@' + code));
    else if (kind == OK)
        utf8_encode((uint32_t)code, input->key);
    else if (code == KEY_MOUSE)
        read_mouse(input);
    return true;
}

static void update_screen_size() {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    terminal_invalidate_screen();
}

bool terminal_read_input(Terminal *terminal, InputEvent *input) {
    char number;
    if (read(terminal->signal_pipe[0], &number, 1) == 1) {
        *input = (InputEvent){.kind = number == SIGWINCH || number == SIGCONT ? INPUT_RESIZE
                                                                              : INPUT_END};
        if (input->kind == INPUT_RESIZE)
            update_screen_size();
        return true;
    }
    // A closed terminal polls as readable forever, and SIGHUP may be sent to another process.
    struct pollfd keyboard = {.fd = fileno(terminal->keyboard), .events = POLLIN};
    if (poll(&keyboard, 1, 0) > 0 && (keyboard.revents & ~POLLIN)) {
        *input = (InputEvent){.kind = INPUT_END};
        return true;
    }
    return read_key(input);
}

void terminal_flush_screen() {
    refresh();
}

void terminal_invalidate_screen() {
    clearok(curscr, TRUE);
}

// The SIGTSTP handler of ncurses restores the terminal modes and sets them again on resume.
void terminal_suspend() {
    kill(0, SIGTSTP);
}

void terminal_set_clipboard(Slice text) {
    CLEANUP(buffer_free) Buffer sequence = {};
    buffer_append(&sequence, S("\033]52;c;"));
    append_base64(&sequence, text);
    buffer_push(&sequence, '\a');
    write_fully(STDOUT_FILENO, buffer_view(&sequence));
}

// Discards SIGINT and SIGQUIT that were received while the pager ran.
static void discard_interrupts(const Terminal *terminal) {
    char numbers[64];
    ssize_t count = read(terminal->signal_pipe[0], numbers, sizeof numbers);
    for (ssize_t i = 0; i < count; i++)
        if (numbers[i] != SIGINT && numbers[i] != SIGQUIT)
            forward_signal(numbers[i]);
}

bool terminal_run_pager(Terminal *terminal, Slice text, Error *error) {
    const char *pager = getenv("PAGER");
    if (!pager || !*pager)
        pager = "less";
    endwin();
    // POSIX defines PAGER as a shell command. The job's text goes only to its input.
    // NOLINTNEXTLINE(bugprone-command-processor,clang-analyzer-optin.taint.GenericTaint)
    FILE *input = popen(pager, "w");
    int status = -1;
    if (input) {
        void (*before)(int) = signal(SIGPIPE, SIG_IGN);
        write_fully(fileno(input), text); // the pager may exit before reading all input
        signal(SIGPIPE, before);
        status = pclose(input);
    }
    discard_interrupts(terminal);
    refresh();
    update_screen_size();
    if (status != -1 && !(WIFEXITED(status) && WEXITSTATUS(status) >= 126))
        return true;
    error_set(error, ERROR_FAILED, "cannot run the pager '%s'", pager);
    return error_advise(error, "Set PAGER to one that is installed.");
}
