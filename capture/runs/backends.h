// The table of capture backends.
#pragma once

#include "capture/capture.h"

// Never returns nullptr.
const CaptureBackend *choose_backend(const CaptureOptions *options);
