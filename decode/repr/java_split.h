// Splits a container's text at the separators outside nested brackets.
#pragma once

#include "base/slice.h"

typedef struct {
    Slice rest, separator;
    bool in_parentheses;
    bool done;
    bool unbalanced;             // the items returned so far are invalid
    bool has_unterminated_block; // disables the search for further quoted blocks
} JavaSplitter;

// `separator` starts with a comma or a line feed; `opener` is the bracket around the text.
static inline JavaSplitter splitter_init(Slice text, Slice separator, char opener) {
    return (JavaSplitter){text, separator, opener == '(', .done = text.size == 0};
}

static inline bool is_bracket_pair(char opener, char closer) {
    return opener == '(' ? closer == ')' : (opener == '[' || opener == '{') && closer == opener + 2;
}

// Returns false after the last item, or if the brackets are unbalanced.
bool splitter_next_item(JavaSplitter *splitter, Slice *item);

// Returns the offset of `separator` if it occurs once in `text`, or once outside all brackets.
// Otherwise returns SLICE_NOT_FOUND.
size_t find_unique_separator(Slice text, Slice separator);

// Returns the size of the Java identifier that `text` starts with, or 0.
size_t measure_java_identifier(Slice text);
