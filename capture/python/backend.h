// Collects samples from Python pipelines, through a `sitecustomize` module on PYTHONPATH.
#pragma once

#include "capture/capture.h"

extern const CaptureBackend python_backend;
