// The listing is a linked list of page requests in name order. A reply inserts the requests for the
// rest of its range behind its own, and pages are delivered from the front.
#include "source/cloud/listing.h"

#include "gcs/cloud.h"
#include "source/cloud/split_points.h"

// With this many calls in flight, more ranges would only add calls.
constexpr size_t MAX_CALLS_FOR_SPLIT = 96;
// Requests past the first FRONT_PAGE_COUNT wait while this many pages are undelivered.
constexpr size_t MAX_BUFFERED_PAGES = 256;
constexpr size_t FRONT_PAGE_COUNT = 64;
// The split budget is shared among this many replies.
constexpr size_t SPLIT_SHARE_COUNT = 6;
// One reply can unblock every buffered page, and keys are read only between loop iterations.
constexpr size_t MAX_PAGES_PER_ITERATION = 2;

typedef struct PageRequest {
    struct QueryListing *listing;
    StorageQuery query;
    enum { PAGE_WAITING, PAGE_PENDING, PAGE_RECEIVED } state;
    StoragePage page;
    Arena arena;
    struct PageRequest *next;
} PageRequest;

typedef struct QueryListing {
    Call call;
    StorageQuery query;
    RefreshPlan *plan;
    FileEvents events;
    PageRequest *first;
    LoopEvent delivery_timer;
    Buffer last_name; // of the pages delivered
    size_t call_count, pending_count, buffered_count, idle_page_count;
    SplitBudget split_budget;
    bool is_serial; // the server ignores startOffset
    Error error;    // the first in the order of replies
} QueryListing;

static LoopCallback advance_listing;

static PageRequest *insert_request(QueryListing *listing, PageRequest **link, NameRange range) {
    PageRequest *request = NEW(PageRequest);
    *request = (PageRequest){listing, listing->query, .next = *link};
    request->query.range = (NameRange){arena_copy(&request->arena, make_slice(range.from)).data,
                                       arena_copy(&request->arena, make_slice(range.until)).data};
    return *link = request;
}

static void remove_request(PageRequest **link) {
    PageRequest *request = *link;
    *link = request->next;
    arena_free(&request->arena);
    free(request);
}

static void release_listing(Call *call) {
    QueryListing *listing = (QueryListing *)call;
    loop_stop(&listing->delivery_timer);
    while (listing->first)
        remove_request(&listing->first);
    buffer_free(&listing->last_name);
}

static NameList split_remaining_range(PageRequest *request) {
    QueryListing *listing = request->listing;
    if (!is_full_page(&request->page) || listing->is_serial)
        return (NameList){};
    listing->split_budget.full_page_count++;
    size_t max_count = split_budget_get_remaining(&listing->split_budget) / SPLIT_SHARE_COUNT;
    NameList points = find_split_points(
        &request->query, &request->page,
        listing->pending_count < MAX_CALLS_FOR_SPLIT ? max_count : 0, &request->arena);
    listing->split_budget.point_count += points.count;
    return points;
}

static void request_remaining_range(PageRequest *request) {
    const StoragePage *page = &request->page;
    AUTO_FREE NameList points = split_remaining_range(request);
    NameRange range = request->query.range;
    for (size_t i = points.count; i-- > 0; range.until = points.items[i])
        insert_request(request->listing, &request->next, (NameRange){points.items[i], range.until});
    // A page token is valid only for the range that it came from.
    if (points.count)
        range.from = page->objects[page->count - 1].name;
    PageRequest *next = insert_request(request->listing, &request->next, range);
    if (!points.count)
        next->query.page_token = arena_copy(&next->arena, make_slice(page->next_token)).data;
}

// Replaces all requests with one, which pages through all names.
static void restart_serially(QueryListing *listing) {
    call_group_cancel(&listing->call.inner);
    while (listing->first)
        remove_request(&listing->first);
    insert_request(listing, &listing->first, (NameRange){});
    listing->pending_count = listing->buffered_count = 0;
    listing->is_serial = true;
}

