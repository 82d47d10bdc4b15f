#include "gcs/auth/token_requests.h"

#include "base/base64.h"

#include <openssl/pem.h>

#define SCOPE "https://www.googleapis.com/auth/cloud-platform"
#define TOKEN_URL "https://oauth2.googleapis.com/token"

static const char *serialize_json(Arena *arena, json_t *json) {
    AUTO_FREE char *dump = json_dumps(json, JSON_COMPACT);
    const char *text = arena_copy(arena, make_slice(dump ? dump : "{}")).data;
    json_decref(json);
    return text;
}

static void add_field(Buffer *form, const char *name, const char *value) {
    if (!value)
        return;
    buffer_format(form, "%s%s=", form->size ? "&" : "", name);
    append_url_escaped(form, make_slice(value));
}

static void append_base64url(Buffer *out, Slice bytes) {
    size_t start = out->size;
    append_base64(out, bytes);
    while (out->size > start && out->data[out->size - 1] == '=')
        out->size--;
    for (char *c = out->data + start; c < out->data + out->size; c++)
        *c = (char)(*c == '+' ? '-' : *c == '/' ? '_' : *c);
}

// Appends a dot and the RS256 signature of the content of `jwt`.
static bool append_signature(Buffer *jwt, const char *pem) {
    BIO *input = BIO_new_mem_buf(pem, -1);
    // Without a passphrase argument, libcrypto would prompt on the terminal.
    EVP_PKEY *key = PEM_read_bio_PrivateKey(input, nullptr, nullptr, "");
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    unsigned char signature[2048];
    size_t size = sizeof signature;
    bool is_signed =
        key && EVP_DigestSignInit(digest, nullptr, EVP_sha256(), nullptr, key) == 1 &&
        EVP_DigestSign(digest, signature, &size, (unsigned char *)jwt->data, jwt->size) == 1;
    if (is_signed) {
        buffer_push(jwt, '.');
        append_base64url(jwt, (Slice){(char *)signature, size});
    }
    EVP_MD_CTX_free(digest);
    EVP_PKEY_free(key);
    BIO_free(input);
    return is_signed;
}

// Returns a self-signed access token if `is_token`, else an assertion for the token endpoint;
// nullptr if signing fails.
static const char *make_jwt(const TokenInput *input, bool is_token) {
    json_t *key = input->step->details;
    const char *account = reply_get_text(key, "client_email");
    json_int_t now = get_wall_time() / MICROS_PER_SECOND;
    json_t *header = json_pack("{ss ss ss*}", "alg", "RS256", "typ", "JWT", "kid",
                               reply_get_text(key, "private_key_id"));
    json_t *claims = json_pack("{ss ss ss sI sI}", "iss", account, is_token ? "sub" : "aud",
                               is_token ? account : TOKEN_URL, "scope", SCOPE, "iat", now, "exp",
                               now + TOKEN_LIFETIME_SECONDS);
    Buffer jwt = {};
    append_base64url(&jwt, make_slice(serialize_json(input->arena, header)));
    buffer_push(&jwt, '.');
    append_base64url(&jwt, make_slice(serialize_json(input->arena, claims)));
    bool is_signed = append_signature(&jwt, reply_get_text(key, "private_key"));
    const char *text = arena_move(input->arena, &jwt).data;
    return is_signed ? text : nullptr;
}

static const char *get_oauth_url(const TokenInput *input) {
    const char *url = settings_get(input->settings, "auth/token_host");
    url = url ? url : reply_get_text(input->step->details, "token_uri");
    return url ? url : TOKEN_URL;
}

static void set_headers(const TokenInput *input, RequestSpec *spec, const char *first,
                        const char *second) {
    const char **headers = ARENA_ARRAY(input->arena, const char *, 2);
    headers[0] = first;
    headers[1] = second;
    spec->headers = headers;
    spec->header_count = 2;
}

// The Security Token Service expects the client secret in an Authorization header.
static void set_sts_endpoint(const TokenInput *input, RequestSpec *spec, const char *method) {
    json_t *file = input->step->details;
    spec->path = reply_get_text(file, "token_url");
    if (!spec->path)
        spec->path =
            arena_format(input->arena, "https://sts.%s/v1/%s", input->universe, method).data;
    const char *client = reply_get_text(file, "client_id"),
               *secret = reply_get_text(file, "client_secret");
    if (!client)
        return;
    Buffer header = {};
    buffer_append(&header, S("Authorization: Basic "));
    append_base64(&header, arena_format(input->arena, "%s:%s", client, secret ? secret : ""));
    set_headers(input, spec, arena_move(input->arena, &header).data, nullptr);
}

