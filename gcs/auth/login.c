#include "gcs/auth/login.h"

#include "gcs/auth/gcloud.h"
#include "gcs/auth/identity.h"
#include "gcs/auth/token_requests.h"

#define RENEWAL_MARGIN (225 * MICROS_PER_SECOND)
// A failure is cached for this long, so that queued requests do not each run gcloud.
#define FAILURE_TTL (3 * MICROS_PER_SECOND)
#define DEFAULT_LIFETIME (10 * MICROS_PER_MINUTE)

struct Login {
    Cloud *cloud;
    Credentials credentials;
    bool has_loaded_credentials;
    Arena arena; // keeps every token, since active requests reference theirs

    Token token; // `value` is nullptr if there is no usable token
    Micros renew_at, expires_at;
    const CredentialProvider *last_provider; // the provider of the last token
    bool was_rejected;
    Error failure;
    Micros failure_expires_at;

    bool is_busy;
    size_t provider_index, step;
    CallGroup calls;
    LoopEvent start_attempt;
};

static void run_step(Login *login, const char *previous);

Login *login_new(Cloud *cloud) {
    Login *login = NEW(Login);
    *login = (Login){.cloud = cloud, .calls.cloud = cloud};
    return login;
}

void login_free(Login *login) {
    if (!login)
        return;
    call_group_cancel(&login->calls);
    loop_stop(&login->start_attempt);
    credentials_free(&login->credentials);
    arena_free(&login->arena);
    free(login);
}

// Returns nullptr if there is no provider.
static const CredentialProvider *load_first_provider(Login *login) {
    if (!login->has_loaded_credentials)
        credentials_find(&login->credentials, &login->cloud->settings);
    login->has_loaded_credentials = true;
    return login->credentials.providers.count ? login->credentials.providers.items : nullptr;
}

static const char *get_file_value(Login *login, const char *key) {
    const CredentialProvider *provider = load_first_provider(login);
    return provider ? reply_get_text(provider->file, key) : nullptr;
}

static const char *get_universe(Login *login) {
    const char *universe = get_file_value(login, "universe_domain");
    return universe ? universe : settings_get_universe(&login->cloud->settings);
}

const char *login_get_project(Login *login, const char **origin) {
    const struct {
        const char *project, *origin;
    } settings[] = {
        {get_environment_value("CLOUDSDK_CORE_PROJECT"), "CLOUDSDK_CORE_PROJECT"},
        {get_environment_value("GOOGLE_CLOUD_PROJECT"), "GOOGLE_CLOUD_PROJECT"},
        {settings_get(&login->cloud->settings, "core/project"),
         "gcloud's configuration (core/project)"},
        {get_file_value(login, "project_id"), "the credentials file"},
    };
    size_t index = 0;
    while (index + 1 < COUNT_OF(settings) && !settings[index].project)
        index++;
    if (origin)
        *origin = settings[index].origin;
    return settings[index].project;
}

const char *login_get_quota_project(Login *login) {
    const char *project = get_environment_value("GOOGLE_CLOUD_QUOTA_PROJECT");
    project = project ? project : settings_get(&login->cloud->settings, "billing/quota_project");
    // gcloud's special values (LEGACY, CURRENT_PROJECT…) are uppercase, and project ids are not.
    bool is_named = project && !is_upper(*project);
    return is_named ? project : get_file_value(login, "quota_project_id");
}

const char *login_get_description(const Login *login) {
    return login->last_provider ? login->last_provider->description : nullptr;
}

Slice login_get_account(const Login *login) {
    const CredentialProvider *provider = login->last_provider;
    if (!provider || provider->impersonation)
        return (Slice){};
    Slice url = make_slice(reply_get_text(provider->file, "service_account_impersonation_url"));
    if (slice_strip_suffix(&url, S(":generateAccessToken")))
        return slice_skip(url, slice_find_last(url, S("/")) + 1);
    const char *account = reply_get_text(provider->file, "client_email");
    account = account ? account : reply_get_text(provider->file, "account");
    return account && !strstr(provider->description, account) ? make_slice(account) : (Slice){};
}

bool login_is_unconfigured(Login *login) {
    const CredentialProvider *provider = load_first_provider(login);
    return !provider || provider->kind == PROVIDER_OPTIONAL;
}

