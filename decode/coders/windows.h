// The windowed-value header, and the coders that are built on it.
#pragma once

#include "decode/coders/coder_internal.h"

// Fills all of `element` except its value. Unless `coder`, which may be nullptr, is a
// CODER_WINDOWED, detects global and interval windows.
[[nodiscard]] bool coder_consume_header(const Coder *coder, CoderInput *input, Element *element);

// The payload of `request` is the header of all elements, which omit it. Returns nullptr if it is
// malformed.
const Coder *coder_new_param_windowed(const CoderRequest *request);
extern const Coder custom_window_coder, timer_coder; // prototypes

// Returns `window` in the format of the sample record.
Value make_window_value(ValueBuilder *builder, const Window *window);
// Returns the value, event_time, event_time_limit, windows and pane of the sample record.
Value make_windowed_value(ValueBuilder *builder, const Element *element);
