#include "source/cloud/location.h"

typedef struct {
    Call call;
    const char *bucket, *path;
    RefreshPlanner *planner;
    FileEvents events;
    bool has_found, is_prefix_match;
    Error denial; // set if listing was denied
} LocationListing;

static void on_prefix_done(void *context, const Error *error);

static bool on_object(void *context, const char *bucket, const StorageObject *object) {
    LocationListing *location = context;
    location->has_found = true;
    return location->events.object(location->call.context, bucket, object);
}

static void list_prefix(LocationListing *location, const char *prefix) {
    static const FileEvents events = {on_object, nullptr, on_prefix_done};
    StorageQuery query = {.bucket = location->bucket, .prefix = prefix};
    list_matching_objects(&location->call.inner, &query, location->planner, &events, location);
}

static void on_described(void *context, const StoragePage *page, const Error *error) {
    LocationListing *location = context;
    if (!error && page->count) {
        on_object(location, location->bucket, &page->objects[0]);
        CALL_FINISH(&location->call, location->events.done, nullptr);
    } else if (location->denial.kind)
        CALL_FINISH(&location->call, location->events.done, &location->denial);
    else {
        location->is_prefix_match = true;
        list_prefix(location, location->path);
    }
}

static bool is_directory_prefix(const char *path) {
    return !*path || slice_ends_with(make_slice(path), S("/"));
}

static void on_prefix_done(void *context, const Error *error) {
    LocationListing *location = context;
    if (location->has_found || location->is_prefix_match || is_directory_prefix(location->path) ||
        (error && error->kind != ERROR_DENIED)) {
        CALL_FINISH(&location->call, location->events.done, error);
        return;
    }
    if (error)
        location->denial = *error;
    storage_describe_object(&location->call.inner, location->bucket, location->path, on_described,
                            location);
}

void list_location(CallGroup *calls, const char *bucket, const char *path, RefreshPlanner *planner,
                   const FileEvents *events, void *context) {
    LocationListing *location = CALL_NEW(LocationListing, calls, nullptr, context);
    location->bucket = call_copy_text(&location->call, bucket);
    location->path = call_copy_text(&location->call, path);
    location->planner = planner;
    location->events = *events;
    list_prefix(location, is_directory_prefix(path)
                              ? path
                              : arena_format(&location->call.arena, "%s/", path).data);
}
