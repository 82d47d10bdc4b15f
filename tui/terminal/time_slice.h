// Scheduling of the UI thread.
#pragma once

// Lets a key preempt a running worker, instead of waiting milliseconds for its time slice to end.
// Has an effect only on Linux 6.12 and later. New threads and processes do not inherit it.
void request_short_time_slice();
