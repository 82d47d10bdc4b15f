// Parses Python tracebacks. Each exception of a chain is a section, the earliest first. The members
// of an exception group follow it, behind a gutter of bars.
#include "decode/traces/languages.h"

// Python itself prints no deeper than 10.
#define MAX_GROUP_DEPTH 16
#define NONE SIZE_MAX

typedef enum { LINK_NONE, LINK_CAUSE, LINK_CONTEXT } ChainLink;

typedef struct {
    Exception exception;
    ChainLink link;
    size_t previous;     // the section that `link` leads to
    size_t first_member; // of an exception group
    size_t next_member;
} TracebackSection;

// The top level, or the members of one exception group.
typedef struct {
    size_t group;
    size_t last;           // in the member that is being read
    size_t earlier_member; // the last section of the member before it
} GroupLevel;

typedef struct {
    Trace *trace;
    Arena *arena;
    TracebackSection *sections;
    size_t count;
    GroupLevel levels[MAX_GROUP_DEPTH];
    size_t level;
    size_t
        gutter; // its column at the top level; NONE until a rule, as a first line loses its indent
    enum { BETWEEN_SECTIONS, IN_FRAMES, IN_MESSAGE, IN_NOTES } state;
    ChainLink link;
    size_t frame_indent;
    Slice source_line; // with its indent; absent once the frame's next line has passed
    bool expects_source;
} PythonTraceReader;

bool parse_python_frame(Slice line, StackFrame *frame) {
    line = slice_skip(line, measure_indent(line));
    if (!slice_strip_prefix(&line, S("File \"")))
        return false;
    size_t end = slice_find(line, S("\", line "));
    if (end == SLICE_NOT_FOUND)
        return false;
    *frame = (StackFrame){.file = slice_limit(line, end)};
    line = slice_skip(line, end + strlen("\", line "));
    consume_decimal(&line, &frame->line);
    slice_strip_prefix(&line, S(",")); // faulthandler prints none
    if (slice_strip_prefix(&line, S(" in ")))
        frame->function = slice_trim_end(line, is_space);
    return true;
}

static Exception *get_current_exception(PythonTraceReader *reader) {
    return &reader->sections[reader->count - 1].exception;
}

static void begin_section(PythonTraceReader *reader) {
    GroupLevel *level = &reader->levels[reader->level];
    ChainLink link = level->last == NONE ? LINK_NONE : reader->link;
    ARENA_PUSH(reader->arena, reader->sections, reader->count,
               (TracebackSection){.link = link, .previous = level->last, NONE, NONE});
    level->last = reader->count - 1;
    if (level->earlier_member != NONE)
        reader->sections[level->earlier_member].next_member = level->last;
    else if (level->group != NONE)
        reader->sections[level->group].first_member = level->last;
    reader->link = LINK_NONE;
    reader->state = IN_FRAMES;
    reader->frame_indent = 1;
    reader->expects_source = false;
    reader->source_line = (Slice){};
}

static size_t compute_level(const PythonTraceReader *reader, size_t column) {
    return column > reader->gutter ? (column - reader->gutter) / 2 : 0;
}

// A rule such as "+-+---- 1 ----" opens a group's first member, and "+---- 2 ----" the next.
static void read_rule(PythonTraceReader *reader, Slice rule, size_t column) {
    if (reader->gutter == NONE)
        reader->gutter = column;
    size_t level = MIN_OF(compute_level(reader, column), reader->level);
    if (slice_starts_with(rule, S("+-+")) && level + 1 < MAX_GROUP_DEPTH) {
        reader->levels[level + 1] = (GroupLevel){reader->levels[level].last, NONE, NONE};
        level++;
    } else if (level > 0 && reader->levels[level].last != NONE) {
        reader->levels[level].earlier_member = reader->levels[level].last;
        reader->levels[level].last = NONE;
    }
    reader->level = level;
    reader->state = BETWEEN_SECTIONS;
}

// Returns false if `line` is a rule, which has no content.
static bool consume_gutter(PythonTraceReader *reader, Slice *line) {
    size_t column = measure_indent(*line);
    Slice rest = slice_skip(*line, column);
    if (slice_starts_with(rest, S("+--")) || slice_starts_with(rest, S("+-+-"))) {
        read_rule(reader, rest, column);
        return false;
    }
    if (slice_strip_prefix(&rest, S("|"))) {
        reader->level = MIN_OF(compute_level(reader, column), reader->level);
        slice_strip_prefix(&rest, S(" "));
        *line = rest;
    } else if (rest.size) {
        reader->level = 0;
    }
    return true;
}

