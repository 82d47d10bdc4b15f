// Archives and containers that dfpeek identifies by their magic numbers and does not read.
#pragma once

#include "base/error.h"

typedef struct UnsupportedFormat UnsupportedFormat;

// A job's temp location also holds staged packages, load files and shuffle data.
typedef enum {
    CONTENT_CODE,    // a package or a program
    CONTENT_UNKNOWN, // samples only if it is among sample files
    CONTENT_SAMPLES, // according to its name or its first bytes
} UnsupportedContent;

typedef struct {
    const UnsupportedFormat *format; // nullptr, with CONTENT_CODE, for any other file
    UnsupportedContent content;
} UnsupportedFile;

// `head` is the start of the file, decompressed.
UnsupportedFile classify_unsupported_file(Slice name, Slice head);
const char *get_unsupported_format_name(const UnsupportedFormat *format);
// Names the format, and advises the command that unpacks it.
Error make_unsupported_format_error(const UnsupportedFormat *format);
