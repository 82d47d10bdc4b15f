#include "base/edit_distance.h"

#include "base/memory.h"

constexpr size_t MAX_COMPARED_BYTES = 64;

size_t compute_edit_distance(Slice typed, Slice name) {
    typed = slice_limit(typed, MAX_COMPARED_BYTES);
    size_t edits[MAX_COMPARED_BYTES + 1], best = typed.size;
    for (size_t i = 0; i <= typed.size; i++)
        edits[i] = i;
    for (size_t at = 0; at < name.size; at++) {
        for (size_t i = 1, diagonal = 0; i <= typed.size; i++) {
            size_t replaced = diagonal + ((typed.data[i - 1] | 0x20) != (name.data[at] | 0x20));
            diagonal = edits[i];
            edits[i] = MIN_OF(replaced, MIN_OF(edits[i], edits[i - 1]) + 1);
        }
        best = MIN_OF(best, edits[typed.size]);
    }
    return best;
}