static const CredentialProvider *get_provider(const Login *login) {
    return &login->credentials.providers.items[login->provider_index];
}

static const LoginStep *get_step(const Login *login) {
    return &get_provider(login)->steps[login->step];
}

static void finish_attempt(Login *login) {
    login->is_busy = false;
    cloud_send_queued(login->cloud);
}

static void fail_attempt(Login *login) {
    Micros now = get_wall_time();
    login->failure_expires_at = now + FAILURE_TTL;
    // Keep using the current token until it expires.
    login->renew_at = MIN_OF(now + 30 * MICROS_PER_SECOND, login->expires_at);
    finish_attempt(login);
}

static void try_provider(Login *login, size_t index);

static void fail_provider(Login *login, const Error *error) {
    const CredentialProvider *provider = get_provider(login);
    bool is_absent =
        provider->kind == PROVIDER_OPTIONAL && login->step == 0 && provider != login->last_provider;
    if (is_absent || provider->kind == PROVIDER_FAST_PATH) {
        try_provider(login, login->provider_index + 1);
        return;
    }
    login->failure = *error;
    error_locate(&login->failure, "cannot log in with %s", provider->description);
    if (!error->advice[0]) {
        login->failure.kind = ERROR_DENIED;
        error_advise(&login->failure, "%s",
                     provider->kind == PROVIDER_OPTIONAL ? LOGIN_ADVICE : provider->advice);
    }
    fail_attempt(login);
}

static void try_provider(Login *login, size_t index) {
    login->provider_index = index;
    login->step = 0;
    if (index < login->credentials.providers.count) {
        run_step(login, nullptr);
        return;
    }
    error_set(&login->failure, ERROR_DENIED, "no Google Cloud credentials were found");
    error_advise(&login->failure,
                 LOGIN_ADVICE " Or set GOOGLE_APPLICATION_CREDENTIALS to a key file, or "
                              "CLOUDSDK_AUTH_ACCESS_TOKEN to a token.");
    fail_attempt(login);
}

static bool is_header_value(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] <= ' ' || text.data[i] > '~')
            return false;
    return text.size > 0;
}

static void accept_token(Login *login, Slice token, Micros lifetime) {
    const char *quota_project = login_get_quota_project(login);
    Error error = {};
    if (!is_header_value(token) || (quota_project && !is_header_value(make_slice(quota_project)))) {
        error_set(&error, ERROR_DENIED, "the %s is empty or is not a valid HTTP header value",
                  is_header_value(token) ? "quota project" : "token");
        fail_provider(login, &error);
        return;
    }
    login->token = (Token){
        token.data,
        arena_format(&login->arena, "Authorization: Bearer %s", token.data).data,
        quota_project ? arena_format(&login->arena, "x-goog-user-project: %s", quota_project).data
                      : nullptr,
    };
    lifetime = MAX_OF(lifetime, MICROS_PER_SECOND);
    login->expires_at = get_wall_time() + lifetime;
    login->renew_at = login->expires_at - MIN_OF(RENEWAL_MARGIN, lifetime / 2);
    login->last_provider = get_provider(login);
    login->was_rejected = false;
    finish_attempt(login);
}

static void finish_step(Login *login, Slice token, Micros lifetime) {
    token = arena_copy(&login->arena, token.size ? slice_trim(token) : S(""));
    if (login->step + 1 == get_provider(login)->step_count)
        accept_token(login, token, lifetime);
    else {
        login->step++;
        run_step(login, token.data);
    }
}

static Micros compute_lifetime(const char *expiry) {
    Micros time;
    return parse_time(make_slice(expiry), &time) ? time - get_wall_time() : DEFAULT_LIFETIME;
}

// `content` is the token, or a JSON object with the token as a member.
static void finish_with_content(Login *login, Slice content) {
    json_t *format = json_object_get(get_step(login)->details, "format");
    const char *member = reply_get_text(format, "subject_token_field_name");
    bool is_json = member && slice_equal(make_slice(reply_get_text(format, "type")), S("json"));
    json_auto_t *json = is_json ? reply_parse_object(content) : nullptr;
    Error error = {};
    if (is_json && !reply_get_text(json, member)) {
        error_set(&error, ERROR_DENIED, "the identity provider's reply has no \"%s\"", member);
        fail_provider(login, &error);
    } else
        finish_step(login, is_json ? make_slice(reply_get_text(json, member)) : content,
                    DEFAULT_LIFETIME);
}

