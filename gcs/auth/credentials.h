// The credential providers available on this machine. Each is a chain of steps, and each step
// exchanges the previous step's token for its own.
#pragma once

#include "gcs/http/settings.h"

#include <jansson.h>

typedef enum {
    STEP_FIXED,           // `text` is the token
    STEP_FILE,            // `text` is the path of a token file
    STEP_URL,             // `text` is the URL of an identity provider
    STEP_REFRESH,         // a user's refresh token
    STEP_SERVICE_ACCOUNT, // a private key
    STEP_EXCHANGE,        // exchanges another provider's token for Google's
    STEP_IMPERSONATE,     // `text` is the URL
    STEP_METADATA,
    STEP_GCLOUD, // `text` is a credentials file for gcloud, or nullptr
} LoginStepKind;

typedef struct {
    LoginStepKind kind;
    const char *text;
    json_t *details; // the credentials file, or the part of it for this step
} LoginStep;

// Whether the next provider is tried after a failure. An identity that the user configured is never
// replaced by another.
typedef enum {
    PROVIDER_CONFIGURED, // its failure is final
    PROVIDER_FAST_PATH,  // the next provider has the same identity
    PROVIDER_OPTIONAL,   // may not exist on this machine
} ProviderKind;

typedef struct {
    ProviderKind kind;
    const char *description;
    const char *advice; // shown on failure
    LoginStep steps[6];
    size_t step_count;
    json_t *file, *impersonation; // own the JSON that `steps` reference
    Error error;                  // set if the provider is unusable
} CredentialProvider;

typedef struct {
    VEC(CredentialProvider) providers; // in order of preference
    Arena arena;
} Credentials;

// Whether NO_GCE_CHECK is true.
bool is_metadata_disabled();
// Reads the environment and files.
void credentials_find(Credentials *credentials, GcloudSettings *settings);
void credentials_free(Credentials *credentials);
