// Compares two jobs' SDK versions, options, steps and exception groups.
#include "analysis/diff/changes.h"
#include "job/template.h"

#include <math.h>

// This many consecutive digits in one of Beam's own options are a timestamp or an id.
#define MIN_TIMESTAMP_DIGITS 6

static void add_untested_change(DiffResult *result, Change change) {
    change.p_value = NAN;
    VEC_PUSH(result->changes, change);
}

static Slice format_sdk(Arena *arena, const Job *job) {
    if (job->sdk == SDK_UNKNOWN || !job->sdk_version.data)
        return job->sdk_version;
    return arena_format(arena, "%.*s %.*s", SLICE_ARG(sdk_get_name(job->sdk)),
                        SLICE_ARG(job->sdk_version));
}

static void compare_sdks(DiffResult *result) {
    Slice before = format_sdk(&result->arena, loaded_job_get_resource(result->runs[DIFF_OLD]));
    Slice after = format_sdk(&result->arena, loaded_job_get_resource(result->runs[DIFF_NEW]));
    if (before.data && after.data && !slice_equal(before, after))
        add_untested_change(result, (Change){.kind = CHANGE_SDK, .settings = {before, after}});
}

// Options that every launch regenerates.
static bool is_generated_per_launch(const JobSetting *setting) {
    static const char *const names[] = {
        "pipelineUrl", "pipeline_url", "pipelineHash", "optionsId",    "jobId",
        "job_id",      "jobName",      "job_name",     "filesToStage", "dataflow_job_file"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (slice_equal(setting->name, make_slice(names[i])))
            return true;
    return false;
}

static Slice consume_normalized_token(Slice *text) {
    size_t digits = slice_span(*text, is_digit);
    Slice token = slice_consume(text, MAX_OF(digits, 1));
    return digits >= MIN_TIMESTAMP_DIGITS ? S("000000") : token;
}

// The Python SDK appends the launch time to its temp and staging locations.
static bool is_same_setting(const JobSetting *before, const JobSetting *after) {
    Slice a = before->value, b = after->value;
    if (before->is_parameter || !slice_starts_with(a, S("gs://")))
        return slice_equal(a, b);
    while (a.size && b.size)
        if (!slice_equal(consume_normalized_token(&a), consume_normalized_token(&b)))
            return false;
    return a.size == b.size;
}

static const JobSetting *find_setting(JobSettings settings, Slice name) {
    for (size_t i = 0; i < settings.count; i++)
        if (slice_equal(settings.items[i].name, name))
            return &settings.items[i];
    return nullptr;
}

static Slice get_setting_value(const JobSetting *setting) {
    return !setting ? (Slice){} : setting->value.data ? setting->value : S("");
}

// One of `before` and `after` may be nullptr.
static void compare_setting(DiffResult *result, const JobSetting *before, const JobSetting *after) {
    const JobSetting *either = before ? before : after;
    if (is_generated_per_launch(either) || (before && after && is_same_setting(before, after)))
        return;
    add_untested_change(
        result, (Change){.kind = CHANGE_OPTION,
                         .path = either->name,
                         .settings = {get_setting_value(before), get_setting_value(after)}});
}

bool check_both_sides(DiffResult *result, DiffNoteKind kind, bool old_has, bool new_has) {
    if (old_has != new_has)
        VEC_PUSH(result->notes, (DiffNote){.kind = kind, .side = old_has ? DIFF_NEW : DIFF_OLD});
    return old_has && new_has;
}

static void compare_options(DiffResult *result) {
    JobSettings before =
        job_get_settings(loaded_job_get_resource(result->runs[DIFF_OLD]), &result->arena);
    JobSettings after =
        job_get_settings(loaded_job_get_resource(result->runs[DIFF_NEW]), &result->arena);
    if (!check_both_sides(result, DIFF_NOTE_NO_OPTIONS, before.count > 0, after.count > 0))
        return;
    result->compared |= COMPARED_OPTIONS;
    for (size_t i = 0; i < after.count; i++)
        compare_setting(result, find_setting(before, after.items[i].name), &after.items[i]);
    for (size_t i = 0; i < before.count; i++)
        if (!find_setting(after, before.items[i].name))
            compare_setting(result, &before.items[i], nullptr);
}

static bool has_step(const Graph *graph, const Step *step) {
    return graph_find_step(graph, step->name) != nullptr;
}

// Adds the steps that only `side` has. A composite and its descendants are one change.
static void add_unmatched_steps(DiffResult *result, DiffSide side, const Query *query) {
    const Graph *graph = loaded_job_get_graph(result->runs[side]);
    const Graph *other = loaded_job_get_graph(result->runs[!side]);
    ChangeKind kind = side == DIFF_NEW ? CHANGE_STEP_ADDED : CHANGE_STEP_REMOVED;
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        if (has_step(graph, step) && !has_step(other, step) &&
            (!step->parent || has_step(other, step->parent)) &&
            query_allows_step(query, graph, step->name))
            add_untested_change(result, (Change){.kind = kind, .step = step->name, .side = side});
    }
}