static void on_reply(void *context, HttpReply *reply, const Error *error) {
    Login *login = context;
    const LoginStep *step = get_step(login);
    json_t *json = reply->json;
    if (error)
        fail_provider(login, error);
    else if (step->kind == STEP_URL)
        finish_with_content(login, buffer_view(&reply->http.body));
    else if (step->kind == STEP_IMPERSONATE)
        finish_step(login, make_slice(reply_get_text(json, "accessToken")),
                    compute_lifetime(reply_get_text(json, "expireTime")));
    else {
        if (step->kind == STEP_REFRESH && reply_get_text(json, "refresh_token"))
            json_object_set(step->details, "refresh_token", json_object_get(json, "refresh_token"));
        double seconds = json_number_value(json_object_get(json, "expires_in"));
        finish_step(login, make_slice(reply_get_text(json, "access_token")),
                    seconds > 0 ? (Micros)MIN_OF(seconds, 86400) * MICROS_PER_SECOND
                                : DEFAULT_LIFETIME);
    }
}

static void on_gcloud(void *context, json_t *credential, const Error *error) {
    Login *login = context;
    if (error)
        fail_provider(login, error);
    else
        finish_step(login, make_slice(reply_get_text(credential, "access_token")),
                    compute_lifetime(reply_get_text(credential, "token_expiry")));
}

static void request_token(Login *login, const char *previous) {
    TokenInput input = {
        .step = get_step(login),
        .previous = previous,
        .universe = get_universe(login),
        .is_speculative = get_provider(login) != login->last_provider,
        .settings = &login->cloud->settings,
        .arena = &login->arena,
    };
    RequestSpec spec;
    const char *token = nullptr;
    Error error = {};
    if (!token_request_build(&input, &spec, &token, &error))
        fail_provider(login, &error);
    else if (token)
        finish_step(login, make_slice(token), TOKEN_LIFETIME_SECONDS * MICROS_PER_SECOND);
    else
        request_start(&login->calls, &spec, on_reply, login);
}

static void run_step(Login *login, const char *previous) {
    const LoginStep *step = get_step(login);
    Error error = get_provider(login)->error;
    Slice content;
    if (error.kind ||
        (step->kind == STEP_FILE && !read_small_file(step->text, &login->arena, &content, &error)))
        fail_provider(login, &error);
    else if (step->kind == STEP_FILE)
        finish_with_content(login, content);
    else if (step->kind == STEP_FIXED)
        finish_step(login, make_slice(step->text), MICROS_PER_DAY);
    else if (step->kind == STEP_GCLOUD)
        gcloud_get_token(&login->calls, step->text, login->was_rejected, on_gcloud, login);
    else
        request_token(login, previous);
}

static void start_attempt(void *context) {
    Login *login = context;
    load_first_provider(login);
    try_provider(login, login->last_provider
                            ? (size_t)(login->last_provider - login->credentials.providers.items)
                            : 0);
}

static bool get_token(Login *login, const Token **token, const Error **failure) {
    Micros now = get_wall_time();
    if (login->token.value && now < login->renew_at)
        *token = &login->token;
    else if (now < login->failure_expires_at)
        *failure = &login->failure;
    else if (!login->is_busy) {
        login->is_busy = true;
        loop_set_timer(login->cloud->loop, &login->start_attempt, -1, start_attempt, login);
    }
    return *token || *failure;
}

static bool reject_token(Login *login, const char *token) {
    const CredentialProvider *provider = login->last_provider;
    if (provider->step_count == 1 && provider->steps[0].kind == STEP_FIXED)
        return false;
    if (token == login->token.value) {
        login->token.value = nullptr;
        login->was_rejected = true;
    }
    return true;
}

static const char *get_billing_project(Login *login, const char *project) {
    const char *quota_project = login_get_quota_project(login);
    return quota_project ? quota_project : project ? project : login_get_project(login, nullptr);
}

static void append_identity(Buffer *out, const Login *login, const char *project) {
    append_identity_sentence(out, login->cloud);
    append_project_sentence(out, login->cloud, project);
}

const TokenProviderOps login_token_provider = {
    get_token,           reject_token,          get_universe,
    get_billing_project, login_get_description, append_identity};
