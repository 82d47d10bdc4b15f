#include "gcs/auth/identity.h"

#include "gcs/auth/login.h"
#include "gcs/http/service_queue.h"

void cloud_record_project(Cloud *cloud, const char *project, const char *origin) {
    cloud->last_project = arena_copy(&cloud->arena, make_slice(project)).data;
    if (!map_get(&cloud->project_origins, make_slice(project)))
        map_put(&cloud->project_origins, make_slice(project), (void *)origin);
}

bool append_identity_sentence(Buffer *out, const Cloud *cloud) {
    const char *origin = login_get_description(cloud->login);
    if (!origin)
        return false;
    Slice account = login_get_account(cloud->login);
    if (account.size)
        buffer_format(out, " The credentials are those of %.*s, from %s.", SLICE_ARG(account),
                      origin);
    else
        buffer_format(out, " The credentials come from %s.", origin);
    return true;
}

bool append_project_sentence(Buffer *out, const Cloud *cloud, const char *project) {
    project = project ? project : cloud->last_project;
    const char *origin = project ? map_get(&cloud->project_origins, make_slice(project)) : nullptr;
    if (!origin)
        return false;
    buffer_format(out, " The project is %s, from %s.", project, origin);
    const char *quota_project = login_get_quota_project(cloud->login);
    if (quota_project && strcmp(quota_project, project) != 0)
        buffer_format(out, " The quota project is %s.", quota_project);
    return true;
}
