// Lists ranges of names in rounds. What follows a directory that fills a page becomes a separate
// range, so one dense directory cannot exhaust the budget; another job's is skipped. Pages stay
// full, unlike with one call per directory.
#include "source/cloud/walk.h"

#include "source/cloud/split_points.h"

#include <assert.h>

// Workers write their last batch during teardown.
#define TEARDOWN_MARGIN (10 * MICROS_PER_MINUTE)
// A heuristic that affects only the order of discovery.
#define PRIORITY_GLOB "**[Ss]ampl**"
// The part of WALK_BUDGET that ranges which may be empty can use.
constexpr size_t MAX_WALK_SPLIT_POINTS = 200;

typedef struct {
    BucketPrefix location;
    RefreshPlan *plan;
    size_t call_count;
} WalkRoot;

typedef struct {
    struct PrefixWalk *walk;
    WalkRoot *root;
    StorageQuery query;
    StoragePage page; // the reply, until the end of its round
} WalkBranch;

typedef VEC(WalkBranch *) WalkBranches;

typedef struct PrefixWalk {
    Call call;
    WalkRequest request;
    WalkRoot roots[COUNT_OF((TempPrefixes){}.items)];
    WalkBranches waiting, sent;
    Arena pages; // of the current round
    size_t call_count, pending_count;
    SplitBudget split_budget;
    // If the server ignores startOffset, the walk restarts without ranges.
    bool offsets_are_ignored, must_restart;
    Error error;
    DoneCallback *done;
} PrefixWalk;

static void start_round(PrefixWalk *walk);

void candidates_add(CandidateFiles *candidates, const char *bucket, const StorageObject *object) {
    CandidateFile candidate = {.bucket = bucket, .object = *object};
    candidate.object.name = arena_copy(&candidates->names, make_slice(object->name)).data;
    VEC_PUSH(candidates->all, candidate);
}

void candidates_free(CandidateFiles *candidates) {
    VEC_FREE(candidates->all);
    arena_free(&candidates->names);
}

static void release_walk(Call *call) {
    PrefixWalk *walk = (PrefixWalk *)call;
    VEC_FREE(walk->waiting);
    VEC_FREE(walk->sent);
    arena_free(&walk->pages);
}

// Skips an empty range.
static void add_branch(const WalkBranch *parent, NameRange range, const char *page_token) {
    if (range.from && range.until && strcmp(range.from, range.until) >= 0)
        return;
    Call *call = &parent->walk->call;
    WalkBranch *branch = ARENA_NEW(&call->arena, WalkBranch);
    *branch = (WalkBranch){parent->walk, parent->root, .query = parent->query};
    branch->query.range =
        (NameRange){call_copy_text(call, range.from), call_copy_text(call, range.until)};
    branch->query.page_token = call_copy_text(call, page_token);
    VEC_PUSH(parent->walk->waiting, branch);
}

static bool is_other_launch(const PrefixWalk *walk, Slice segment) {
    const Job *job = walk->request.job;
    return is_launch_segment(segment) &&
           !(job->name.size && slice_starts_with(segment, job->name) &&
             segment.size > job->name.size && segment.data[job->name.size] == '.');
}

static JobIdMatch match_branch_name(const WalkBranch *branch, Slice name) {
    const WalkRequest *request = &branch->walk->request;
    Slice below = slice_skip(name, strlen(branch->query.prefix)), part;
    if (match_job_id(name, request->job->id) == JOB_ID_OWN)
        return JOB_ID_OWN;
    if (consume_job_id(&(Slice){below.data, below.size}, &part)) {
        map_add(request->named_jobs, part, nullptr);
        return JOB_ID_OTHER;
    }
    while (slice_split(&below, '/', &part))
        if (is_other_launch(branch->walk, part))
            return JOB_ID_OTHER;
    return JOB_ID_NONE;
}

static bool is_from_lifetime(const Job *job, const StorageObject *object) {
    // A metadata change updates `updated`; a rewrite updates both times.
    Micros written = object->created != TIME_UNKNOWN ? object->created : object->updated;
    Micros changed = object->updated != TIME_UNKNOWN ? object->updated : written;
    if (written == TIME_UNKNOWN)
        return true;
    return (job->created == TIME_UNKNOWN || written >= job->created) &&
           (!job_has_ended(job) || job->state_changed == TIME_UNKNOWN ||
            MIN_OF(written, changed) <= job->state_changed + TEARDOWN_MARGIN);
}