static void build_refresh(const TokenInput *input, RequestSpec *spec) {
    json_t *file = input->step->details;
    Buffer form = {};
    add_field(&form, "grant_type", "refresh_token");
    add_field(&form, "refresh_token", reply_get_text(file, "refresh_token"));
    if (strcmp(reply_get_text(file, "type"), "authorized_user") == 0) {
        spec->path = get_oauth_url(input);
        add_field(&form, "client_id", reply_get_text(file, "client_id"));
        add_field(&form, "client_secret", reply_get_text(file, "client_secret"));
    } else
        set_sts_endpoint(input, spec, "oauthtoken");
    spec->body = arena_move(input->arena, &form).data;
}

static bool build_assertion(const TokenInput *input, RequestSpec *spec, const char **token,
                            Error *error) {
    // Other universes have no token endpoint.
    bool is_token = strcmp(input->universe, "googleapis.com") != 0;
    const char *jwt = make_jwt(input, is_token);
    if (!jwt)
        return error_set(error, ERROR_DENIED, "its private_key is not an RSA key in PEM form");
    Buffer form = {};
    add_field(&form, "grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer");
    add_field(&form, "assertion", jwt);
    spec->path = get_oauth_url(input);
    spec->body = arena_move(input->arena, &form).data;
    *token = is_token ? jwt : nullptr;
    return true;
}

static void build_exchange(const TokenInput *input, RequestSpec *spec) {
    json_t *file = input->step->details;
    const char *user_project = reply_get_text(file, "workforce_pool_user_project");
    Buffer form = {};
    add_field(&form, "grant_type", "urn:ietf:params:oauth:grant-type:token-exchange");
    add_field(&form, "requested_token_type", "urn:ietf:params:oauth:token-type:access_token");
    add_field(&form, "audience", reply_get_text(file, "audience"));
    add_field(&form, "scope", SCOPE);
    add_field(&form, "subject_token", input->previous);
    add_field(&form, "subject_token_type", reply_get_text(file, "subject_token_type"));
    if (user_project && !reply_get_text(file, "client_id"))
        add_field(&form, "options",
                  serialize_json(input->arena, json_pack("{ss}", "userProject", user_project)));
    set_sts_endpoint(input, spec, "token");
    spec->body = arena_move(input->arena, &form).data;
}

static void build_impersonation(const TokenInput *input, RequestSpec *spec) {
    json_t *delegates = json_object_get(input->step->details, "delegates");
    spec->path = input->step->text;
    spec->action = "impersonate the service account";
    spec->permission = "iam.serviceAccounts.getAccessToken (roles/iam.serviceAccountTokenCreator)";
    spec->body = serialize_json(
        input->arena, json_pack("{s[s] ss sO*}", "scope", SCOPE, "lifetime", "3600s", "delegates",
                                json_array_size(delegates) ? delegates : nullptr));
    set_headers(input, spec, "Content-Type: application/json",
                arena_format(input->arena, "Authorization: Bearer %s", input->previous).data);
}

static void build_subject_request(const TokenInput *input, RequestSpec *spec) {
    json_t *configured = json_object_get(input->step->details, "headers"), *value;
    const char **headers = ARENA_ARRAY(input->arena, const char *, json_object_size(configured));
    const char *name;
    json_object_foreach(configured, name, value) {
        if (json_is_string(value))
            headers[spec->header_count++] =
                arena_format(input->arena, "%s: %s", name, json_string_value(value)).data;
    }
    spec->headers = headers;
    spec->path = input->step->text;
    spec->action = "get the identity provider's token";
    spec->is_text = true;
    // A plain HTTP URL is another cloud's metadata server.
    spec->is_metadata = url_get_route(spec->path) == ROUTE_PLAINTEXT;
}

RequestSpec build_metadata_request(Arena *arena, const char *path, bool is_speculative) {
    static const char *const headers[] = {"Metadata-Flavor: Google"};
    const char *host = get_environment_value("GCE_METADATA_HOST");
    return (RequestSpec){
        .service = SERVICE_LOGIN,
        .path = arena_format(arena, "http://%s/computeMetadata/v1/%s",
                             host ? host : "metadata.google.internal", path)
                    .data,
        .headers = headers,
        .header_count = COUNT_OF(headers),
        .action = "ask the metadata server",
        .is_metadata = true,
        .is_speculative = is_speculative,
    };
}

bool token_request_build(const TokenInput *input, RequestSpec *spec, const char **token,
                         Error *error) {
    *spec = (RequestSpec){.service = SERVICE_LOGIN, .action = "get a token"};
    switch (input->step->kind) {
    case STEP_SERVICE_ACCOUNT:
        return build_assertion(input, spec, token, error);
    case STEP_REFRESH:
        build_refresh(input, spec);
        break;
    case STEP_EXCHANGE:
        build_exchange(input, spec);
        break;
    case STEP_IMPERSONATE:
        build_impersonation(input, spec);
        break;
    case STEP_URL:
        build_subject_request(input, spec);
        break;
    default:
        *spec = build_metadata_request(input->arena, "instance/service-accounts/default/token",
                                       input->is_speculative);
    }
    return true;
}
