// Assigns failures to groups, and counts each once even if several samples and log entries report
// it.
#include "analysis/diagnosis/builder.h"
#include "base/hash.h"
#include "base/parallel.h"

// Fused stages are far shorter; the limit breaks a cycle among step names from an export.
#define MAX_CHAIN_LENGTH 200
#define PASS_COUNT 5
#define NO_SINGLE_INDEX UINT32_MAX

constexpr size_t RANGE_ENTRY_COUNT = 4096;

// What grouping needs of a log entry's texts. Reading those is the costly part, and runs in
// parallel.
typedef struct {
    uint64_t group_id, instruction, message_hash;
    int pass; // PASS_COUNT if the entry is not counted
} EntryKeys;

// The maps' values are indexes plus one.
typedef struct {
    DiagnosisBuilder *builder;
    IdMap by_id, by_signature, by_instruction, inputs, variants;
    IdMap logged_instructions; // the only keys that `by_instruction` is asked for
    IdMap downstream;          // fused key to its furthest downstream site
    const ExceptionSite *sites;
    IdMap producers;      // step name to its site
    IdMap first_catchers; // signature to the furthest upstream site that caught it
    IdMap letter_outputs; // dead letter to a hash of the PCollection where it was first seen
    IdMap paths;          // fused key of a group's first input to the group
} FailureGrouper;

static void extend_time_range(Diagnosis *diagnosis, Micros time) {
    if (time == TIME_UNKNOWN)
        return;
    diagnosis->start = diagnosis->start == TIME_UNKNOWN ? time : MIN_OF(diagnosis->start, time);
    diagnosis->end = MAX_OF(diagnosis->end, time);
}

size_t diagnosis_get_bucket(const Diagnosis *diagnosis, Micros time) {
    double span = (double)diagnosis->end - (double)diagnosis->start;
    double fraction = span > 0 ? ((double)time - (double)diagnosis->start) / span : 1;
    return MIN_OF((size_t)(fraction * TIMELINE_BUCKETS), TIMELINE_BUCKETS - 1);
}

static void increment_counter(DiagnosisBuilder *builder, FailureCounter **counter, Micros time) {
    if (!*counter)
        *counter = ARENA_NEW(&builder->arena, FailureCounter);
    (*counter)->count++;
    if (time != TIME_UNKNOWN)
        (*counter)->timeline[diagnosis_get_bucket(&builder->diagnosis, time)]++;
}

static void update_first_seen(ExceptionGroup *group, Micros time) {
    if (time != TIME_UNKNOWN && (group->first_seen == TIME_UNKNOWN || time < group->first_seen))
        group->first_seen = time;
}

static void count_distinct(DiagnosisBuilder *builder, GroupBuilder *group, Micros time) {
    increment_counter(builder, &group->distinct, time);
    update_first_seen(&group->group, time);
    group->group.last_seen = MAX_OF(group->group.last_seen, time);
}

static uint32_t find_or_add_group(FailureGrouper *grouper, uint64_t id, uint64_t signature,
                                  Slice step) {
    DiagnosisBuilder *builder = grouper->builder;
    uint32_t *number = id_map_add(&grouper->by_id, id);
    if (!*number) {
        ExceptionGroup group = {.id = id,
                                .step = arena_copy(&builder->arena, step),
                                .first_seen = TIME_UNKNOWN,
                                .last_seen = TIME_UNKNOWN};
        VEC_PUSH(
            builder->groups,
            (GroupBuilder){.group = group, .signature = signature, .last_repeat = TIME_UNKNOWN});
        *number = (uint32_t)builder->groups.count;
        uint32_t *only = id_map_add(&grouper->by_signature, signature);
        *only = *only ? NO_SINGLE_INDEX : *number;
    }
    return *number;
}

static void count_variant(FailureGrouper *grouper, GroupBuilder *group, uint64_t hash,
                          VariantCounter first) {
    if (grouper->builder->detail == DETAIL_COUNTS)
        return;
    uint32_t *number = id_map_add(&grouper->variants, hash_number(hash, group->group.id));
    if (!*number) {
        group->group.distinct_variant_count++;
        *number = NO_SINGLE_INDEX;
        if (group->variants.count < MAX_VARIANT_COUNT) {
            VEC_PUSH(group->variants, first);
            *number = (uint32_t)group->variants.count;
        }
    }
    if (*number != NO_SINGLE_INDEX)
        group->variants.items[*number - 1].count++;
}

// The number of failing steps known to be upstream of `site`.
static size_t count_upstream_steps(const FailureGrouper *grouper, const ExceptionSite *site) {
    size_t length = 0;
    for (uint32_t number; length < MAX_CHAIN_LENGTH && site->producer.size &&
                          (number = id_map_get(&grouper->producers, hash_bytes(site->producer, 0)));
         length++)
        site = &grouper->sites[number - 1];
    return length;
}

