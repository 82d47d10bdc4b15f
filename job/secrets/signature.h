// Keeps group ids independent of --show-secrets.
#pragma once

#include "decode/traces/trace.h"
#include "job/secrets/masker.h"

// The trace_compute_signature of `text` once masked. `trace` is `text`, parsed with `user_code`.
uint64_t compute_masked_signature(const Masker *masker, Slice text, const Trace *trace,
                                  const UserCode *user_code);
