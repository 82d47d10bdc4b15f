#include "job/secrets/signature.h"

uint64_t compute_masked_signature(const Masker *masker, Slice text, const Trace *trace,
                                  const UserCode *user_code) {
    if (!are_secrets_shown())
        return trace_compute_signature(trace);
    CLEANUP(arena_free) Arena arena = {};
    Slice masked = mask_text(masker, text, MASK_ALWAYS, &arena);
    Trace masked_trace = masked.data == text.data ? *trace : trace_parse(masked, user_code, &arena);
    return trace_compute_signature(&masked_trace);
}
