// The view table. Each row yields a view's action, key binding, help line, title, tab and
// constructor declaration, so a new view is one file in tui/views/ plus one row here.
#pragma once

// Columns: action, keys, title, constructor, help. Rows of one kind are in display order.
//   PROJECT_TAB  shown while no job is open; the first one is the start view
//   JOB_TAB      a tab of the open job, created on first use and then kept
//   JOB_PAGE     created on each key press and pushed on the view stack
// clang-format off
#define VIEW_TABLE(PROJECT_TAB, JOB_TAB, JOB_PAGE) \
    PROJECT_TAB(ACTION_SHOW_JOBS, "J", "Jobs", jobs_view_new, "The project's jobs") \
    PROJECT_TAB(ACTION_SHOW_TRIAGE, "w", "Triage", triage_view_new, \
                "What is wrong in the project: its jobs, grouped by problem") \
    JOB_TAB(ACTION_SHOW_EXCEPTIONS, "1", "Exceptions", exceptions_view_new, \
            "Exceptions, with their root cause and input") \
    JOB_TAB(ACTION_SHOW_STEPS, "2", "Steps", steps_view_new, \
            "Steps, with their inputs and outputs") \
    JOB_TAB(ACTION_SHOW_SAMPLES, "3", "Samples", all_samples_view_new, "Samples of all steps") \
    JOB_TAB(ACTION_SHOW_MESSAGES, "4", "Messages", messages_view_new, "The job's messages") \
    JOB_TAB(ACTION_SHOW_JOB, "5", "Job", job_view_new, \
            "The job's details and checks, and what could not be read") \
    JOB_TAB(ACTION_SHOW_HEALTH, "6", "Health", health_view_new, \
            "The verdict, the symptoms, and charts of lag and backlog") \
    JOB_PAGE(ACTION_PROFILE, "p", "Profile", focused_profile_view_new, \
             "Profile of this PCollection") \
    JOB_PAGE(ACTION_COMPARE, "c", "Compare", diff_view_new, \
             "Comparison with the last successful run; again, to choose another")
// clang-format on
