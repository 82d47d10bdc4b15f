// The `exceptions` command: one record for each exception group.
#include "base/number.h"
#include "cli/session/diagnosis.h"
#include "cli/session/empty_result.h"
#include "cli/session/records.h"
#include "cli/session/session.h"
#include "report/diagnosis/summary.h"

static Slice format_frame_location(Arena *arena, const StackFrame *frame) {
    if (!frame)
        return (Slice){};
    Slice name = slice_skip(frame->file, slice_find_last(frame->file, S("/")) + 1);
    return arena_format(arena, "%.*s:%lld", SLICE_ARG(name), (long long)frame->line);
}

static ExitCode print_group_table(const Cli *cli, const DiagnosisReport *report) {
    static const TextColumn columns[] = {
        {"COUNT", .is_number = true},
        {"INPUTS", .is_number = true},
        {"STEP", .can_truncate = true},
        {"WHERE", .can_truncate = true},
        {"EXCEPTION", .can_use_own_line = true},
    };
    TextTable table = {.columns = columns, .column_count = COUNT_OF(columns)};
    for (size_t i = 0; i < diagnosis_report_count_groups(report, SIZE_MAX); i++) {
        const ExceptionGroup *group = &report->diagnosis->groups[i];
        Buffer text = {};
        append_exception(&text, get_short_type_name(group->type), group->message);
        Buffer count = {};
        buffer_append(&count, group->count_is_lower_bound ? S("at least ") : S(""));
        append_count(&count, (int64_t)group->count);
        text_table_add_cell(&table, arena_move(&table.arena, &count));
        text_table_add_count(&table, (int64_t)group->input_count);
        text_table_add_cell(&table, group->step);
        text_table_add_cell(&table, format_frame_location(&table.arena, group->trace.user_frame));
        text_table_add_cell(&table, arena_move(&table.arena, &text));
    }
    return text_table_print(&table, cli);
}

// An empty list must not be mistaken for a healthy job.
static void explain_empty_list(const DiagnosisReport *report) {
    CLEANUP(buffer_free) Buffer headline = {};
    append_headline(&headline, report->diagnosis);
    cli_print_message("%s", buffer_get_text(&headline));
    if (report->diagnosis->error_count)
        cli_print_message("dfpeek diagnose shows the job's errors");
    print_finding_warnings(&report->findings);
}

static ExitCode print_groups(const Cli *cli, const DiagnosisReport *report, ValueBuilder *builder) {
    ExitCode code;
    if (cli->format == FORMAT_TABLE) {
        code = print_group_table(cli, report);
    } else {
        Value records = build_group_records(builder, report, cli->format != FORMAT_CSV);
        code = print_records(cli, &records);
    }
    if (!report->diagnosis->group_count)
        explain_empty_list(report);
    GapList gaps = format_gaps(&report->diagnosis->coverage, builder->arena);
    for (size_t i = 0; i < gaps.count; i++)
        cli_print_message("%.*s", SLICE_ARG(gaps.items[i]));
    return code;
}

static ExitCode run_exceptions(Cli *cli) {
    return cli_run_diagnosis(cli, print_groups);
}

const Command exceptions_command = {
    .name = "exceptions",
    .operands = "SOURCE",
    .summary = "List the exceptions, one record for each bug",
    .example = "dfpeek exceptions demo:parcels",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS_DIAGNOSING | OPTION(WITH_TEXT),
    .formats = FORMATS_RECORDS,
    .run = run_exceptions,
};
