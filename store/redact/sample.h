// Redacts the parts of a sample or log entry. Results point into the given arena or the originals.
#pragma once

#include "store/redact/redact.h"
#include "store/segments/sample_exception.h"

// Redacts `element` in place. `is_decoded` is false if the element could not be decoded.
void redact_element(const Redaction *redaction, Element *element, bool is_decoded,
                    ValueBuilder *builder, RedactedValues *found);
// Returns the replacement for `printed`, the stored text of the redacted `element`.
Slice redact_printed_text(const Redaction *redaction, const Element *element, Slice printed,
                          const RedactedValues *found, Arena *arena);
void redact_exception(const Redaction *redaction, SampleException *exception,
                      const ElementContext *element, Arena *arena);
// Call after the entry's signature has been computed.
void redact_log_entry(const Redaction *redaction, LogEntry *logged, Arena *arena);
// `json` holds the fields of a container record that the layout does not map.
Slice redact_unmapped_fields(const Redaction *redaction, Slice json, ValueBuilder *builder);
