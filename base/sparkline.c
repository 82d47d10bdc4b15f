#include "base/sparkline.h"

void append_bars(Buffer *out, const size_t *counts, size_t count, unsigned style) {
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char ascii[] = " _.:-=+*#";
    size_t lowest = style & BARS_BASELINE ? 1 : 0, steps = COUNT_OF(bars) - 1 - lowest,
           max_count = 1;
    for (size_t i = 0; i < count; i++)
        max_count = MAX_OF(max_count, counts[i] == BAR_UNKNOWN ? 0 : counts[i]);
    for (size_t i = 0; i < count; i++) {
        if (counts[i] == BAR_UNKNOWN) {
            buffer_push(out, '?');
            continue;
        }
        size_t level = lowest + (steps * counts[i] + max_count - 1) / max_count;
        buffer_append(out,
                      style & BARS_ASCII ? (Slice){ascii + level, 1} : make_slice(bars[level]));
    }
}
