// The interface through which requests get access tokens. gcs/auth/ implements it.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define LOGIN_ADVICE "Log in with `gcloud auth login`."

typedef struct Login Login;

// The strings live as long as the login.
typedef struct {
    const char *value;
    const char *header;
    const char *quota_header; // may be nullptr
} Token;

typedef struct {
    // Sets `*token` or `*failure`. Returns false while a token is being fetched; the provider then
    // calls cloud_send_queued.
    bool (*get_token)(Login *login, const Token **token, const Error **failure);
    // Reports that a service rejected `token`. Returns whether a new one can be fetched.
    bool (*reject_token)(Login *login, const char *token);
    const char *(*get_universe)(Login *login);
    // The quota project, else `project`, else the default project, else nullptr.
    const char *(*get_billing_project)(Login *login, const char *project);
    // The origin of the credentials; nullptr until a token has been fetched.
    const char *(*get_description)(const Login *login);
    // Appends sentences that name the account and `project`, which may be nullptr.
    void (*append_identity)(Buffer *out, const Login *login, const char *project);
} TokenProviderOps;
