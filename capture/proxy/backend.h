// Samples Java and Go pipelines through a proxy in front of Prism or another job server.
#pragma once

#include "capture/capture.h"

extern const CaptureBackend java_backend, go_backend;