// Python 3.11 underlines a subscript as ~~~^^^, and a call or an operand as ^^^.
static void read_underline(StackFrame *frame, Slice source_line, Slice underline) {
    size_t start = measure_indent(underline);
    underline = slice_trim_end(underline, is_space);
    for (size_t i = start; i < underline.size; i++)
        if (underline.data[i] != '^' && underline.data[i] != '~')
            return;
    if (start < underline.size && start > measure_indent(source_line) &&
        underline.size <= source_line.size)
        frame->underlined =
            slice_from_range(source_line.data + start, source_line.data + underline.size);
    else if (start == measure_indent(source_line) && underline.size <= source_line.size)
        frame->underlined = slice_limit(frame->source, underline.size - start);
}

static bool is_exception_header(Slice line) {
    Exception exception;
    return split_header(line, &exception) &&
           (is_exception_name(exception.type) || is_class_name(exception.type));
}

// Without indentation, only the line's syntax distinguishes the exception from source code.
static bool is_end_of_frames(const PythonTraceReader *reader, Slice line) {
    size_t indent = measure_indent(line);
    if (reader->frame_indent > 0)
        return indent < reader->frame_indent && indent < line.size;
    // A statement may span several lines, of which one may be a lone variable.
    Exception exception;
    return indent == 0 && (is_exception_header(line) ||
                           (!reader->expects_source && split_header(line, &exception) &&
                            (exception.message.size || *line.data < 'a')));
}

static void read_exception(PythonTraceReader *reader, Slice line) {
    line = slice_trim(line);
    Exception *exception = get_current_exception(reader);
    if (!split_header(line, exception))
        exception->message = line;
    // Python prints no colon for an empty message.
    reader->state = exception->type.size == line.size ? IN_NOTES : IN_MESSAGE;
}

// Keeps the innermost frames, which Python prints last. Keeping just over half of the capacity
// prevents ARENA_PUSH from reallocating.
static void drop_outer_frames(Exception *exception) {
    const size_t kept = MIN_KEPT_FRAMES / 2 + 1;
    memmove(exception->frames, exception->frames + exception->frame_count - kept,
            kept * sizeof(StackFrame));
    exception->frame_count = kept;
}

static void read_frame_line(PythonTraceReader *reader, Slice line) {
    Exception *exception = get_current_exception(reader);
    StackFrame frame;
    if (parse_python_frame(line, &frame)) {
        if (!may_add_frame(reader->trace, exception))
            drop_outer_frames(exception);
        ARENA_PUSH(reader->arena, exception->frames, exception->frame_count, frame);
        reader->frame_indent = measure_indent(line);
        reader->expects_source = true;
        reader->source_line = (Slice){};
    } else if (is_end_of_frames(reader, line)) {
        read_exception(reader, line);
    } else if (reader->expects_source && measure_indent(line) < line.size) {
        reader->expects_source = false;
        if (!slice_starts_with(slice_trim(line), S("[Previous line repeated"))) {
            reader->source_line = line;
            exception->frames[exception->frame_count - 1].source = slice_trim(line);
        }
    } else if (reader->source_line.data) {
        read_underline(&exception->frames[exception->frame_count - 1], reader->source_line, line);
        reader->source_line = (Slice){};
    }
}

// Skips whitespace and gutter bars.
static Slice skip_to_content(Slice following) {
    while (following.size && (is_space(*following.data) || *following.data == '|'))
        following = slice_skip(following, 1);
    return following;
}

// A message may quote one of these sentences, so it counts only before another exception.
static ChainLink parse_link(Slice content, Slice following) {
    ChainLink link = slice_equal(content, S(PYTHON_CAUSE))     ? LINK_CAUSE
                     : slice_equal(content, S(PYTHON_CONTEXT)) ? LINK_CONTEXT
                                                               : LINK_NONE;
    if (link == LINK_NONE)
        return link;
    following = skip_to_content(following);
    Slice next = get_first_line(following);
    bool has_next_exception = slice_ends_with(slice_trim_end(next, is_space), S(PYTHON_HEADER)) ||
                              slice_starts_with(S(PYTHON_HEADER), following) ||
                              is_exception_header(next);
    return has_next_exception ? link : LINK_NONE;
}

