#include "gcs/auth/credentials.h"

#include "gcs/auth/gcloud.h"
#include "gcs/auth/login.h"
#include "gcs/http/request.h"

#include <unistd.h>

static CredentialProvider *add_provider(Credentials *credentials, ProviderKind kind,
                                        const char *description) {
    VEC_PUSH(credentials->providers,
             (CredentialProvider){.kind = kind,
                                  .description = description,
                                  .advice = "Correct or unset that setting."});
    return &VEC_LAST(credentials->providers);
}

static void add_step(CredentialProvider *provider, LoginStepKind kind, const char *text,
                     json_t *details) {
    if (provider->step_count == COUNT_OF(provider->steps))
        error_set(&provider->error, ERROR_DENIED, "its credentials are nested too deeply");
    else
        provider->steps[provider->step_count++] = (LoginStep){kind, text, details};
}

static bool require_key(CredentialProvider *provider, json_t *file, const char *key) {
    return reply_get_text(file, key) ||
           error_set(&provider->error, ERROR_DENIED, "it has no \"%s\"", key);
}

// Returns false for credential sources that only gcloud supports: AWS, executables and
// certificates.
static bool plan_external_account(CredentialProvider *provider, json_t *file) {
    json_t *source = json_object_get(file, "credential_source");
    const char *path = reply_get_text(source, "file"), *url = reply_get_text(source, "url");
    if (reply_get_text(source, "environment_id") || !(path || url))
        return false;
    require_key(provider, file, "audience");
    require_key(provider, file, "subject_token_type");
    add_step(provider, path ? STEP_FILE : STEP_URL, path ? path : url, source);
    add_step(provider, STEP_EXCHANGE, nullptr, file);
    const char *impersonation = reply_get_text(file, "service_account_impersonation_url");
    if (impersonation)
        add_step(provider, STEP_IMPERSONATE, impersonation, nullptr);
    return true;
}

// Returns false if only gcloud supports the file's type.
static bool plan_file(CredentialProvider *provider, json_t *file) {
    if (!require_key(provider, file, "type"))
        return true;
    const char *type = reply_get_text(file, "type");
    if (strcmp(type, "external_account") == 0)
        return plan_external_account(provider, file);
    if (strcmp(type, "service_account") == 0) {
        if (require_key(provider, file, "client_email") &&
            require_key(provider, file, "private_key"))
            add_step(provider, STEP_SERVICE_ACCOUNT, nullptr, file);
    } else if (strcmp(type, "authorized_user") == 0 ||
               strcmp(type, "external_account_authorized_user") == 0) {
        if (require_key(provider, file, "refresh_token") &&
            require_key(provider, file, "client_id"))
            add_step(provider, STEP_REFRESH, nullptr, file);
    } else if (strcmp(type, "impersonated_service_account") == 0) {
        if (!plan_file(provider, json_object_get(file, "source_credentials")))
            return false;
        if (require_key(provider, file, "service_account_impersonation_url"))
            add_step(provider, STEP_IMPERSONATE,
                     reply_get_text(file, "service_account_impersonation_url"), file);
    } else
        return false;
    return true;
}

static CredentialProvider *add_file(Credentials *credentials, ProviderKind kind,
                                    const char *description, const char *path) {
    CredentialProvider *provider = add_provider(credentials, kind, description);
    Slice text;
    if (!read_small_file(path, &credentials->arena, &text, &provider->error))
        return provider;
    // jansson's own message would quote the file.
    if (!(provider->file = reply_parse_object(text)))
        error_set(&provider->error, ERROR_DENIED, "it is not a JSON credentials file");
    else if (!plan_file(provider, provider->file)) {
        provider->step_count = 0;
        add_step(provider, STEP_GCLOUD, path, nullptr);
    }
    return provider;
}

static void add_named_file(Credentials *credentials, const char *origin, const char *path) {
    add_file(credentials, PROVIDER_CONFIGURED,
             arena_format(&credentials->arena, "%s (%s)", path, origin).data, path);
}

// gcloud also stores each login as a credentials file. Reading that avoids gcloud's start-up time
// of a second; gcloud is the fallback, as for reauthentication.
static bool add_gcloud_account(Credentials *credentials, GcloudSettings *settings) {
    const char *account = settings_get(settings, "core/account");
    if (!account)
        return false;
    Arena *arena = &credentials->arena;
    const char *description = arena_format(arena, "gcloud's login as %s", account).data;
    const char *path = arena_format(arena, "%s/legacy_credentials/%s/adc.json",
                                    settings_get_directory(settings), account)
                           .data;
    bool has_file = access(path, R_OK) == 0, has_gcloud = gcloud_is_installed();
    if (has_file)
        add_file(credentials, has_gcloud ? PROVIDER_FAST_PATH : PROVIDER_CONFIGURED, description,
                 path);
    if (has_gcloud)
        add_step(add_provider(credentials, PROVIDER_CONFIGURED, description), STEP_GCLOUD, nullptr,
                 nullptr);
    if (has_file || has_gcloud)
        VEC_LAST(credentials->providers).advice = LOGIN_ADVICE;
    return has_file || has_gcloud;
}

