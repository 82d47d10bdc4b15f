#include "job/run_name.h"

// 20260302, 0915, 17, 2026t0915z, 3fa85f64, run42; but not v2, s3 or west1.
static bool is_run_token(Slice token) {
    if (slice_is_among(token, "run scheduled manual"))
        return true;
    slice_strip_prefix(&token, S("run"));
    size_t digit_count = 0, hex_count = 0;
    for (size_t i = 0; i < token.size; i++) {
        digit_count += is_digit(token.data[i]);
        hex_count += parse_hex_digit(token.data[i]) >= 0;
    }
    return digit_count == token.size || (digit_count >= 4 && is_digit(token.data[0])) ||
           (hex_count == token.size && token.size >= (digit_count ? 4 : 8));
}

Slice strip_run_suffix(Slice name) {
    for (size_t at = name.size; at-- > 1;) {
        if (name.data[at] != '-' && name.data[at] != '_')
            continue;
        if (!is_run_token(slice_skip(name, at + 1)))
            break;
        name.size = at;
    }
    // A date may also follow without a separator.
    size_t size = name.size;
    while (size && is_digit(name.data[size - 1]))
        size--;
    return size && name.size - size >= 6 ? slice_limit(name, size) : name;
}

bool job_is_earlier_run(const Job *candidate, const Job *job) {
    Slice stem = strip_run_suffix(job->name);
    // Python names every unnamed job of a user beamapp-USER-TIME.
    return stem.size && !slice_starts_with(stem, S("beamapp-")) &&
           slice_equal(strip_run_suffix(candidate->name), stem) &&
           candidate->created != TIME_UNKNOWN && candidate->created < job->created;
}

bool job_ended_normally(const Job *job) {
    return slice_is_among(job->state,
                          slice_equal(job->type, S("STREAMING")) ? "DONE DRAINED UPDATED" : "DONE");
}
