// The sentences of a diagnosis, shared by its documents and its JSON. None is terminal-safe yet.
#pragma once

#include "analysis/diagnosis/diagnosis.h"

constexpr size_t MAX_GAP_SPAN_COUNT = 4;

// One sentence for each source or log span that could not be read.
typedef struct {
    Slice items[DATA_SOURCE_COUNT + 1 + MAX_GAP_SPAN_COUNT];
    size_t count;
} GapList;

GapList format_gaps(const Coverage *coverage, Arena *arena);
// "4 bugs, 18 failures", "No exception was found."
void append_headline(Buffer *out, const Diagnosis *diagnosis);
// "Checked: job messages, samples." Appends nothing if no source was read.
void append_checked_sources(Buffer *out, const Coverage *coverage);
// "harmless", or "stopped 2d 4h ago". Appends nothing for an ongoing failure that is not harmless.
void append_failure_status(Buffer *out, const Diagnosis *diagnosis, const KnownCause *cause,
                           bool is_ongoing, Micros last_seen);
// "in samples and logs; frames from logs"
void append_evidence_sources(Buffer *out, const ExceptionGroup *group);
// Appends nothing for INPUT_NOTE_NONE.
void append_input_note(Buffer *out, const ExceptionGroup *group, bool has_unread_files);
// "KeyError: 'country'", with the first line of `message`.
void append_exception(Buffer *out, Slice type, Slice message);
