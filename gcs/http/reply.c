// Parses replies, and builds the error and advice for a failed request.
#include "gcs/http/request.h"

#include "base/limits.h"

const char *reply_get_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? text : nullptr;
}

json_t *reply_parse_object(Slice text) {
    json_error_t problem;
    json_t *json = json_loadb(text.data, text.size, JSON_ALLOW_NUL, &problem);
    if (!json && json_error_code(&problem) == json_error_numeric_overflow)
        json = json_loadb(text.data, text.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, nullptr);
    if (json_is_object(json))
        return json;
    json_decref(json);
    return nullptr;
}

static void append_server_message(Buffer *out, const HttpReply *reply) {
    const char *code = reply_get_text(reply->json, "error"); // OAuth's error format
    const char *text = code ? reply_get_text(reply->json, "error_description")
                            : reply_get_text(json_object_get(reply->json, "error"), "message");
    Slice message = make_slice(text);
    if (!reply->json) {
        message = slice_limit(get_first_line(slice_trim(buffer_view(&reply->http.body))), 400);
        if (slice_starts_with(message, S("<")))
            message.size = 0;
    }
    message = slice_trim(message);
    slice_strip_suffix(&message, S("."));
    buffer_format(out, "HTTP %ld", reply->http.status);
    if (code)
        buffer_format(out, ", %s", code);
    if (message.size)
        buffer_format(out, ", %.*s", SLICE_ARG(message));
}

static void describe_transport_error(const RequestSpec *spec, const ServiceQueue *queue,
                                     const HttpExchange *http, Error *error) {
    if (http->outcome == HTTP_TOO_LARGE) {
        error_set(error, ERROR_LIMIT, "cannot %s: the reply is larger than %zu MiB", spec->action,
                  LIMIT_DOCUMENT_BYTES / MIB);
        return;
    }
    error_set(error, ERROR_FAILED, "cannot %s: %s", spec->action, http->error_text);
    if (http->outcome == HTTP_UNTRUSTED)
        error_advise(error, "Behind a proxy that inspects TLS, name its certificate with "
                            "`gcloud config set core/custom_ca_certs_file FILE`.");
    else if (queue->setting && get_environment_value(queue->setting))
        error_advise(error, "Check the network, and the address in %s.", queue->setting);
    else
        error_advise(error, "Check the network and any proxy settings, then try again.");
}

#define DISABLED_API_ADVICE                                                                        \
    "Enable that API in the project named, or check --project and the quota project of your "      \
    "credentials."

// Returns advice for denials that are not caused by the request's own permission, or nullptr.
static const char *find_advice(Slice body) {
    static const struct {
        const char *reason, *advice;
    } reasons[] = {
        {"SERVICE_DISABLED", DISABLED_API_ADVICE},
        {"accessNotConfigured", DISABLED_API_ADVICE},
        {"API has not been used in project", DISABLED_API_ADVICE},
        {"serviceusage.services.use",
         "You need serviceusage.services.use (roles/serviceusage.serviceUsageConsumer) on the "
         "project that is billed. Choose another with GOOGLE_CLOUD_QUOTA_PROJECT."},
        {"SCOPE_INSUFFICIENT", "The token needs the cloud-platform scope. On a VM, widen its "
                               "access scopes or run `gcloud auth login`."},
        {"vpcServiceControls", "VPC Service Controls refused the request. Run dfpeek from inside "
                               "the perimeter."},
        {"requester pays", "Name the project to bill with --project."},
        {"cloudKms", "The object's Cloud KMS key must be enabled, and usable by Storage."},
        {"CustomerEncryptionKey", "dfpeek cannot read objects with a customer-supplied key. Copy "
                                  "them with `gcloud storage cp` and open the directory."},
    };
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (slice_contains_nocase(body, make_slice(reasons[i].reason)))
            return reasons[i].advice;
    return nullptr;
}

// Most denials are caused by an unintended account or project.
static void append_identity(const ServiceQueue *queue, const char *project, Error *error) {
    CLEANUP(buffer_free) Buffer advice = {};
    buffer_append(&advice, make_slice(error->advice));
    queue->cloud->token_provider->append_identity(&advice, queue->cloud->login, project);
    error_advise(error, "%.*s", SLICE_ARG(slice_trim(buffer_view(&advice))));
}

static void advise_permission(const RequestSpec *spec, Error *error) {
    error_advise(error, "You need %s.", spec->permission);
    error->lacks_permission = true;
}

static void advise_denial(const RequestSpec *spec, const ServiceQueue *queue, long status,
                          Error *error) {
    const char *login = queue->cloud->token_provider->get_description(queue->cloud->login);
    if (!queue->sends_token)
        error_advise(error,
                     "No credentials were sent: dfpeek sends them only over https or to "
                     "loopback, and never to an emulator. See %s.",
                     queue->setting);
    else if (status == 401)
        error_advise(error, "The token from %s was refused or has expired. " LOGIN_ADVICE,
                     login ? login : "your login");
    else if (spec->permission)
        advise_permission(spec, error);
}

void describe_http_failure(const RequestSpec *spec, const ServiceQueue *queue, const char *project,
                           const HttpReply *reply, Error *error) {
    if (reply->http.outcome != HTTP_REPLIED) {
        describe_transport_error(spec, queue, &reply->http, error);
        return;
    }
    long status = reply->http.status;
    const char *advice =
        status == 400 || status == 403 ? find_advice(buffer_view(&reply->http.body)) : nullptr;
    bool is_denied = status == 401 || status == 403 || (advice && spec->bucket);
    ErrorKind kind = is_denied ? ERROR_DENIED : status == 404 ? ERROR_NOT_FOUND : ERROR_FAILED;
    CLEANUP(buffer_free) Buffer message = {};
    append_server_message(&message, reply);
    error_set(error, kind, "cannot %s: %s", spec->action, buffer_get_text(&message));

    if (advice)
        error_advise(error, "%s", advice);
    else if (is_denied && queue->root)
        advise_denial(spec, queue, status, error);
    else if (status == 403 && spec->permission)
        advise_permission(spec, error);
    else if (status == 429 || status >= 500)
        error_advise(error, "The service is busy or failing. Try again in a minute.");
    if (status == 403 && queue->sends_token)
        append_identity(queue, project, error);
}