// The first name after all that start with `prefix`, whose last byte must be printable ASCII.
static const char *format_prefix_end(PrefixWalk *walk, Slice prefix) {
    return arena_format(&walk->pages, "%.*s%c", (int)prefix.size - 1, prefix.data,
                        prefix.data[prefix.size - 1] + 1)
        .data;
}

// Returns the shortest prefix of `name` that belongs to another job; absent if there is none.
static Slice find_foreign_prefix(const WalkBranch *branch, Slice name) {
    for (size_t size = strlen(branch->query.prefix) + 1; size <= name.size; size++) {
        // A prefix that ends in a digit may contain a truncated job id.
        char last = name.data[size - 1];
        if (last >= ' ' && last < '~' && !is_digit(last) &&
            match_branch_name(branch, slice_limit(name, size)) == JOB_ID_OTHER)
            return slice_limit(name, size);
    }
    return (Slice){};
}

// Adds the end of each directory of `dense_prefix` that is inside the branch's range.
static void add_directory_ends(NameList *points, const WalkBranch *branch, Slice dense_prefix) {
    const char *until = branch->query.range.until;
    for (size_t i = strlen(branch->query.prefix); i < dense_prefix.size; i++) {
        if (dense_prefix.data[i] != '/')
            continue;
        const char *end = format_prefix_end(branch->walk, slice_limit(dense_prefix, i + 1));
        if (!until || strcmp(end, until) < 0)
            VEC_PUSH(*points, end);
    }
}

static void split_branch(const WalkBranch *branch, size_t max_point_count) {
    PrefixWalk *walk = branch->walk;
    const StoragePage *page = &branch->page;
    const char *last = page->objects[page->count - 1].name;
    Slice dense_prefix = {last, count_common_bytes(page->objects[page->count / 2].name, last)};
    Slice foreign_prefix = find_foreign_prefix(branch, dense_prefix);
    NameRange range = branch->query.range;
    if (foreign_prefix.size) {
        add_branch(branch, (NameRange){format_prefix_end(walk, foreign_prefix), range.until},
                   nullptr);
        return;
    }
    AUTO_FREE NameList points =
        find_split_points(&branch->query, page, max_point_count, &walk->pages);
    walk->split_budget.point_count += points.count;
    add_directory_ends(&points, branch, dense_prefix);
    sort_unique_names(&points);
    for (size_t i = points.count; i-- > 0; range.until = points.items[i])
        add_branch(branch, (NameRange){points.items[i], range.until}, nullptr);
    if (points.count)
        add_branch(branch, (NameRange){last, range.until}, nullptr);
    else
        add_branch(branch, range, page->next_token);
}

static bool is_splittable(const WalkBranch *branch) {
    return is_full_page(&branch->page) && !branch->query.glob && !branch->walk->offsets_are_ignored;
}

static void continue_branches(PrefixWalk *walk) {
    SplitBudget *budget = &walk->split_budget;
    size_t splittable_count = 0;
    for (size_t i = 0; i < walk->sent.count; i++)
        splittable_count += is_splittable(walk->sent.items[i]);
    budget->full_page_count += splittable_count;
    for (size_t i = 0; i < walk->sent.count; i++) {
        const WalkBranch *branch = walk->sent.items[i];
        size_t remaining_count =
            MIN_OF(split_budget_get_remaining(budget), MAX_WALK_SPLIT_POINTS - budget->point_count);
        if (is_splittable(branch)) {
            assert(splittable_count > 0);
            split_branch(branch, remaining_count / splittable_count--);
        } else if (branch->page.next_token) {
            add_branch(branch, branch->query.range, branch->page.next_token);
        }
    }
    walk->sent.count = 0;
    arena_reset(&walk->pages);
}

static void on_page(void *context, const StoragePage *reply, const Error *error) {
    WalkBranch *branch = context;
    PrefixWalk *walk = branch->walk;
    walk->must_restart |= storage_page_precedes_range(reply, branch->query.range);
    branch->page = storage_copy_page(reply, branch->query.range, &walk->pages);
    for (size_t i = 0; i < branch->page.count; i++) {
        const StorageObject *object = &branch->page.objects[i];
        Slice name = make_slice(object->name);
        if (branch->query.glob && !slice_contains(name, S("ampl")))
            branch->page.next_token = nullptr; // the server ignores the glob
        JobIdMatch named = match_branch_name(branch, name);
        if (object->size != 0 && named != JOB_ID_OTHER &&
            (named == JOB_ID_OWN || is_from_lifetime(walk->request.job, object)))
            candidates_add(walk->request.found, branch->query.bucket, object);
    }
    if (error && !branch->query.glob)
        walk->error = *error;
    if (--walk->pending_count == 0) {
        continue_branches(walk);
        start_round(walk);
    }
}

