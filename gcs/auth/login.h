// Fetches the access token on first use, and renews it before it expires.
#pragma once

#include "gcs/http/call.h"
#include "gcs/http/token_provider.h"

extern const TokenProviderOps login_token_provider;

// Does no I/O: the credentials are read on first use.
Login *login_new(Cloud *cloud);
void login_free(Login *login);

// Whether neither the environment nor any file configures credentials.
bool login_is_unconfigured(Login *login);
const char *login_get_description(const Login *login);
// These may return nullptr. `origin`, which may be nullptr, receives the name of the setting.
const char *login_get_project(Login *login, const char **origin);
const char *login_get_quota_project(Login *login);
// The account in use; absent if the credentials file has none or the description contains it.
Slice login_get_account(const Login *login);
