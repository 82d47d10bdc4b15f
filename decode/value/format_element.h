// Compact forms of an element's time, windows and pane, for tables.
#pragma once

#include "decode/value/element.h"

// 09:20:02.500, after the date if `with_date`; or min, max, end of window, unknown.
void append_event_time(Buffer *out, Micros time, bool with_date);
// global; [09:20:00, 09:21:00) with dates if it spans a day or more; +2 for further windows.
void append_windows(Buffer *out, const Element *element);
// early 0, on time 1, late 2; nothing for an element that no trigger has fired for.
void append_pane(Buffer *out, const Element *element);
