// Presents a capture as a job's source, with resources in the shape of Dataflow's replies.
#pragma once

#include "capture/capture.h"
#include "source/source.h"

// `name` is the SOURCE text. `capture` must outlive the source.
Source *capture_source_open(Capture *capture, const char *name, SourceEvents events);
