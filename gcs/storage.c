#include "gcs/storage.h"

#include "gcs/api.h"
#include "gcs/object_page.h"

#define OBJECT_FIELDS "name,size,generation,updated"

bool parse_storage_url(Slice url, Slice *bucket, Slice *path) {
    *path = url;
    *bucket = (Slice){};
    if (slice_equal_nocase(slice_limit(url, 5), S("gs://"))) {
        *path = slice_skip(url, 5);
        return slice_split(path, '/', bucket) && bucket->size;
    }
    slice_strip_prefix(path, S("https://"));
    if (!slice_split(path, '/', bucket))
        return false;
    if (slice_starts_with(*bucket, S("storage.")) &&
        !slice_ends_with(*bucket, S(".storage.googleapis.com")))
        return slice_split(path, '/', bucket) && bucket->size;
    return slice_strip_suffix(bucket, S(".storage.googleapis.com")) && bucket->size;
}

const char *storage_get_billing_project(const Cloud *cloud, const char *bucket) {
    return map_get(&cloud->billing_projects, make_slice(bucket));
}

typedef struct {
    Call call;
    bool is_one_object;
    StoragePageCallback *done;
} ObjectListCall;

StoragePage storage_copy_page(const StoragePage *page, NameRange range, Arena *arena) {
    StoragePage copy = {ARENA_ARRAY(arena, StorageObject, page->count),
                        .next_token = arena_copy(arena, make_slice(page->next_token)).data};
    for (size_t i = 0; i < page->count; i++) {
        StorageObject object = page->objects[i];
        if (range.until && strcmp(object.name, range.until) >= 0) {
            copy.next_token = nullptr;
        } else if (!range.from || strcmp(object.name, range.from) >= 0) {
            object.name = arena_copy(arena, make_slice(object.name)).data;
            copy.objects[copy.count++] = object;
        }
    }
    return copy;
}

bool storage_page_precedes_range(const StoragePage *page, NameRange range) {
    return page->count && range.from && strcmp(page->objects[0].name, range.from) < 0;
}

static const char *find_listing_corruption(HttpReply *reply) {
    return is_object_reply(buffer_view(&reply->http.body)) ? nullptr : "the reply is not JSON";
}

static void on_listing(void *context, HttpReply *reply, const Error *error) {
    ObjectListCall *listing = context;
    StoragePage page = {};
    if (!error)
        page = (listing->is_one_object ? parse_object_resource : parse_object_list)(
            buffer_view(&reply->http.body), &listing->call.arena);
    CALL_FINISH(&listing->call, listing->done, &page, error);
}

static void start_listing(CallGroup *calls, CloudApiMethod method,
                          const CloudApiArguments *arguments, StoragePageCallback *done,
                          void *context) {
    ObjectListCall *listing = CALL_NEW(ObjectListCall, calls, nullptr, context);
    listing->done = done;
    listing->is_one_object = method == API_GET_OBJECT;
    RequestSpec spec = cloud_api_build_request(method, arguments, &listing->call.arena);
    spec.is_text = true;
    spec.find_corruption = find_listing_corruption;
    request_start(&listing->call.inner, &spec, on_listing, listing);
}

void storage_list_objects(CallGroup *calls, const StorageQuery *query, StoragePageCallback *done,
                          void *context) {
    const char *fields = query->includes_creation_times ? "nextPageToken,items(" OBJECT_FIELDS
                                                          ",timeCreated)"
                                                        : "nextPageToken,items(" OBJECT_FIELDS ")";
    CloudApiArguments arguments = {
        .bucket = query->bucket,
        .object = query->prefix,
        .parameters = {{"fields", fields},
                       {"prefix", *query->prefix ? query->prefix : nullptr},
                       {"matchGlob", query->glob},
                       {"startOffset", query->range.from},
                       {"endOffset", query->range.until},
                       {"pageToken", query->page_token}}};
    start_listing(calls, API_LIST_OBJECTS, &arguments, done, context);
}

void storage_describe_object(CallGroup *calls, const char *bucket, const char *name,
                             StoragePageCallback *done, void *context) {
    CloudApiArguments arguments = {
        .bucket = bucket, .object = name, .parameters = {{"fields", OBJECT_FIELDS}}};
    start_listing(calls, API_GET_OBJECT, &arguments, done, context);
}

typedef struct {
    Call call;
    const char *bucket;
    bool includes_acls;
    DocumentCallback *done;
} BucketRequest;

static void request_bucket(BucketRequest *request);

static void on_bucket(void *context, HttpReply *reply, const Error *error) {
    BucketRequest *request = context;
    // The ACLs need storage.buckets.getIamPolicy too, which the other settings do not.
    if (error && reply->http.status == 403 && request->includes_acls) {
        request->includes_acls = false;
        request_bucket(request);
        return;
    }
    CALL_FINISH(&request->call, request->done, error ? (Slice){} : buffer_view(&reply->http.body),
                error);
}

static void request_bucket(BucketRequest *request) {
    CloudApiArguments arguments = {
        .bucket = request->bucket,
        .parameters = {{"projection", request->includes_acls ? "full" : nullptr}}};
    RequestSpec spec = cloud_api_build_request(API_GET_BUCKET, &arguments, &request->call.arena);
    request_start(&request->call.inner, &spec, on_bucket, request);
}

void storage_get_bucket(CallGroup *calls, const char *bucket, DocumentCallback *done,
                        void *context) {
    BucketRequest *request = CALL_NEW(BucketRequest, calls, nullptr, context);
    request->bucket = call_copy_text(&request->call, bucket);
    request->includes_acls = true;
    request->done = done;
    request_bucket(request);
}
