// Maps keys to actions. One table defines the bindings, the help view and the manual.
#pragma once

#include "base/slice.h"
#include "tui/bindings/view_table.h"

#define VIEW_ACTION(action, ...) action,

typedef enum {
    ACTION_NONE,
    ACTION_DOWN,
    ACTION_UP,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_HALF_PAGE_DOWN,
    ACTION_HALF_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_PAGE_UP,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_NEXT_PANE,
    ACTION_PREVIOUS_PANE,
    ACTION_OPEN,
    ACTION_BACK,
    ACTION_CLOSE,

    ACTION_NEXT_EXCEPTION,

    ACTION_UPSTREAM,
    ACTION_DOWNSTREAM,
    ACTION_PREVIOUS_SAMPLE,
    ACTION_NEXT_SAMPLE,

    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_FILTER,
    ACTION_FILTER_BY_VALUE,
    ACTION_TRACE_VALUE,
    ACTION_SINCE,
    ACTION_UNTIL,
    ACTION_ONLY_FAILED,
    ACTION_ALL_STEPS,
    ACTION_SORT,

    ACTION_FOLD,
    ACTION_FOLD_ALL,
    ACTION_UNFOLD_ALL,
    ACTION_NEXT_FORM,
    ACTION_PAGER,

    ACTION_MARK,
    ACTION_CLEAR_MARKS,
    ACTION_EXPORT,
    ACTION_COPY_VALUE,
    ACTION_COPY_PATH,
    ACTION_COPY_RECORD,

    ACTION_REFRESH,
    ACTION_LOAD_MORE,
    ACTION_RERUN,
    ACTION_FOLLOW,
    ACTION_HELP,
    ACTION_REDRAW,
    ACTION_SUSPEND,
    ACTION_QUIT,

    VIEW_TABLE(VIEW_ACTION, VIEW_ACTION, VIEW_ACTION) ACTION_COUNT
} Action;

// `key` is a character, or a name such as Space, Down or Ctrl-D.
Action find_bound_action(Slice key);
// Returns the first key bound to `action`.
Slice get_primary_key(Action action);
// Returns the text that `key` inserts into a prompt, or a null slice.
Slice get_key_text(Slice key);

// A binding as the help view and the manual list it.
typedef struct {
    const char *section;
    const char *keys; // separated by spaces: "j Down"
    const char *help;
} KeyHelp;

// Bindings of one section are adjacent. Returns false if `index` is past the last one.
bool get_key_help(size_t index, KeyHelp *key);