// Positive if `a` is downstream of `b`. Without a graph, falls back to Dataflow's transform numbers
// and sets `is_inferred`.
static int compare_depth(const FailureGrouper *grouper, const ExceptionSite *a,
                         const ExceptionSite *b, bool *is_inferred) {
    if (a->graph_number && b->graph_number)
        return ORDER_OF(a->graph_number, b->graph_number);
    if (slice_equal(a->step, b->step))
        return 0;
    size_t above_a = count_upstream_steps(grouper, a), above_b = count_upstream_steps(grouper, b);
    if (above_a != above_b)
        return ORDER_OF(above_a, above_b);
    *is_inferred = true;
    int order = ORDER_OF(a->transform_id_number, b->transform_id_number);
    return order ? order : slice_compare(a->pcollection->name, b->pcollection->name);
}

static void index_sites(FailureGrouper *grouper) {
    for (uint32_t i = 0; i < grouper->builder->occurrences.sites.count; i++) {
        const ExceptionSite *site = &grouper->sites[i];
        *id_map_add(&grouper->producers, hash_bytes(site->step, 0)) = i + 1;
        if (!site->catching_step)
            continue;
        uint32_t *first = id_map_add(&grouper->first_catchers, site->signature);
        if (!*first || site->graph_number < grouper->sites[*first - 1].graph_number)
            *first = i + 1;
    }
}

static OccurrenceCursor open_cursor(const DiagnosisBuilder *builder) {
    return (OccurrenceCursor){.list = &builder->occurrences, .task = builder->task};
}

static void find_failing_steps(FailureGrouper *grouper) {
    OccurrenceCursor cursor = open_cursor(grouper->builder);
    for (const Occurrence *occurrence; (occurrence = occurrence_cursor_read_next(&cursor));) {
        if (occurrence->matches_query)
            extend_time_range(&grouper->builder->diagnosis, occurrence->time);
        if (!occurrence->fused)
            continue;
        uint32_t *downstream = id_map_add(&grouper->downstream, occurrence->fused);
        bool is_inferred;
        if (!*downstream || compare_depth(grouper, &grouper->sites[occurrence->site],
                                          &grouper->sites[*downstream - 1], &is_inferred) > 0)
            *downstream = occurrence->site + 1U;
    }
}

static bool is_upstream_copy(const FailureGrouper *grouper, const Occurrence *occurrence,
                             const ExceptionSite *site) {
    uint32_t downstream =
        occurrence->fused ? id_map_get(&grouper->downstream, occurrence->fused) : 0;
    return downstream && !slice_equal(grouper->sites[downstream - 1].step, site->step);
}

// Past a Flatten, the graph does not tell which step caught a dead letter, but an upstream site
// with the same signature does.
static const ExceptionSite *find_catching_site(const FailureGrouper *grouper,
                                               const ExceptionSite *site) {
    uint32_t first = id_map_get(&grouper->first_catchers, site->signature);
    bool is_past_flatten = site->catching_step && site->catching_step->inputs.count > 1 &&
                           slice_equal(site->catching_step->kind, S("FLATTEN"));
    return is_past_flatten && first ? &grouper->sites[first - 1] : site;
}

// One dead letter may be sampled at each step on its way to a sink.
static bool is_downstream_copy(FailureGrouper *grouper, const Occurrence *occurrence,
                               const ExceptionSite *site) {
    uint64_t key = hash_number(occurrence->input, site->signature);
    uint32_t *first = id_map_add(&grouper->letter_outputs,
                                 hash_number(key, find_catching_site(grouper, site)->group));
    uint32_t output = (uint32_t)hash_bytes(site->pcollection->name, 0) | 1;
    *first = *first ? *first : output;
    return *first != output;
}

static void count_input(FailureGrouper *grouper, GroupBuilder *group,
                        const Occurrence *occurrence) {
    DiagnosisBuilder *builder = grouper->builder;
    if (builder->detail == DETAIL_COUNTS) {
        // Any sample of the site gives the group's step and type.
        if (!group->inputs.count)
            VEC_PUSH(group->inputs, (GroupInput){group->site->first_sample, 1});
        group->group.input_count = 1;
        return;
    }
    uint32_t *input = id_map_add(&grouper->inputs, hash_number(occurrence->input, group->group.id));
    if (!*input) {
        *input = (uint32_t)++group->group.input_count;
        if (!builder->own.retainer || *input <= MAX_LISTED_INPUTS)
            VEC_PUSH(group->inputs, (GroupInput){occurrence->number, 0});
        if (*input <= MAX_COMPARED_INPUTS)
            *id_map_add(&builder->failing_inputs, occurrence->input) = 1;
    }
    if (*input <= group->inputs.count)
        group->inputs.items[*input - 1].attempt_count++;
}

