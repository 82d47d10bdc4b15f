#include "report/jobs/job_rows.h"

#include "job/run_name.h"
#include "report/document/style.h"

// A date or a random id. A shorter number may be a shard, whose failure no other shard supersedes.
constexpr size_t MIN_RUN_SUFFIX_BYTES = 7;

Slice get_fold_name(const Job *job) {
    Slice name = strip_run_suffix(job->name);
    return job->name.size - name.size >= MIN_RUN_SUFFIX_BYTES ? name : job->name;
}

const char *job_sort_key_get_name(JobSortKey key) {
    static const char *const names[JOB_SORT_COUNT] = {"attention", "age", "name", "duration"};
    return names[key];
}

// From its creation to its end or to now; -1 if unknown.
static Micros compute_job_duration(const Job *job) {
    Micros end = job_has_ended(job) ? job->state_changed : get_wall_time();
    return job->created == TIME_UNKNOWN || end < job->created ? -1 : end - job->created;
}

static int compare_by_age(const void *left, const void *right) {
    const Job *a = &((const JobRow *)left)->listed->job, *b = &((const JobRow *)right)->listed->job;
    return a->created != b->created ? ORDER_OF(b->created, a->created)
                                    : slice_compare(b->id, a->id);
}

static int compare_by_attention(const void *left, const void *right) {
    const JobRow *a = left, *b = right;
    int order = ORDER_OF(a->attention_rank, b->attention_rank);
    return order ? order : compare_by_age(a, b);
}

static int compare_by_name(const void *left, const void *right) {
    const JobRow *a = left, *b = right;
    int order = slice_compare(a->listed->job.name, b->listed->job.name);
    return order ? order : compare_by_age(a, b);
}

static int compare_by_duration(const void *left, const void *right) {
    const JobRow *a = left, *b = right;
    int order = ORDER_OF(b->duration, a->duration);
    return order ? order : compare_by_age(a, b);
}

// Lower ranks sort first. Failures precede active jobs, of which a project may have a screenful.
static int compute_attention_rank(const Job *job, bool is_last_run, Micros newest_time) {
    bool is_recent =
        job->state_changed != TIME_UNKNOWN && job->state_changed + MICROS_PER_DAY >= newest_time;
    if (job_has_failed(job) && is_recent)
        return 0;
    return !job_has_ended(job) ? 1 : job_has_failed(job) && is_last_run ? 2 : 3;
}

static void fold_run(JobRow *row, const JobRow *run) {
    if (row->run_count < MAX_OUTCOME_COUNT)
        row->recent_runs[row->run_count] = &run->listed->job;
    row->run_count++;
    // A newer run supersedes a failure, but not a run that is still active.
    if (!job_has_ended(&run->listed->job) && run->attention_rank < row->attention_rank) {
        row->listed = run->listed;
        row->duration = run->duration;
    }
    row->attention_rank = MIN_OF(row->attention_rank, run->attention_rank);
}

// Moves the runs of each unfolded name up to its first row.
static void gather_runs(JobRowList *rows) {
    for (size_t first = 0, end; first < rows->count; first = end) {
        end = first + 1;
        Slice name = get_fold_name(&rows->items[first].listed->job);
        for (size_t i = end; rows->items[first].is_unfolded && i < rows->count; i++) {
            JobRow row = rows->items[i];
            if (row.is_unfolded && slice_equal(get_fold_name(&row.listed->job), name)) {
                memmove(&rows->items[end + 1], &rows->items[end], (i - end) * sizeof row);
                rows->items[end++] = row;
            }
        }
    }
}

void build_job_rows(JobRowList *rows, ListedJobVector jobs, const JobRowOptions *options) {
    static int (*const comparisons[JOB_SORT_COUNT])(const void *, const void *) = {
        compare_by_attention, compare_by_age, compare_by_name, compare_by_duration};
    Micros newest_time = TIME_UNKNOWN;
    for (size_t i = 0; i < jobs.count; i++)
        newest_time = MAX_OF(newest_time, jobs.items[i]->job.state_changed);
    HashMap names = {};
    size_t *first_rows = must_zalloc(jobs.count + 1, sizeof *first_rows); // of each name
    rows->count = 0;
    for (size_t i = 0; i < jobs.count; i++) {
        const Job *job = &jobs.items[i]->job;
        Slice name = get_fold_name(job);
        bool is_new;
        size_t name_index = map_add(&names, name, &is_new);
        bool is_toggled = options->toggled_names && map_get(options->toggled_names, name);
        JobRow row = {jobs.items[i],
                      1,
                      {job},
                      compute_attention_rank(job, is_new, newest_time),
                      compute_job_duration(job),
                      is_toggled};
        if (is_new)
            first_rows[name_index] = rows->count;
        if (is_new || options->is_folded == is_toggled)
            VEC_PUSH(*rows, row);
        else
            fold_run(&rows->items[first_rows[name_index]], &row);
    }
    map_free(&names);
    free(first_rows);
    VEC_SORT(*rows, comparisons[options->sort_key]);
    if (options->is_folded)
        gather_runs(rows);
}

void append_age(Buffer *out, Micros time) {
    if (time == TIME_UNKNOWN)
        return;
    Micros age = MAX_OF(get_wall_time() - time, 0);
    append_duration(out,
                    age - age % (age > 2 * MICROS_PER_DAY ? MICROS_PER_DAY : MICROS_PER_MINUTE));
}

void append_job_duration(Buffer *out, Micros duration) {
    if (duration >= 0)
        append_duration(out, duration - duration % (duration > 10 * MICROS_PER_MINUTE
                                                        ? MICROS_PER_MINUTE
                                                        : MICROS_PER_SECOND));
}

const char *get_outcome_symbol(const Job *job) {
    if (job_has_failed(job))
        return SYMBOL_FAILED;
    if (slice_equal(job->state, S("DONE")))
        return SYMBOL("✓", "+");
    return job_has_ended(job) ? "-" : SYMBOL("▸", ">");
}

void append_shortened_name(Buffer *out, Slice name, size_t width) {
    size_t ellipsis_width = locale_is_utf8() ? 1 : strlen(SYMBOL_MORE);
    if (name.size <= width || width <= ellipsis_width) {
        buffer_append(out, name);
        return;
    }
    size_t head_size = (width - ellipsis_width) / 2, tail_size = width - ellipsis_width - head_size;
    buffer_format(out, "%.*s%s%.*s", SLICE_ARG(slice_limit(name, head_size)), SYMBOL_MORE,
                  SLICE_ARG(slice_skip(name, name.size - tail_size)));
}