static int compare_candidates(const void *left, const void *right) {
    const CandidateFile *a = left, *b = right;
    int order = strcmp(a->bucket, b->bucket);
    return order ? order : strcmp(a->object.name, b->object.name);
}

static void finish_plan(const PrefixWalk *walk, const WalkRoot *root) {
    const CandidateFiles *found = walk->request.found;
    for (size_t i = 0; i < found->all.count; i++) {
        const CandidateFile *candidate = &found->all.items[i];
        if (prefix_contains_object(root->location, candidate->bucket, candidate->object.name))
            refresh_plan_add_object(root->plan, &candidate->object);
    }
    refresh_plan_finish(root->plan, root->call_count, !walk->error.kind);
}

static void finish_walk(PrefixWalk *walk) {
    CandidateFiles *found = walk->request.found;
    VEC_SORT(found->all, compare_candidates);
    size_t kept = 0;
    for (size_t i = 0; i < found->all.count; i++)
        if (!kept || compare_candidates(&found->all.items[kept - 1], &found->all.items[i]) != 0)
            found->all.items[kept++] = found->all.items[i];
    found->all.count = kept;
    for (size_t i = 0; i < walk->request.prefixes.count; i++)
        finish_plan(walk, &walk->roots[i]);
    CALL_FINISH(&walk->call, walk->done, walk->error.kind ? &walk->error : nullptr);
}

static void add_root_branches(PrefixWalk *walk, WalkRoot *root) {
    WalkBranch parent = {
        walk, root,
        .query = {root->location.bucket, root->location.prefix, .includes_creation_times = true}};
    NameRanges ranges = refresh_plan_get_ranges(root->plan);
    if (refresh_plan_is_partial(root->plan) && !walk->offsets_are_ignored) {
        for (size_t i = 0; i < ranges.count; i++)
            add_branch(&parent, ranges.items[i], nullptr);
    } else {
        add_branch(&parent, (NameRange){}, nullptr);
        parent.query.glob = PRIORITY_GLOB;
        add_branch(&parent, (NameRange){}, nullptr);
    }
}

static void start_from_roots(PrefixWalk *walk) {
    walk->waiting.count = 0;
    for (size_t i = 0; i < walk->request.prefixes.count; i++)
        add_root_branches(walk, &walk->roots[i]);
}

static bool has_only_priority_branches(const PrefixWalk *walk) {
    for (size_t i = 0; i < walk->waiting.count; i++)
        if (!walk->waiting.items[i]->query.glob)
            return false;
    return true;
}

// Listing in rounds makes budget use independent of reply order.
static void start_round(PrefixWalk *walk) {
    if (walk->must_restart) {
        walk->must_restart = false;
        walk->offsets_are_ignored = true;
        start_from_roots(walk);
    }
    if (has_only_priority_branches(walk))
        walk->waiting.count = 0;
    for (size_t i = 0; i < walk->waiting.count; i++) {
        WalkBranch *branch = walk->waiting.items[i];
        if (walk->call_count < WALK_BUDGET) {
            walk->call_count++;
            walk->pending_count++;
            branch->root->call_count++;
            VEC_PUSH(walk->sent, branch);
            storage_list_objects(&walk->call.inner, &branch->query, on_page, branch);
        } else if (!branch->query.glob && !walk->error.kind) {
            error_set(&walk->error, ERROR_LIMIT,
                      "the search for sample files is incomplete in gs://%s/%s: no name holds the "
                      "job's id, and its budget of %d list calls is spent",
                      branch->query.bucket, branch->query.prefix, WALK_BUDGET);
            error_advise(&walk->error, "Name their prefix with --samples gs://PREFIX.");
        }
    }
    walk->waiting.count = 0;
    if (!walk->pending_count)
        finish_walk(walk);
}

void walk_prefixes(CallGroup *calls, const WalkRequest *request, DoneCallback *done,
                   void *context) {
    PrefixWalk *walk = CALL_NEW(PrefixWalk, calls, release_walk, context);
    walk->request = *request;
    walk->done = done;
    for (size_t i = 0; i < request->prefixes.count; i++) {
        BucketPrefix location = request->prefixes.items[i];
        StorageQuery query = {location.bucket, .prefix = location.prefix};
        walk->roots[i] = (WalkRoot){location, .plan = refresh_plan_start(request->planner, &query)};
    }
    start_from_roots(walk);
    start_round(walk);
}
