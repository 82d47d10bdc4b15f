#include "job/logs/slow_step.h"

typedef struct {
    const char *start, *end; // an empty `end` is the end of the line
} Delimiters;

static const struct {
    const char *phrase;
    SlowStepKind kind;
} phrases[] = {
    {"Operation ongoing ", SLOW_STUCK},
    {"Processing stuck ", SLOW_STUCK},
    {"Processing of an element in ", SLOW_TIMED_OUT},
    {"A hot key ", SLOW_HOT_KEY},
};

static const Delimiters step_delimiters[] = {
    {"name=", ", state="},
    {" in step ", " for at least "},
    {" in step ", " without returning"},
    {" in step ", " with age of "},
    {" in step ", " has exceeded "},
    {" in transform ", " for at least "},
    {" in transform ", " has exceeded "},
};

static const Delimiters duration_delimiters[] = {
    {" for at least ", " without "},
    {" for at least ", ""},
    {" for over ", " in state "},
    {" for over ", " without "},
    {" timeout of ", " without "},
    {" timeout of ", ". "},
    {" timeout of ", ""},
    {" with age of ", ". "},
    {" with age of ", ""},
};

static const Delimiters key_delimiters[] = {{"A hot key ", " was detected in step "}};

// Returns the text between the first pair of `delimiters` that `line` has, without its quotes.
static Slice find_between(Slice line, const Delimiters *delimiters, size_t count) {
    for (; count > 0; count--, delimiters++) {
        size_t start = slice_find(line, make_slice(delimiters->start));
        if (start == SLICE_NOT_FOUND)
            continue;
        Slice text = slice_skip(line, start + strlen(delimiters->start));
        size_t end = *delimiters->end ? slice_find(text, make_slice(delimiters->end)) : text.size;
        if (end == SLICE_NOT_FOUND)
            continue;
        text = slice_limit(text, end);
        if (!*delimiters->end)
            slice_strip_suffix(&text, S("."));
        if (text.size >= 2 && text.data[0] == '\'' && slice_strip_suffix(&text, S("'")))
            text = slice_skip(text, 1);
        return text;
    }
    return (Slice){};
}

const SlowStepWarning *parse_slow_step_warning(Slice text, Arena *arena) {
    Slice line = slice_trim(get_first_line(text));
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        size_t start = slice_find(line, make_slice(phrases[i].phrase));
        if (start == SLICE_NOT_FOUND)
            continue;
        line = slice_skip(line, start);
        SlowStepWarning *warning = ARENA_NEW(arena, SlowStepWarning);
        *warning = (SlowStepWarning){
            phrases[i].kind, find_between(line, step_delimiters, COUNT_OF(step_delimiters)),
            find_between(line, key_delimiters, COUNT_OF(key_delimiters)), 0};
        if (!parse_duration(find_between(line, duration_delimiters, COUNT_OF(duration_delimiters)),
                            &warning->duration))
            warning->duration = 0;
        return warning;
    }
    return nullptr;
}
