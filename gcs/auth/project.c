#include "gcs/auth/project.h"

#include "gcs/auth/identity.h"
#include "gcs/auth/login.h"
#include "gcs/auth/token_requests.h"

typedef struct {
    Call call;
    LoopEvent timer;
    const char *project, *origin;
    ProjectCallback *done;
} ProjectSearch;

static void release_search(Call *call) {
    loop_stop(&((ProjectSearch *)call)->timer);
}

static void finish_search(void *context) {
    ProjectSearch *search = context;
    Error error = {};
    if (search->project) {
        cloud_record_project(search->call.inner.cloud, search->project, search->origin);
    } else if (login_is_unconfigured(search->call.inner.cloud->login)) {
        error_set(&error, ERROR_DENIED, "no Google Cloud credentials or project were found");
        error_advise(&error, LOGIN_ADVICE " Then pass --project, or run `gcloud config set "
                                          "project PROJECT`. To look around, try `dfpeek demo`.");
    } else {
        error_set(&error, ERROR_USAGE, "no project is set");
        error_advise(&error, "Pass --project, or run `gcloud config set project PROJECT`.");
    }
    CALL_FINISH(&search->call, search->done, search->project, search->project ? nullptr : &error);
}

static void on_metadata(void *context, HttpReply *reply, const Error *error) {
    ProjectSearch *search = context;
    Slice project = slice_trim(buffer_view(&reply->http.body));
    if (!error && project.size)
        search->project = arena_copy(&search->call.arena, project).data;
    search->origin = "this machine's metadata server";
    finish_search(search);
}

void cloud_find_project(CallGroup *calls, const char *requested, ProjectCallback *done,
                        void *context) {
    ProjectSearch *search = CALL_NEW(ProjectSearch, calls, release_search, context);
    search->done = done;
    search->origin = "--project or the job's URL";
    const char *project = requested && *requested
                              ? requested
                              : login_get_project(calls->cloud->login, &search->origin);
    search->project = arena_copy(&search->call.arena, make_slice(project)).data;
    if (project || is_metadata_disabled()) {
        loop_set_timer(calls->cloud->loop, &search->timer, -1, finish_search, search);
        return;
    }
    RequestSpec spec = build_metadata_request(&search->call.arena, "project/project-id", true);
    spec.is_text = true;
    request_start(&search->call.inner, &spec, on_metadata, search);
}
