// Selects the kind of source for a SOURCE argument.
#pragma once

#include "source/source.h"

// Opens the sources that a later layer defines. The runtime's precedes the built-in kinds.
typedef struct SourceFactory {
    // Returns nullptr if `text` names none of its sources.
    Source *(*open)(void *context, const char *text, SourceEvents events);
    void *context;
} SourceFactory;

// Whether the SOURCE `text` is a job's id, name or console URL.
bool is_cloud_job_source(const char *text);

// Does not block and calls no callback. Copies `request`. Returns nullptr and sets `error` if its
// text is not a valid source.
[[nodiscard]] Source *source_open(Runtime *runtime, const SourceRequest *request,
                                  SourceEvents events, Error *error);
