// Gets an access token by running gcloud.
#pragma once

#include "gcs/http/call.h"

#include <jansson.h>

// Whether it is on the PATH.
bool gcloud_is_installed();

// `credential` has access_token and token_expiry. A non-null `credentials_file` overrides gcloud's
// login.
typedef void GcloudCallback(void *context, json_t *credential, const Error *error);
void gcloud_get_token(CallGroup *calls, const char *credentials_file, bool must_renew,
                      GcloudCallback *done, void *context);
