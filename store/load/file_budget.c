#include "store/load/file_budget.h"

#include "store/load/file_metadata.h"

// Files are listed in name order, so the newest are known only at the end. To show rows meanwhile,
// the UI fetches this many early: at once if less than a page is listed, else after a delay.
constexpr size_t EARLY_FILE_COUNT = 250;
constexpr size_t PAGE_FILE_COUNT = 1000;
constexpr Micros EARLY_FETCH_DELAY_PERCENT = 30; // of the base timeout, so 3 seconds by default

void file_budget_init(FileBudget *budget, LoadContext *load, ReleaseCallback *release,
                      void *context) {
    *budget = (FileBudget){.load = load, .deferred = deferred_files_new(release, context)};
}

void file_budget_free(FileBudget *budget) {
    deferred_files_free(budget->deferred);
    VEC_FREE(budget->selections);
}

static bool is_limited(const FileBudget *budget) {
    return budget->load->options.budget.count && budget->source->is_remote;
}

void file_budget_start(FileBudget *budget) {
    // Earlier selections point into the previous graph.
    budget->selections.count = budget->applied_count = 0;
    budget->start_time = get_monotonic_time();
    file_budget_select(budget, &budget->load->options.budget);
}

bool file_budget_is_too_old(const FileBudget *budget, const SourceObject *object) {
    // The UI's user can clear the filter, so only a selection may leave a file out.
    return !budget->load->options.interactive &&
           is_stored_before(object, budget->load->options.filter.min_update_time);
}

bool file_budget_defer(FileBudget *budget, const SourceObject *object) {
    if (deferred_files_contain(budget->deferred, object))
        return true;
    // A later listing has a budget of its own, which it can exceed after a pause or a failed
    // listing.
    budget->new_count += budget->has_listed;
    bool is_over_budget =
        !budget->has_listed || budget->new_count > budget->load->options.budget.count;
    bool is_deferred = (is_limited(budget) && is_over_budget) ||
                       (budget->source->is_remote && file_budget_is_too_old(budget, object));
    if (is_deferred)
        deferred_files_add(budget->deferred, object);
    else
        deferred_files_remove(budget->deferred, object->url);
    return is_deferred;
}

static size_t apply_selections(FileBudget *budget) {
    size_t count = 0;
    while (budget->has_listed && file_budget_is_pending(budget))
        count += deferred_files_release(budget->deferred,
                                        &budget->selections.items[budget->applied_count++],
                                        budget->load->graph);
    return count;
}

static bool is_same_selection(const FileSelection *a, const FileSelection *b) {
    return a->count == b->count && a->min_time == b->min_time && a->max_time == b->max_time &&
           a->pcollection == b->pcollection && a->is_oldest_first == b->is_oldest_first &&
           !a->is_additional && !b->is_additional;
}

size_t file_budget_select(FileBudget *budget, const FileSelection *selection) {
    if (!is_limited(budget) || (budget->has_listed && !deferred_files_get_count(budget->deferred)))
        return 0;
    // Views repeat their selection on each update.
    for (size_t i = 0; i < budget->selections.count; i++)
        if (is_same_selection(&budget->selections.items[i], selection))
            return 0;
    VEC_PUSH(budget->selections, *selection);
    return apply_selections(budget);
}

void file_budget_end_listing(FileBudget *budget) {
    if (is_limited(budget) && budget->new_count > budget->load->options.budget.count)
        VEC_PUSH(budget->selections, budget->load->options.budget);
    budget->new_count = 0;
}

static void release_early_files(FileBudget *budget) {
    const LoadContext *load = budget->load;
    size_t found = load->status.files.found;
    Micros delay = cloud_get_base_timeout(load->runtime->cloud) * EARLY_FETCH_DELAY_PERCENT / 100;
    bool is_slow = get_monotonic_time() - budget->start_time > delay;
    // Each release scans all files, so a long listing gets only one.
    if (found >= PAGE_FILE_COUNT && (!is_slow || budget->has_released_late))
        return;
    budget->has_released_late = found >= PAGE_FILE_COUNT;
    FileSelection selection = load->options.budget;
    selection.count = EARLY_FILE_COUNT - budget->early_count;
    selection.is_additional = true;
    budget->early_count += deferred_files_release(budget->deferred, &selection, load->graph);
}

void file_budget_poll(FileBudget *budget) {
    FileProgress *files = &budget->load->status.files;
    if (!is_limited(budget))
        return;
    if (!budget->has_listed)
        files->is_out_of_order = files->found > EARLY_FILE_COUNT;
    budget->has_listed = files->listed;
    if (!budget->has_listed && budget->load->options.interactive)
        release_early_files(budget);
    apply_selections(budget);
}

bool file_budget_is_pending(const FileBudget *budget) {
    return budget->applied_count < budget->selections.count;
}
