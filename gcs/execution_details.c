#include "gcs/execution_details.h"

#include "gcs/api.h"

typedef struct {
    Call call;
    DocumentCallback *done;
} ExecutionDetailsCall;

static void on_reply(void *context, json_t *reply, const Error *error) {
    ExecutionDetailsCall *details = context;
    AUTO_FREE char *text = error ? nullptr : json_dumps(reply, JSON_COMPACT);
    CALL_FINISH(&details->call, details->done, make_slice(text), error);
}

void dataflow_get_execution_details(CallGroup *calls, const JobAddress *address,
                                    DocumentCallback *done, void *context) {
    ExecutionDetailsCall *details = CALL_NEW(ExecutionDetailsCall, calls, nullptr, context);
    details->done = done;
    CloudApiArguments arguments = {address->project, address->region, .job = address->id};
    RequestSpec spec =
        cloud_api_build_request(API_GET_EXECUTION_DETAILS, &arguments, &details->call.arena);
    spec.is_known_failing = true; // the method is optional, so retries must not delay a diagnosis
    request_joined_pages(&details->call.inner, &spec, on_reply, details);
}
