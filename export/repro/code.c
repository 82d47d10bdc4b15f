#include "export/repro/code.h"

#define INDENT 4
// Many items this short, such as numbers, share their lines.
#define SHORT_ITEM 12
#define MANY_ITEMS 12
#define NEVER_FITS 1000

Code *code_new_group(Arena *arena, Slice open, Slice close) {
    Code *code = ARENA_NEW(arena, Code);
    *code = (Code){.open = open, .close = close, .width = open.size + close.size, .weight = 1};
    return code;
}

Code *code_new_atom(Arena *arena, Slice text) {
    return code_new_group(arena, text, S(""));
}

Code *code_new_lines(Arena *arena, Slice text, size_t weight) {
    Code *code = code_new_atom(arena, text);
    code->width = NEVER_FITS;
    code->weight = weight;
    return code;
}

static Slice get_separator(const Code *group) {
    return group->separator.data ? group->separator : S(", ");
}

Code *code_add(Code *group, Code *item) {
    group->width += item->width + (group->count ? get_separator(group).size : 0);
    group->weight += item->weight;
    *(group->count++ ? &group->last->next : &group->first) = item;
    group->last = item;
    item->next = nullptr;
    return group;
}

Code *code_new_call(Arena *arena, const char *name, Code *argument) {
    Code *call = code_new_group(arena, arena_format(arena, "%s(", name), S(")"));
    return argument ? code_add(call, argument) : call;
}

Code *code_join(Arena *arena, Code *left, Slice separator, Code *right) {
    Code *pair = code_new_group(arena, S(""), S(""));
    pair->separator = separator;
    return code_add(code_add(pair, left), right);
}

typedef struct {
    Buffer *out;
    const CodeStyle *style;
    size_t column;
} CodePrinter;

static void print_text(CodePrinter *printer, Slice text) {
    buffer_append(printer->out, text);
    printer->column += text.size;
}

static void start_line(CodePrinter *printer, size_t indent) {
    buffer_push(printer->out, '\n');
    buffer_repeat(printer->out, ' ', indent);
    printer->column = indent;
}

// Reserves one column for a trailing comma.
static bool fits_line(const CodePrinter *printer, size_t width) {
    return printer->column + width < printer->style->columns;
}

static bool shares_lines(const Code *group) {
    for (const Code *item = group->first; item; item = item->next)
        if (item->width > SHORT_ITEM || item->count)
            return false;
    return group->count > MANY_ITEMS;
}

static void print_code(CodePrinter *printer, const Code *code, size_t indent);

static void print_lines(CodePrinter *printer, const Code *group, size_t indent) {
    bool shares = shares_lines(group);
    for (const Code *item = group->first; item; item = item->next) {
        if (shares && item != group->first && fits_line(printer, item->width + 1))
            print_text(printer, S(" "));
        else
            start_line(printer, indent + INDENT);
        print_code(printer, item, indent + INDENT);
        if (item->next || printer->style->closes_on_own_line)
            print_text(printer, S(","));
    }
    if (printer->style->closes_on_own_line)
        start_line(printer, indent);
}

static void print_code(CodePrinter *printer, const Code *code, size_t indent) {
    bool breaks = code->count && !code->separator.data && !fits_line(printer, code->width);
    print_text(printer, code->open);
    if (breaks)
        print_lines(printer, code, indent);
    for (const Code *item = code->first; item && !breaks; item = item->next) {
        print_code(printer, item, indent);
        print_text(printer, item->next            ? get_separator(code)
                            : code->ends_in_comma ? S(",")
                                                  : S(""));
    }
    print_text(printer, code->close);
}

void code_write(Buffer *out, const Code *code, const CodeStyle *style, size_t indent) {
    print_code(&(CodePrinter){out, style, indent}, code, indent);
}
