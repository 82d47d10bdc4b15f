// Links from a document's lines to the samples that they describe.
#pragma once

#include "job/graph/graph.h"
#include "report/document/document.h"

typedef struct {
    const PCollection *pcollection; // nullptr for all
    const char *filter;             // a --where expression
} SampleLink;

// Zero-initialized means empty.
typedef struct {
    VEC(SampleLink) list;
    Arena arena;
} SampleLinks;

// Links the last line of `document`. Copies `filter`. Does nothing if `links` is nullptr.
void sample_links_add(SampleLinks *links, Document *document, const PCollection *pcollection,
                      Slice filter);
// Returns nullptr if `line` is nullptr or has no link.
const SampleLink *sample_links_find(const SampleLinks *links, const DocumentLine *line);
// Leaves `links` empty and reusable.
void sample_links_free(SampleLinks *links);
