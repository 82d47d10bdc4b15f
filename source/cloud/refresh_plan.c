// Names are summarized in blocks. A block that is newer than both its neighbours holds the growing
// end of a sequence, such as one worker's files.
#include "source/cloud/refresh_plan.h"

constexpr size_t BLOCK_SIZE = 64;
// Listing a gap of up to this many blocks costs less than another call.
constexpr size_t MAX_GAP_BLOCKS = 8;
// A sequence is active if it grew in the last hour, or in this fraction of the files' time span.
constexpr Micros MIN_ACTIVE_DURATION = MICROS_PER_HOUR;
constexpr Micros ACTIVE_SPAN_DIVISOR = 50;

constexpr Micros FULL_LISTING_INTERVAL_PER_CALL = 300 * MICROS_PER_MILLI;
// Refreshes make 4 calls a second. To keep their interval at the target they make up to 33.
constexpr Micros INTERVAL_PER_CALL = 250 * MICROS_PER_MILLI;
constexpr Micros MIN_INTERVAL_PER_CALL = 30 * MICROS_PER_MILLI;
constexpr Micros TARGET_INTERVAL = 3 * MICROS_PER_SECOND;

typedef struct {
    const char *first_name;
    Micros newest_time;
} NameBlock;

struct RefreshPlan {
    RefreshPlanner *planner;
    bool is_partial; // the current listing covers only `ranges`
    size_t object_count;
    VEC(NameBlock) blocks;
    VEC(NameRange) ranges; // empty if a partial listing would not help
    Micros expires_at;     // monotonic
    Arena names;
};

void refresh_planner_start_refresh(RefreshPlanner *planner, bool allows_partial_listing) {
    planner->allows_partial_listing = allows_partial_listing;
    planner->next_call_count = 0;
}

Micros refresh_planner_get_interval(const RefreshPlanner *planner) {
    Micros call_count = (Micros)MAX_OF(planner->next_call_count, 1);
    return MAX_OF(MIN_OF(call_count * INTERVAL_PER_CALL, TARGET_INTERVAL),
                  call_count * MIN_INTERVAL_PER_CALL);
}

static void clear_plan(RefreshPlan *plan) {
    plan->object_count = 0;
    VEC_FREE(plan->blocks);
    VEC_FREE(plan->ranges);
    arena_free(&plan->names);
}

void refresh_planner_free(RefreshPlanner *planner) {
    for (size_t i = 0; i < planner->plans.entries.count; i++) {
        clear_plan(planner->plans.entries.items[i].value);
        free(planner->plans.entries.items[i].value);
    }
    map_free(&planner->plans);
}

RefreshPlan *refresh_plan_start(RefreshPlanner *planner, const StorageQuery *query) {
    AUTO_FREE char *key =
        must_format("%s/%s\n%s", query->bucket, query->prefix, query->glob ? query->glob : "");
    RefreshPlan *plan = map_get(&planner->plans, make_slice(key));
    if (!plan) {
        plan = NEW(RefreshPlan);
        plan->planner = planner;
        map_put(&planner->plans, make_slice(key), plan);
    }
    plan->is_partial = planner->allows_partial_listing && plan->ranges.count &&
                       get_monotonic_time() < plan->expires_at;
    if (!plan->is_partial)
        clear_plan(plan);
    return plan;
}

bool refresh_plan_is_partial(const RefreshPlan *plan) {
    return plan->is_partial;
}

NameRanges refresh_plan_get_ranges(const RefreshPlan *plan) {
    static const NameRange all_names = {};
    return plan->is_partial ? (NameRanges){plan->ranges.items, plan->ranges.count}
                            : (NameRanges){&all_names, 1};
}

void refresh_plan_add_object(RefreshPlan *plan, const StorageObject *object) {
    if (plan->is_partial)
        return;
    if (plan->object_count++ % BLOCK_SIZE == 0)
        VEC_PUSH(plan->blocks, (NameBlock){arena_copy(&plan->names, make_slice(object->name)).data,
                                           object->updated});
    NameBlock *block = &VEC_LAST(plan->blocks);
    block->newest_time = MAX_OF(block->newest_time, object->updated);
}

static Micros compute_min_active_time(const RefreshPlan *plan) {
    Micros newest = 0, oldest = INT64_MAX;
    for (size_t i = 0; i < plan->blocks.count; i++) {
        Micros time = MAX_OF(plan->blocks.items[i].newest_time, 0);
        newest = MAX_OF(newest, time);
        oldest = MIN_OF(oldest, time);
    }
    return newest - MAX_OF(MIN_ACTIVE_DURATION, (newest - oldest) / ACTIVE_SPAN_DIVISOR);
}

// The last block always counts, since new directories tend to sort last.
static bool is_growing_block(const RefreshPlan *plan, size_t index, Micros min_active_time) {
    const NameBlock *blocks = plan->blocks.items;
    Micros time = blocks[index].newest_time;
    return index + 1 == plan->blocks.count ||
           (time >= min_active_time && time > blocks[index + 1].newest_time &&
            (index == 0 || time >= blocks[index - 1].newest_time));
}

// Covers each growing block and its neighbours. Returns the number of blocks covered.
static size_t build_ranges(RefreshPlan *plan) {
    const NameBlock *blocks = plan->blocks.items;
    Micros min_active_time = compute_min_active_time(plan);
    size_t covered_count = 0, end = 0;
    for (size_t i = 0; i < plan->blocks.count; i++) {
        if (!is_growing_block(plan, i, min_active_time))
            continue;
        size_t start = i > 0 ? i - 1 : 0;
        if (plan->ranges.count && start <= end + MAX_GAP_BLOCKS)
            start = end;
        else
            VEC_PUSH(plan->ranges, (NameRange){.from = start ? blocks[start].first_name : nullptr});
        end = MIN_OF(i + 2, plan->blocks.count);
        covered_count += end - start;
        VEC_LAST(plan->ranges).until = end < plan->blocks.count ? blocks[end].first_name : nullptr;
    }
    return covered_count;
}

void refresh_plan_finish(RefreshPlan *plan, size_t call_count, bool is_complete) {
    if (!is_complete) {
        clear_plan(plan);
    } else if (!plan->is_partial && plan->blocks.count) {
        // Random names have recent files everywhere.
        if (2 * build_ranges(plan) > plan->blocks.count || plan->ranges.count >= call_count)
            clear_plan(plan);
        plan->expires_at =
            get_monotonic_time() + (Micros)call_count * FULL_LISTING_INTERVAL_PER_CALL;
    }
    plan->planner->next_call_count +=
        plan->is_partial || !plan->ranges.count ? call_count : plan->ranges.count;
}
