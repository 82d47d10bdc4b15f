// Builds the HTTP request for each login step.
#pragma once

#include "gcs/auth/credentials.h"
#include "gcs/http/request.h"

#define TOKEN_LIFETIME_SECONDS 3600

typedef struct {
    const LoginStep *step;
    const char *previous; // the previous step's token
    const char *universe;
    bool is_speculative;
    GcloudSettings *settings;
    Arena *arena; // for the results
} TokenInput;

// For steps that need a server. A service account key that signs its own token sets `*token`
// instead of `*spec`.
[[nodiscard]] bool token_request_build(const TokenInput *input, RequestSpec *spec,
                                       const char **token, Error *error);
// `path` is relative to computeMetadata/v1/ on the metadata server.
RequestSpec build_metadata_request(Arena *arena, const char *path, bool is_speculative);
