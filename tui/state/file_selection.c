#include "tui/state/file_selection.h"

#include "store/load/file_metadata.h"

// docs/cloud.md states these.
constexpr size_t BUDGET_FILE_COUNT = 3000;
constexpr size_t PCOLLECTION_FILE_COUNT = 500;
constexpr size_t PREVIEW_FILE_COUNT = 20;
constexpr size_t EXCEPTION_FILE_COUNT = 300;
constexpr size_t LEADING_GROUP_COUNT = 5;

FileSelection make_initial_selection(const Query *query) {
    return select_files_by_time(query_get_start_time(query), query_get_end_time(query),
                                BUDGET_FILE_COUNT);
}

static void select_pcollection_files(LoadedJob *run, const PCollection *pcollection,
                                     FileSelection selection, size_t count) {
    selection.pcollection = pcollection;
    selection.count = count;
    loaded_job_select_files(run, &selection);
    loaded_job_prioritize_files(run, pcollection);
}

void select_listing_files(LoadedJob *run, const PCollection *pcollection, const Query *query) {
    FileSelection selection = make_initial_selection(query);
    loaded_job_select_files(run, &selection);
    if (pcollection)
        select_pcollection_files(run, pcollection, selection, PCOLLECTION_FILE_COUNT);
}

void select_preview_files(LoadedJob *run, const PCollection *pcollection) {
    select_pcollection_files(run, pcollection, loaded_job_get_options(run)->budget,
                             PREVIEW_FILE_COUNT);
}

static void select_files_after(LoadedJob *run, Micros time) {
    FileSelection selection = select_files_by_time(time, time, EXCEPTION_FILE_COUNT);
    selection.is_oldest_first = true;
    loaded_job_select_files(run, &selection);
}

void select_input_files(LoadedJob *run, const ExceptionGroup *group) {
    if (group->input_note != INPUT_NOTE_NOT_SAMPLED || group->first_seen == TIME_UNKNOWN)
        return;
    select_files_after(run, group->first_seen);
    // The files of an ongoing one's last failure are among the newest.
    if (!group->is_ongoing)
        select_files_after(run, group->last_seen);
}

void select_leading_input_files(LoadedJob *run, const Diagnosis *diagnosis) {
    for (size_t i = 0; i < MIN_OF(diagnosis->group_count, LEADING_GROUP_COUNT); i++)
        select_input_files(run, &diagnosis->groups[i]);
}

void select_more_files(LoadedJob *run, const PCollection *pcollection, const Query *query) {
    FileSelection selections[] = {make_initial_selection(query), make_initial_selection(query),
                                  make_initial_selection(nullptr)};
    selections[0].pcollection = pcollection;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(selections) && count == 0; i++) {
        selections[i].is_additional = true;
        count = loaded_job_select_files(run, &selections[i]);
    }
}

bool has_unread_matches(const LoadedJob *run, const Query *query) {
    const UnreadFiles *unread = &loaded_job_get_status(run)->files.unread;
    return unread->count &&
           !is_written_before(unread->newest_time, query_get_file_filter(query).min_update_time);
}