void compare_jobs(DiffResult *result, const Query *query) {
    compare_sdks(result);
    compare_options(result);
    if (check_both_sides(result, DIFF_NOTE_NO_STEPS,
                         loaded_job_get_graph(result->runs[DIFF_OLD])->described_pcollections > 0,
                         loaded_job_get_graph(result->runs[DIFF_NEW])->described_pcollections >
                             0)) {
        result->compared |= COMPARED_STEPS;
        add_unmatched_steps(result, DIFF_NEW, query);
        add_unmatched_steps(result, DIFF_OLD, query);
    }
}

// Also matches by message: an unrelated edit changes the line number, and with it the group id.
static bool has_matching_group(const Diagnosis *diagnosis, const ExceptionGroup *target) {
    for (const ExceptionGroup *group = diagnosis->groups;
         group && group < diagnosis->groups + diagnosis->group_count; group++)
        if (group->id == target->id ||
            (slice_equal(group->step, target->step) && slice_equal(group->type, target->type) &&
             slice_equal(group->message, target->message)))
            return true;
    return false;
}

static bool has_change(const DiffResult *result, const Change *target) {
    for (size_t i = 0; i < result->changes.count; i++) {
        const Change *change = &result->changes.items[i];
        if (change->kind == target->kind && slice_equal(change->pcollection, target->pcollection) &&
            slice_equal(change->path, target->path))
            return true;
    }
    return false;
}

// A field that distinguishes a new group's inputs from the old run's samples is a change without
// a significance test: those inputs were sampled because they failed, not at random.
static void add_distinguishing_field(DiffResult *result, const ExceptionGroup *group) {
    static const ChangeKind kinds[] = {[DIFFERENCE_MISSING] = CHANGE_MISSING_RATE,
                                       [DIFFERENCE_NULL] = CHANGE_NULL_RATE,
                                       [DIFFERENCE_TYPE] = CHANGE_TYPE,
                                       [DIFFERENCE_VALUE] = CHANGE_TOP_VALUE,
                                       [DIFFERENCE_EXTRA] = CHANGE_FIELD_ADDED};
    if (group->differences.count == 0 || !group->pcollection)
        return;
    const InputDifference *first = group->differences.items;
    const Step *step = pcollection_get_step(group->pcollection);
    Change change = {.kind = kinds[first->kind],
                     .step = step ? step->name : (Slice){},
                     .pcollection = group->pcollection->name,
                     .path = first->path,
                     .side = DIFF_NEW,
                     .group = group,
                     .difference = first};
    if ((first->kind != DIFFERENCE_VALUE || first->named) && !has_change(result, &change))
        add_untested_change(result, change);
}

static bool is_insignificant(const DiffResult *result, const ExceptionGroup *group, DiffSide side) {
    size_t own = loaded_job_get_store(result->runs[side])->sample_count;
    size_t other = loaded_job_get_store(result->runs[!side])->sample_count;
    return compute_fisher_p_value((Proportion){MIN_OF(group->input_count, own), own, (double)own},
                                  (Proportion){0, other, (double)other}) > FAMILY_ERROR_RATE / 10;
}

static void add_unmatched_groups(DiffResult *result, const Diagnosis *const diagnoses[2],
                                 DiffSide side, bool is_one_job) {
    ChangeKind kind = side == DIFF_NEW ? CHANGE_EXCEPTION_NEW : CHANGE_EXCEPTION_GONE;
    for (size_t i = 0; i < diagnoses[side]->group_count; i++) {
        const ExceptionGroup *group = &diagnoses[side]->groups[i];
        if (has_matching_group(diagnoses[!side], group))
            continue;
        bool may_be_unread = group_may_be_unread(group, &diagnoses[!side]->coverage.unread_files);
        // Within one job the code is the same, so a rare exception may be in only one subset.
        if (may_be_unread || (is_one_job && is_insignificant(result, group, side))) {
            DiffNoteKind note =
                may_be_unread ? DIFF_NOTE_UNREAD_EXCEPTION : DIFF_NOTE_RARE_EXCEPTION;
            VEC_PUSH(result->notes, (DiffNote){.kind = note, .side = side, .group = group});
            continue;
        }
        add_untested_change(
            result, (Change){.kind = kind, .step = group->step, .side = side, .group = group});
        if (side == DIFF_NEW)
            add_distinguishing_field(result, group);
    }
}

static bool has_all_exceptions(const Coverage *coverage) {
    return !coverage_has_errors(coverage) && !coverage->unread_files.count;
}

void compare_exceptions(DiffResult *result, const Diagnosis *const diagnoses[2], bool is_one_job) {
    if (has_all_exceptions(&diagnoses[DIFF_OLD]->coverage) &&
        has_all_exceptions(&diagnoses[DIFF_NEW]->coverage))
        result->compared |= COMPARED_EXCEPTIONS;
    add_unmatched_groups(result, diagnoses, DIFF_NEW, is_one_job);
    add_unmatched_groups(result, diagnoses, DIFF_OLD, is_one_job);
}