static void count_sample(FailureGrouper *grouper, const Occurrence *occurrence,
                         const ExceptionSite *site) {
    DiagnosisBuilder *builder = grouper->builder;
    if (site->is_caught && is_downstream_copy(grouper, occurrence, site))
        return;
    site = find_catching_site(grouper, site);
    uint32_t number = find_or_add_group(grouper, site->group, site->signature, site->step);
    GroupBuilder *group = &builder->groups.items[number - 1];
    if (!group->site) {
        group->site = site;
        if (occurrence->fused && builder->detail != DETAIL_COUNTS)
            *id_map_add(&grouper->paths, occurrence->fused) = number;
    }
    group->group.in_samples++;
    count_distinct(builder, group, occurrence->time);
    count_variant(grouper, group, occurrence->message_hash,
                  (VariantCounter){.sample = occurrence->number});
    group->has_instructions |= occurrence->instruction != 0;
    if (occurrence->instruction &&
        id_map_get(&grouper->logged_instructions, occurrence->instruction))
        *id_map_add(&grouper->by_instruction, occurrence->instruction) = number;
    count_input(grouper, group, occurrence);
}

// Builds each group's path by insertion sort, since paths are short.
static void build_fused_paths(FailureGrouper *grouper) {
    DiagnosisBuilder *builder = grouper->builder;
    VEC(const ExceptionSite *) *sites = must_zalloc(builder->groups.count + 1, sizeof *sites);
    OccurrenceCursor cursor = open_cursor(builder);
    for (const Occurrence *occurrence;
         grouper->paths.count && (occurrence = occurrence_cursor_read_next(&cursor));) {
        uint32_t number = occurrence->fused ? id_map_get(&grouper->paths, occurrence->fused) : 0;
        if (!number || sites[number].count == MAX_CHAIN_LENGTH)
            continue;
        GroupBuilder *group = &builder->groups.items[number - 1];
        const ExceptionSite *site = &grouper->sites[occurrence->site];
        size_t slot = 0, count = group->path.count;
        int order = 1;
        while (slot < count && (order = compare_depth(grouper, site, sites[number].items[slot],
                                                      &group->path_is_inferred)) > 0)
            slot++;
        if (order == 0)
            continue;
        VEC_PUSH(sites[number], site);
        VEC_PUSH(group->path, (PathStep){});
        for (; count > slot; count--) {
            sites[number].items[count] = sites[number].items[count - 1];
            group->path.items[count] = group->path.items[count - 1];
        }
        sites[number].items[slot] = site;
        group->path.items[slot] =
            (PathStep){arena_copy(&builder->arena, site->step), occurrence->number};
    }
    for (size_t i = 0; i <= builder->groups.count; i++)
        VEC_FREE(sites[i]);
    free(sites);
}

// A log entry may have a stage id such as s12, or no step. It then joins the group with its
// signature, if there is only one. Returns the group's index plus one, or 0.
static uint32_t find_entry_group(FailureGrouper *grouper, const LogEntry *logged, uint64_t id,
                                 bool may_add) {
    DiagnosisBuilder *builder = grouper->builder;
    uint32_t number = id_map_get(&grouper->by_id, id);
    uint32_t only = id_map_get(&grouper->by_signature, logged->signature);
    if (!number && only && only != NO_SINGLE_INDEX) {
        ExceptionGroup *group = &builder->groups.items[only - 1].group;
        bool is_named = logged->trace->step.size ||
                        (logged->step.size &&
                         graph_find_step(loaded_job_get_graph(builder->own.run), logged->step));
        if (!group->step.size)
            group->step = logged->step;
        if (!is_named || slice_equal(group->step, logged->step))
            number = only;
    }
    return number || !may_add ? number
                              : find_or_add_group(grouper, id, logged->signature, logged->step);
}

static bool is_more_detailed(const LogEntry *logged, const LogEntry *best) {
    return !best || (best->trace->partial && !logged->trace->partial) ||
           (!trace_has_frames(best->trace) && trace_has_frames(logged->trace));
}

