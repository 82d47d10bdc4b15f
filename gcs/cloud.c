#include "gcs/cloud.h"

#include "gcs/auth/login.h"
#include "gcs/http/service_queue.h"

Cloud *cloud_new(EventLoop *loop, bool verbose) {
    Cloud *cloud = NEW(Cloud);
    *cloud = (Cloud){loop, verbose, .token_provider = &login_token_provider};
    cloud->login = login_new(cloud);
    return cloud;
}

void cloud_free(Cloud *cloud) {
    if (!cloud)
        return;
    login_free(cloud->login);
    for (size_t i = 0; i < SERVICE_COUNT; i++)
        loop_stop(&cloud->queues[i].wake);
    settings_free(&cloud->settings);
    map_free(&cloud->billing_projects);
    map_free(&cloud->project_origins);
    arena_free(&cloud->arena);
    free(cloud);
}

const char *cloud_get_setting(Cloud *cloud, const char *property) {
    return settings_get(&cloud->settings, property);
}

const char *cloud_describe_login(const Cloud *cloud) {
    return login_get_description(cloud->login);
}

Micros cloud_get_base_timeout(const Cloud *cloud) {
    return cloud->base_timeout;
}

EventLoop *cloud_get_loop(const Cloud *cloud) {
    return cloud->loop;
}
