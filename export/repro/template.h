// Expands the files in templates/, which are valid source files with directives in comments:
//
//   dfpeek: if A B    The lines up to the next directive need feature A or B. After code, the
//                     directive applies to that line only.
//   dfpeek: always    The lines up to the next directive are unconditional.
//   dfpeek: insert …  Generated text replaces the lines up to the next directive.
//
// Omitting a line also omits the blank lines before it, unless the directive is on that line.
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *name;
    unsigned bits;
} TemplateFeature;
#define FEATURE(bits) {#bits, bits}

typedef struct {
    Slice rest;
    const TemplateFeature *features; // ends with an empty row
} TemplateReader;

// Appends the template up to its next `insert` directive, or to its end.
void template_append_next(Buffer *out, TemplateReader *reader, unsigned features);
