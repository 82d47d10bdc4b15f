// The options: one table for parsing, --help, the man page and the completions.
#pragma once

#include <stdint.h>

typedef enum {
    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_FORCE,
    OPTION_WITH_TEXT,
    OPTION_ID,
    OPTION_STEP,
    OPTION_PCOLLECTION,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_GREP,
    OPTION_WHERE,
    OPTION_SEVERITY,
    OPTION_LOG,
    OPTION_STATE,
    OPTION_NAME,
    OPTION_LABEL,
    OPTION_SORT,
    OPTION_FOLD,
    OPTION_LIMIT,
    OPTION_FOLLOW,
    OPTION_WAIT,
    OPTION_DURATION,
    OPTION_FORCE_LOCAL,
    OPTION_PRISM,
    OPTION_JOB_ENDPOINT,
    OPTION_BASELINE,
    OPTION_USER_CODE,
    OPTION_EXIT_CODE,
    OPTION_VALUES,
    OPTION_REDACT,
    OPTION_KEEP,
    OPTION_SHOW_SECRETS,
    OPTION_THEME,
    OPTION_MOUSE,
    OPTION_SAMPLES,
    OPTION_LAYOUT,
    OPTION_CODER,
    OPTION_DESCRIPTOR_SET,
    OPTION_PIPELINE,
    OPTION_INPUT,
    OPTION_CONTEXT,
    OPTION_PROJECT,
    OPTION_REGION,
    OPTION_VERBOSE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} OptionId;

typedef struct {
    const char *name;
    const char *argument; // placeholder in --help; nullptr for a flag
    const char *help;
    char letter;
    const char *choices; // for completion, separated by spaces
} Option;

extern const Option option_table[OPTION_COUNT];

typedef uint64_t OptionSet;
#define OPTION(name) ((OptionSet)1 << OPTION_##name)
#define OPTIONS_ALWAYS                                                                             \
    (OPTION(PROJECT) | OPTION(REGION) | OPTION(SHOW_SECRETS) | OPTION(VERBOSE) | OPTION(HELP) |    \
     OPTION(VERSION))
// Options for loading a job's samples, and for filtering them.
#define OPTIONS_READING                                                                            \
    (OPTION(SAMPLES) | OPTION(LAYOUT) | OPTION(CODER) | OPTION(DESCRIPTOR_SET) | OPTION(REDACT) |  \
     OPTION(KEEP) | OPTION(USER_CODE))
#define OPTIONS_QUERY                                                                              \
    (OPTION(STEP) | OPTION(PCOLLECTION) | OPTION(SINCE) | OPTION(UNTIL) | OPTION(GREP) |           \
     OPTION(WHERE))
#define OPTIONS_JOB_FILTER (OPTION(STATE) | OPTION(NAME) | OPTION(LABEL))