bool is_metadata_disabled() {
    return slice_equal_nocase(make_slice(getenv("NO_GCE_CHECK")), S("true"));
}

static void add_defaults(Credentials *credentials, GcloudSettings *settings) {
    const char *path = arena_format(&credentials->arena, "%s/application_default_credentials.json",
                                    settings_get_directory(settings))
                           .data;
    if (access(path, F_OK) == 0) {
        add_named_file(credentials, "application default credentials", path);
        VEC_LAST(credentials->providers).advice =
            "Log in with `gcloud auth application-default login`.";
        return;
    }
    if (!is_metadata_disabled())
        add_step(add_provider(credentials, PROVIDER_OPTIONAL, "this machine's service account"),
                 STEP_METADATA, nullptr, nullptr);
    if (gcloud_is_installed())
        add_step(add_provider(credentials, PROVIDER_OPTIONAL, "gcloud's login"), STEP_GCLOUD,
                 nullptr, nullptr);
}

// `accounts` is a delegation chain; its last account is the one to impersonate.
static void add_impersonation(Credentials *credentials, GcloudSettings *settings,
                              CredentialProvider *provider, Slice accounts) {
    json_t *delegates = json_array();
    Slice account = {};
    while (slice_split(&accounts, ',', &account) && accounts.size)
        json_array_append_new(delegates, json_sprintf("projects/-/serviceAccounts/%.*s",
                                                      SLICE_ARG(slice_trim(account))));
    account = slice_trim(account);
    Slice endpoint = make_slice(settings_get(settings, "api_endpoint_overrides/iamcredentials"));
    if (!endpoint.size)
        endpoint = arena_format(&credentials->arena, "https://iamcredentials.%s",
                                settings_get_universe(settings));
    slice_strip_suffix(&endpoint, S("/"));
    CLEANUP(buffer_free) Buffer url = {};
    buffer_format(&url, "%.*s/v1/projects/-/serviceAccounts/", SLICE_ARG(endpoint));
    append_url_escaped(&url, account);
    buffer_append(&url, S(":generateAccessToken"));

    provider->impersonation = json_pack("{so}", "delegates", delegates);
    provider->description = arena_format(&credentials->arena, "%s, acting as %.*s",
                                         provider->description, SLICE_ARG(account))
                                .data;
    // gcloud applies the property itself.
    if (provider->steps[0].kind != STEP_GCLOUD)
        add_step(provider, STEP_IMPERSONATE,
                 arena_copy(&credentials->arena, buffer_view(&url)).data, provider->impersonation);
}

void credentials_find(Credentials *credentials, GcloudSettings *settings) {
    const char *token = get_environment_value("CLOUDSDK_AUTH_ACCESS_TOKEN");
    const char *token_file = settings_get(settings, "auth/access_token_file");
    const char *override = settings_get(settings, "auth/credential_file_override");
    const char *key = get_environment_value("GOOGLE_APPLICATION_CREDENTIALS");
    if (token)
        add_step(add_provider(credentials, PROVIDER_CONFIGURED, "CLOUDSDK_AUTH_ACCESS_TOKEN"),
                 STEP_FIXED, token, nullptr);
    else if (token_file)
        add_step(add_provider(credentials, PROVIDER_CONFIGURED, "gcloud's auth/access_token_file"),
                 STEP_FILE, token_file, nullptr);
    else if (override)
        add_named_file(credentials, "gcloud's auth/credential_file_override", override);
    else if (key)
        add_named_file(credentials, "GOOGLE_APPLICATION_CREDENTIALS", key);
    else if (!add_gcloud_account(credentials, settings))
        add_defaults(credentials, settings);

    Slice accounts = make_slice(settings_get(settings, "auth/impersonate_service_account"));
    for (size_t i = 0; accounts.size && i < credentials->providers.count; i++)
        add_impersonation(credentials, settings, &credentials->providers.items[i], accounts);
}

void credentials_free(Credentials *credentials) {
    for (size_t i = 0; i < credentials->providers.count; i++) {
        json_decref(credentials->providers.items[i].file);
        json_decref(credentials->providers.items[i].impersonation);
    }
    VEC_FREE(credentials->providers);
    arena_free(&credentials->arena);
}
