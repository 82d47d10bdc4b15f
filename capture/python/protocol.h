// The stream from dfpeek_sampler.py. Each pipeline has a connection, which carries frames: a byte
// for the kind, the payload's size in four big-endian bytes, and the payload.
//
//   V  the Beam version, before P      P  the Pipeline message
//   S  a SampleDataResponse            M  a MonitoringInfo, with the increase since the last
//   L  a SampledElement.Exception that has no element
//   E  the pipeline's end: 1 if it failed, else 0
//   F  a sampling failure: a message and, after a line feed, advice
//   R  the name of a remote runner that was refused
#pragma once

#include "capture/capture.h"

// All zero but `capture` is a new connection.
typedef struct {
    Capture *capture;
    CapturedPipeline *pipeline;
    Buffer sdk_version;
    Buffer pending; // the start of a frame
} FrameReader;

// Passes each complete frame to the sink. Returns false, after reporting the problem, if the stream
// is invalid.
[[nodiscard]] bool frame_reader_feed(FrameReader *reader, Slice bytes);
void frame_reader_free(FrameReader *reader);
