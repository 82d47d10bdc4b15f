// Writes a sample's metadata: times, windows, pane, exception and origin.
#pragma once

#include "store/sample.h"
#include "tui/widgets/document_view.h"

void write_sample_metadata(Document *document, Sample *sample);