static bool is_truncated_link(Slice content, Slice following) {
    return !following.size && content.size >= 4 &&
           (slice_starts_with(S(PYTHON_CAUSE), content) ||
            slice_starts_with(S(PYTHON_CONTEXT), content));
}

// A log prefix may precede the header, but a message or a source line may also end with it.
static bool is_traceback_start(const PythonTraceReader *reader, Slice content, Slice following) {
    return slice_strip_suffix(&content, S(PYTHON_HEADER)) &&
           (!content.size || reader->state == BETWEEN_SECTIONS ||
            slice_starts_with(skip_to_content(following), S("File \"")));
}

// An exception that was never raised has no traceback. As a group member or a cause, it may have
// any name.
static bool is_unraised(const PythonTraceReader *reader, Slice content, Slice following) {
    Exception exception;
    return is_exception_header(content) ||
           (split_header(content, &exception) &&
            (reader->level > 0 || slice_starts_with(skip_to_content(following), S(PYTHON_CAUSE))));
}

static void read_line(PythonTraceReader *reader, Slice line, Slice following) {
    Slice content = slice_trim(line);
    ChainLink link = parse_link(content, following);
    StackFrame frame;
    if (is_traceback_start(reader, content, following)) {
        begin_section(reader);
    } else if (link != LINK_NONE || is_truncated_link(content, following)) {
        reader->link = link == LINK_NONE ? LINK_CONTEXT : link;
        reader->state = BETWEEN_SECTIONS;
    } else if (reader->state == IN_FRAMES) {
        read_frame_line(reader, line);
    } else if (reader->state == IN_MESSAGE) {
        Slice *message = &get_current_exception(reader)->message;
        if (content.size)
            *message =
                message->size ? slice_from_range(message->data, slice_get_end(content)) : content;
    } else if (reader->state == IN_NOTES) {
        return;
    } else if (parse_python_frame(line, &frame)) {
        begin_section(reader);
        read_frame_line(reader, line);
    } else if (is_unraised(reader, content, following)) {
        begin_section(reader);
        read_exception(reader, content);
    }
}

// Beam's annotation makes repr() change a key's quotes from 'k' to "k [while running 'x']".
static void restore_quotes(char *message, size_t closing) {
    for (size_t at = closing; at-- > 0 && message[at] != '\'';)
        if (message[at] == '"') {
            message[at] = message[closing] = '\'';
            return;
        }
}

// A step's own name may hold a subscript: Write['a']
static size_t find_annotation_end(Slice text) {
    size_t depth = 0;
    for (size_t at = 0; at + 1 < text.size; at++)
        if (text.data[at] == '[' && text.data[at + 1] == '\'')
            depth++;
        else if (text.data[at] == '\'' && text.data[at + 1] == ']' && depth-- == 0)
            return at;
    return SLICE_NOT_FOUND;
}

// Removes Beam's annotations from `message`. Returns the step in the first one, or an absent slice.
static Slice remove_annotations(Slice *message, Arena *arena) {
    Slice step = {}, rest = *message;
    char *kept = nullptr;
    size_t size = 0, closing = 0;
    for (size_t at; (at = slice_find(rest, S(PYTHON_ANNOTATION))) != SLICE_NOT_FOUND;) {
        Slice before = slice_limit(rest, at);
        slice_strip_suffix(&before, S(" "));
        rest = slice_skip(rest, at + strlen(PYTHON_ANNOTATION));
        size_t end = find_annotation_end(rest);
        kept = kept ? kept : arena_alloc(arena, message->size);
        memcpy(kept + size, before.data, before.size);
        size += before.size;
        if (!step.data) {
            step = slice_limit(rest, end == SLICE_NOT_FOUND ? 0 : end);
            closing = size;
        }
        rest = slice_skip(rest, end == SLICE_NOT_FOUND ? end : end + 2);
    }
    if (!kept)
        return step;
    memcpy(kept + size, rest.data, rest.size);
    size += rest.size;
    if (closing < size && kept[closing] == '"')
        restore_quotes(kept, closing);
    *message = slice_trim((Slice){kept, size});
    slice_strip_prefix(&step, S("\\"));
    slice_strip_prefix(&step, S("'"));
    slice_strip_suffix(&step, S("\\"));
    return step;
}