static void count_entry(FailureGrouper *grouper, const LogEntry *logged, const EntryKeys *keys) {
    DiagnosisBuilder *builder = grouper->builder;
    uint64_t key = keys->instruction;
    uint32_t known = key ? id_map_get(&grouper->by_instruction, key) : 0;
    // An entry may create a group only if the query can be evaluated without a sample.
    bool counts =
        !query_needs_sample(builder->query) &&
        query_allows_step(builder->query, loaded_job_get_graph(builder->own.run), logged->step);
    uint32_t number = known ? known : find_entry_group(grouper, logged, keys->group_id, counts);
    if (!number)
        return;
    GroupBuilder *group = &builder->groups.items[number - 1];
    bool is_message = !logged->message.log.data;
    Micros time = logged->message.time;
    *(is_message ? &group->group.in_messages : &group->group.in_logs) += 1;
    if (is_more_detailed(logged->fullest, group->logged))
        group->logged = logged->fullest;
    bool is_counted_already = group->distinct || group->logs || group->messages;
    if (known || query_needs_sample(builder->query) ||
        (logged->message.is_summary && is_counted_already))
        return;
    if (key && (group->has_instructions || !group->group.in_samples)) {
        *id_map_add(&grouper->by_instruction, key) = number;
        count_distinct(builder, group, time);
    } else {
        bool is_first_source = !group->distinct && !(is_message ? group->logs : group->messages);
        increment_counter(builder, is_message ? &group->messages : &group->logs, time);
        update_first_seen(&group->group, time);
        group->last_repeat = MAX_OF(group->last_repeat, time);
        if (!is_first_source)
            return;
    }
    count_variant(grouper, group, keys->message_hash, (VariantCounter){.logged = logged});
}

// Entries with a step and an instruction id are counted first, because the others join their
// groups.
static int get_entry_pass(const LogEntry *logged) {
    return logged->message.is_summary
               ? PASS_COUNT - 1
               : (logged->step.size ? 0 : 2) + (logged->instruction.size ? 0 : 1);
}

static bool is_counted(const DiagnosisBuilder *builder, const LogEntry *logged) {
    return logged->message.is_exception && query_allows_time(builder->query, logged->message.time);
}

typedef struct {
    const DiagnosisBuilder *builder;
    const LogEntry *entries;
    EntryKeys *keys;
} EntryHashing;

static void hash_entry_range(void *context, size_t start, size_t end) {
    const EntryHashing *hashing = context;
    for (size_t i = start; i < end; i++) {
        const LogEntry *logged = &hashing->entries[i];
        hashing->keys[i] =
            !is_counted(hashing->builder, logged)
                ? (EntryKeys){.pass = PASS_COUNT}
                : (EntryKeys){
                      compute_group_id(logged->step, logged->signature),
                      compute_instruction_key(logged->instruction, logged->signature),
                      hash_bytes(slice_trim(get_first_line(logged->trace->chain->message)), 0),
                      get_entry_pass(logged)};
    }
}

void diagnosis_group_failures(DiagnosisBuilder *builder) {
    FailureGrouper grouper = {.builder = builder, .sites = builder->occurrences.sites.items};
    VEC_RESERVE(builder->groups, 1);
    size_t entry_count;
    const LogEntry *entries = log_snapshot_get_entries(builder->own.logs, &entry_count);
    AUTO_FREE EntryKeys *keys = must_alloc(entry_count * sizeof *keys);
    parallel_for(entry_count, RANGE_ENTRY_COUNT, hash_entry_range,
                 &(EntryHashing){builder, entries, keys});
    for (size_t i = 0; i < entry_count; i++) {
        if (keys[i].pass == PASS_COUNT)
            continue;
        extend_time_range(&builder->diagnosis, entries[i].message.time);
        if (builder->occurrences.count)
            *id_map_add(&grouper.logged_instructions, keys[i].instruction) = 1;
    }
    index_sites(&grouper);
    find_failing_steps(&grouper);
    OccurrenceCursor cursor = open_cursor(builder);
    for (const Occurrence *occurrence; (occurrence = occurrence_cursor_read_next(&cursor));) {
        const ExceptionSite *site = &grouper.sites[occurrence->site];
        if (occurrence->matches_query && !is_upstream_copy(&grouper, occurrence, site))
            count_sample(&grouper, occurrence, site);
    }
    build_fused_paths(&grouper);
    for (int pass = 0; pass < PASS_COUNT; pass++)
        for (size_t i = 0; i < entry_count; i++)
            if (keys[i].pass == pass)
                count_entry(&grouper, &entries[i], &keys[i]);
    IdMap *maps[] = {&grouper.by_id,
                     &grouper.by_signature,
                     &grouper.by_instruction,
                     &grouper.inputs,
                     &grouper.variants,
                     &grouper.downstream,
                     &grouper.producers,
                     &grouper.paths,
                     &grouper.first_catchers,
                     &grouper.letter_outputs,
                     &grouper.logged_instructions};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        id_map_free(maps[i]);
}
