#include "tui/bindings/keys.h"

#include "base/utf8.h"

typedef struct {
    Action action;
    const char *keys, *help;
    const char *section; // set only on a heading row, which has no keys
} KeyBinding;

#define KEY(name, keys, help) {ACTION_##name, keys, help, nullptr}
#define VIEW_KEY(action, keys, title, create, help) {action, keys, help, nullptr},
#define SKIP_VIEW(...)

static const KeyBinding bindings[] = {
    {.section = "Move"},
    KEY(DOWN, "j Down", "Down"),
    KEY(UP, "k Up", "Up"),
    KEY(LEFT, "h Left", "Previous column; in a tree, fold or go to the parent"),
    KEY(RIGHT, "l Right", "Next column; in a tree, unfold"),
    KEY(HALF_PAGE_DOWN, "Ctrl-D", "Half a page down"),
    KEY(HALF_PAGE_UP, "Ctrl-U", "Half a page up"),
    KEY(PAGE_DOWN, "PgDn Ctrl-F", "A page down"),
    KEY(PAGE_UP, "PgUp Ctrl-B", "A page up"),
    KEY(FIRST, "g Home", "First row"),
    KEY(LAST, "G End", "Last row"),
    KEY(NEXT_PANE, "Tab", "Next pane"),
    KEY(PREVIOUS_PANE, "Shift-Tab", "Previous pane"),
    KEY(OPEN, "Enter", "Open; in a profile, show the samples with this value"),
    KEY(BACK, "Esc Backspace", "Clear the search or filter, else go back"),
    KEY(CLOSE, "q", "Go back; from the first view, quit"),

    {.section = "Go to"},
    // clang-format off
    VIEW_TABLE(VIEW_KEY, VIEW_KEY, SKIP_VIEW)
    KEY(NEXT_EXCEPTION, "e", "Next exception"),
    VIEW_TABLE(SKIP_VIEW, SKIP_VIEW, VIEW_KEY)
    KEY(UPSTREAM, "<", "Upstream; in a Java failure, the element one step earlier"),
    // clang-format on
    KEY(DOWNSTREAM, ">", "Downstream"),
    KEY(PREVIOUS_SAMPLE, "[", "Previous sample or failing input"),
    KEY(NEXT_SAMPLE, "]", "Next sample or failing input"),

    {.section = "Find"},
    KEY(SEARCH, "/", "Search as you type; letter case counts if you type a capital"),
    KEY(NEXT_MATCH, "n", "Next match"),
    KEY(PREVIOUS_MATCH, "N", "Previous match"),
    KEY(FILTER, "f", "Filter samples, in the language of --where"),
    KEY(FILTER_BY_VALUE, "=", "Only samples with the value under the cursor"),
    KEY(TRACE_VALUE, "*", "Search all steps for the value under the cursor"),
    KEY(SINCE, "t", "Only samples since a date, a time or 15m ago"),
    KEY(UNTIL, "T", "Only samples until then"),
    KEY(ONLY_FAILED, "!", "Only exception samples, or only warnings and errors"),
    KEY(ALL_STEPS, "a", "All steps, or this PCollection again"),
    KEY(SORT, "s", "Sort by this column: ascending, descending, unsorted"),

    {.section = "Read"},
    KEY(FOLD, "Space", "Fold or unfold"),
    KEY(FOLD_ALL, "z", "Fold everything"),
    KEY(UNFOLD_ALL, "Z", "Unfold everything"),
    KEY(NEXT_FORM, "v", "An element as a tree, as stored text or as hex"),
    KEY(PAGER, "o", "Open in $PAGER"),

    {.section = "Take away"},
    KEY(MARK, "m", "Mark or unmark a sample"),
    KEY(CLEAR_MARKS, "M", "Unmark all"),
    KEY(EXPORT, "x", "Export this sample, the marked ones, all that are listed, or the diagnosis"),
    KEY(COPY_VALUE, "y", "Copy the value under the cursor"),
    KEY(COPY_PATH, "P", "Copy its path"),
    KEY(COPY_RECORD, "Y", "Copy the diagnosis as Markdown, the sample's record, or the whole page"),

    {.section = "Program"},
    KEY(REFRESH, "r", "Read the job or the list of jobs again"),
    KEY(LOAD_MORE, "L", "Load more sample files, of a job that has too many to load at once"),
    KEY(RERUN, "R", "With dfpeek run, run the command again and compare"),
    KEY(FOLLOW, "F", "Start or stop following a running job"),
    KEY(HELP, "?", "Help"),
    KEY(REDRAW, "Ctrl-L", "Draw the screen again"),
    KEY(SUSPEND, "Ctrl-Z", "Suspend"),
    KEY(QUIT, "Q Ctrl-C", "Quit"),
};

Action find_bound_action(Slice key) {
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        for (Slice keys = make_slice(bindings[i].keys), bound; slice_split(&keys, ' ', &bound);)
            if (slice_equal(bound, key))
                return bindings[i].action;
    return ACTION_NONE;
}

Slice get_primary_key(Action action) {
    Slice key = {};
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        if (bindings[i].action == action) {
            Slice keys = make_slice(bindings[i].keys);
            slice_split(&keys, ' ', &key);
        }
    return key;
}

Slice get_key_text(Slice key) {
    if (slice_equal(key, S("Space")))
        return S(" ");
    uint32_t code_point;
    return key.size && utf8_decode(key, &code_point) == key.size ? key : (Slice){};
}

bool get_key_help(size_t index, KeyHelp *key) {
    const char *section = nullptr;
    for (const KeyBinding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++) {
        section = binding->section ? binding->section : section;
        if (binding->keys && index-- == 0) {
            *key = (KeyHelp){section, binding->keys, binding->help};
            return true;
        }
    }
    return false;
}