static bool was_reraised(const Exception *exception) {
    for (size_t i = 0; i < exception->frame_count; i++)
        if (slice_ends_with(exception->frames[i].function, S("_reraise_augmented")))
            return true;
    return slice_contains(exception->message, S(PYTHON_ANNOTATION));
}

// The word before the message's colon is a type if it has an exception name or the source line
// raises it.
static bool has_original_type(const Exception *wrapper) {
    Exception original;
    if (!split_header(wrapper->message, &original))
        return false;
    Slice source = wrapper->frame_count ? wrapper->frames->source : (Slice){};
    return is_exception_header(wrapper->message) ||
           (slice_strip_prefix(&source, S("raise ")) &&
            slice_equal(get_short_type_name(slice_limit(source, slice_find(source, S("(")))),
                        get_short_type_name(original.type)));
}

void undo_python_reraise(Exception *exception, Trace *trace, Arena *arena) {
    bool may_be_wrapped = slice_equal(exception->type, S("RuntimeError")) &&
                          (was_reraised(exception) || exception->frame_count == 0);
    Slice step = remove_annotations(&exception->message, arena);
    if (step.size)
        trace->step = step;
    if (may_be_wrapped && has_original_type(exception) &&
        !slice_contains(exception->message, S("\tat ")))
        split_header(exception->message, exception);
}

// Beam re-raises the same type, or a RuntimeError if it cannot construct that type.
static bool is_reraise_of_previous(const TracebackSection *sections,
                                   const TracebackSection *section) {
    const Exception *exception = &section->exception;
    if (section->link != LINK_CONTEXT || !was_reraised(exception))
        return false;
    Slice earlier = sections[section->previous].exception.type;
    return slice_starts_with(earlier, exception->type) ||
           slice_starts_with(S("RuntimeError"), exception->type) || !earlier.size;
}

static Exception finish_exception(Exception exception, Trace *trace, Arena *arena) {
    reverse_frames(&exception);
    undo_python_reraise(&exception, trace, arena);
    return exception;
}

static void add_related(Trace *trace, ExceptionRelation relation, Exception exception,
                        Arena *arena) {
    RelatedException related = {relation, finish_exception(exception, trace, arena)};
    ARENA_PUSH(arena, trace->related, trace->related_count, related);
}

static void add_related_members(const TracebackSection *sections, size_t member, Trace *trace,
                                Arena *arena) {
    for (; member != NONE; member = sections[member].next_member)
        if (sections[member].first_member == NONE)
            add_related(trace, RELATED_SIBLING, sections[member].exception, arena);
        else
            add_related_members(sections, sections[member].first_member, trace, arena);
}

static void build_chain(const TracebackSection *sections, size_t at, Trace *trace, Arena *arena) {
    while (at != NONE) {
        const TracebackSection *section = &sections[at];
        bool is_truncated = !section->exception.type.size;
        trace->partial |= is_truncated;
        at = section->previous;
        if ((is_truncated && at != NONE && section->link != LINK_CAUSE) ||
            is_reraise_of_previous(sections, section)) {
            Exception repeated = section->exception;
            undo_python_reraise(&repeated, trace, arena);
            continue;
        }
        Exception exception = finish_exception(section->exception, trace, arena);
        ARENA_PUSH(arena, trace->chain, trace->chain_count, exception);
        if (section->first_member != NONE) {
            at = section->first_member;
            add_related_members(sections, sections[at].next_member, trace, arena);
        } else if (section->link != LINK_CAUSE) {
            if (section->link == LINK_CONTEXT)
                add_related(trace, RELATED_CONTEXT, sections[at].exception, arena);
            return;
        }
    }
}

void read_python_trace(Slice text, Trace *trace, Arena *arena) {
    PythonTraceReader reader = {
        .trace = trace, .arena = arena, .levels = {{NONE, NONE, NONE}}, .gutter = NONE};
    bool has_groups = slice_contains(text, S("+-+-")) || slice_contains(text, S("+ Exception G"));
    for (Slice rest = text, line;
         slice_split(&rest, '\n', &line) && may_add_exception(trace, reader.count);)
        if (!has_groups || consume_gutter(&reader, &line))
            read_line(&reader, line, rest);
    trace->partial |= reader.link != LINK_NONE || !slice_contains(text, S(PYTHON_HEADER));
    build_chain(reader.sections, reader.levels[0].last, trace, arena);
}