static void on_page(void *context, const StoragePage *page, const Error *error) {
    PageRequest *request = context;
    QueryListing *listing = request->listing;
    listing->pending_count--;
    request->state = PAGE_RECEIVED;
    if (error && !listing->error.kind)
        listing->error = *error;
    if (storage_page_precedes_range(page, request->query.range)) {
        restart_serially(listing);
    } else {
        request->page = storage_copy_page(page, request->query.range, &request->arena);
        if (request->page.next_token)
            request_remaining_range(request);
    }
    advance_listing(listing);
}

// The console and FUSE mounts create these.
static bool is_directory_marker(const StorageObject *object) {
    return object->size == 0 && slice_ends_with(make_slice(object->name), S("/"));
}

static void deliver_page(QueryListing *listing, const StoragePage *page) {
    bool has_accepted = false;
    const char *previous_name = buffer_get_text(&listing->last_name);
    for (size_t i = 0; i < page->count; i++) {
        const StorageObject *object = &page->objects[i];
        // After a split or a restart, a range begins with names that were delivered.
        bool is_repeated = strcmp(object->name, previous_name) <= 0;
        if (!is_repeated && !is_directory_marker(object) &&
            listing->events.object(listing->call.context, listing->query.bucket, object)) {
            refresh_plan_add_object(listing->plan, object);
            has_accepted = true;
        }
    }
    if (page->count && strcmp(page->objects[page->count - 1].name, previous_name) > 0) {
        listing->last_name.size = 0;
        buffer_append(&listing->last_name, make_slice(page->objects[page->count - 1].name));
    }
    listing->idle_page_count += page->next_token && !has_accepted;
}

static void finish_listing(QueryListing *listing) {
    call_group_cancel(&listing->call.inner);
    refresh_plan_finish(listing->plan, listing->call_count, !listing->error.kind);
    CALL_FINISH(&listing->call, listing->events.done,
                listing->error.kind ? &listing->error : nullptr);
}

static void send_requests(QueryListing *listing) {
    size_t index = 0;
    for (PageRequest *request = listing->first;
         request && (index < FRONT_PAGE_COUNT || listing->buffered_count < MAX_BUFFERED_PAGES);
         request = request->next, index++) {
        if (request->state != PAGE_WAITING)
            continue;
        request->state = PAGE_PENDING;
        listing->call_count++;
        listing->pending_count++;
        listing->buffered_count++;
        storage_list_objects(&listing->call.inner, &request->query, on_page, request);
    }
}

static void advance_listing(void *context) {
    QueryListing *listing = context;
    for (size_t count = 0; listing->first && listing->first->state == PAGE_RECEIVED; count++) {
        if (count == MAX_PAGES_PER_ITERATION) {
            loop_set_timer(cloud_get_loop(listing->call.inner.cloud), &listing->delivery_timer, 0,
                           advance_listing, listing);
            break;
        }
        deliver_page(listing, &listing->first->page);
        remove_request(&listing->first);
        listing->buffered_count--;
    }
    bool is_over_budget = listing->first && listing->idle_page_count >= IDLE_PAGE_BUDGET;
    if (is_over_budget) {
        error_set(&listing->error, ERROR_LIMIT,
                  "the listing of gs://%s/%s stopped after %d pages without this job's files",
                  listing->query.bucket, listing->query.prefix, IDLE_PAGE_BUDGET);
        error_advise(&listing->error, "Name their own prefix with --samples gs://PREFIX.");
    }
    if (is_over_budget || !listing->first)
        finish_listing(listing);
    else
        send_requests(listing);
}

void list_matching_objects(CallGroup *calls, const StorageQuery *query, RefreshPlanner *planner,
                           const FileEvents *events, void *context) {
    QueryListing *listing = CALL_NEW(QueryListing, calls, release_listing, context);
    Call *call = &listing->call;
    listing->query = (StorageQuery){.bucket = call_copy_text(call, query->bucket),
                                    .prefix = call_copy_text(call, query->prefix),
                                    .glob = call_copy_text(call, query->glob)};
    listing->events = *events;
    listing->plan = refresh_plan_start(planner, query);
    NameRanges ranges = refresh_plan_get_ranges(listing->plan);
    for (size_t i = ranges.count; i-- > 0;)
        insert_request(listing, &listing->first, ranges.items[i]);
    send_requests(listing);
}
