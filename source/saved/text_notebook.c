// Rewrites the traceback that IPython and Jupyter print into Python's own form.
#include "source/saved/text.h"

// Of `File a.py:12, in f(x)`, `Cell In[3], line 5` and the older `a.py in f(x)`.
static bool parse_location(SavedReader *reader, Slice line, NotebookTrace *trace) {
    static LazyRegex file_regex = {.source =
                                       "^File \\K.+?(?=:\\d+(?:, in |$))|^(?:Cell|Input) "
                                       "In ?\\[\\d+\\](?=, )|^[^\\s:]+(?= in [\\w<.>]+(?:\\(|$))"};
    static LazyRegex function_regex = {.source = " in \\K[\\w<.>]+(?=\\(|$)"};
    Slice file, function = S("<module>");
    if (!saved_find_regex(reader, &file_regex, line, &file))
        return false;
    saved_find_regex(reader, &function_regex, line, &function);
    trace->file.size = trace->function.size = 0;
    buffer_append(&trace->file, file);
    buffer_append(&trace->function, function);
    return true;
}

bool consume_notebook_line(SavedReader *reader, Slice line, NotebookTrace *trace) {
    static LazyRegex header = {.source = "^\\w+ +Traceback \\(most recent call last\\)\\s*$",
                               .needle = "Traceback"};
    static LazyRegex current_line = {.source = "^-*> *\\K\\d+"};
    Slice number;
    if (saved_find_regex(reader, &header, line, nullptr)) {
        trace->is_active = true;
        text_reader_add_line(reader, S("Traceback (most recent call last):"));
    } else if (trace->is_active && saved_find_regex(reader, &current_line, line, &number)) {
        Slice code = slice_trim(slice_from_range(slice_get_end(number), slice_get_end(line)));
        text_reader_add_line(reader, arena_format(&reader->arena, "  File \"%s\", line %.*s, in %s",
                                                  buffer_get_text(&trace->file), SLICE_ARG(number),
                                                  buffer_get_text(&trace->function)));
        text_reader_add_line(reader, arena_format(&reader->arena, "    %.*s", SLICE_ARG(code)));
    } else if (trace->is_active && line.size && !is_space(*line.data)) {
        trace->is_active = parse_location(reader, line, trace);
    }
    return trace->is_active;
}
