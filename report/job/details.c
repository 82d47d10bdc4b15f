#include "report/job/details.h"

#include "analysis/doctor/default_state.h"
#include "base/number.h"
#include "decode/value/abbreviate.h"
#include "job/template.h"
#include "report/job/findings.h"
#include "report/job/unread_files.h"
#include "source/cloud/names.h"

constexpr size_t MAX_HANGING_NAME_BYTES = 24;
constexpr size_t MAX_STATIC_SETTING_WIDTH = 200;

void append_sdk(Buffer *out, const Job *job) {
    Slice name = sdk_get_name(job->sdk);
    if (name.size)
        buffer_format(out, "%c%.*s%s", name.data[0] - 'a' + 'A', SLICE_ARG(slice_skip(name, 1)),
                      job->sdk_version.size ? " " : "");
    buffer_append(out, job->sdk_version);
}

void append_report_time(Buffer *out, Micros time, Micros reference) {
    CivilTime civil = time_to_civil(time);
    if (reference == TIME_UNKNOWN || reference / MICROS_PER_DAY != time / MICROS_PER_DAY)
        buffer_format(out, "%04d-%02d-%02d ", civil.year, civil.month, civil.day);
    buffer_format(out, "%02d:%02d:%02d", civil.hour, civil.minute, civil.second);
}

// "FAILED after 18m 12s"
static void append_state(Buffer *out, const LoadedJob *run) {
    const Job *job = loaded_job_get_latest(run);
    Micros created = loaded_job_get_resource(run)->created;
    buffer_append(out, job->state);
    if (job_has_ended(job) && created != TIME_UNKNOWN && job->state_changed > created) {
        buffer_append(out, S(" after "));
        append_duration(out, job->state_changed - created);
    }
}

static void append_start_time(Buffer *out, const Job *job, const char *prefix) {
    if (job->created == TIME_UNKNOWN)
        return;
    buffer_append(out, make_slice(prefix));
    append_report_time(out, job->created, TIME_UNKNOWN);
    buffer_append(out, S(" UTC"));
}

// Skips empty parts, and adds no line if all are empty.
static void add_joined_line(Document *document, LineKind kind, const Slice *parts, size_t count) {
    Buffer *out = nullptr;
    for (size_t i = 0; i < count; i++) {
        if (!parts[i].size)
            continue;
        if (out)
            buffer_append(out, make_slice(SYMBOL(" · ", ", ")));
        else
            out = document_begin_line(document, kind, STYLE_PLAIN);
        buffer_append(out, parts[i]);
    }
}

static void add_console_url(Document *document, const Job *job) {
    if (document->is_interactive || !job->id.size || !job->region.size || !job->project.size)
        return;
    CLEANUP(arena_free) Arena arena = {};
    JobAddress address = {.project = arena_copy(&arena, job->project).data,
                          .region = arena_copy(&arena, job->region).data,
                          .id = arena_copy(&arena, job->id).data};
    append_console_url(document_begin_line(document, LINE_URL, STYLE_PLAIN), &address);
}

void report_add_job_title(Document *document, const LoadedJob *run) {
    const Job *job = loaded_job_get_resource(run);
    CLEANUP(buffer_free) Buffer state = {}, sdk = {}, start = {};
    append_state(&state, run);
    append_sdk(&sdk, job);
    append_start_time(&start, job, "started ");
    Slice title[] = {job->name.size ? job->name
                                    : make_slice(loaded_job_get_status(run)->files.location),
                     buffer_view(&state), job->region, buffer_view(&sdk)};
    Slice subtitle[] = {job->id, job->project, buffer_view(&start)};
    add_joined_line(document, LINE_TITLE, title, COUNT_OF(title));
    add_joined_line(document, LINE_TEXT, subtitle, COUNT_OF(subtitle));
    add_console_url(document, job);
}

static void add_setting(Document *document, const JobSetting *setting) {
    document_add_line(document, (LineOptions){.kind = LINE_CODE});
    document_append_format(document, STYLE_NAME, "%.*s=", SLICE_ARG(setting->name));
    Buffer *out = document_begin_style(document, STYLE_PLAIN);
    if (document->is_interactive) {
        document_set_hanging_indent(document);           // so that copying yields the value alone
        if (setting->name.size > MAX_HANGING_NAME_BYTES) // the value would be a narrow column
            VEC_LAST(document->lines).hanging_indent = DOCUMENT_LABEL_WIDTH + 2;
        buffer_append(out, setting->value);
    } else {
        append_safe_fitted(out, setting->value, MAX_STATIC_SETTING_WIDTH, SAFE_ONE_LINE);
    }
}

void report_add_launch(Document *document, const Job *job) {
    CLEANUP(arena_free) Arena arena = {};
    JobTemplate template = job_get_template(job);
    JobSettings options = job_get_settings(job, &arena), labels = job_get_labels(job, &arena);
    size_t parameter_count = 0;
    for (size_t i = 0; i < options.count; i++)
        parameter_count += options.items[i].is_parameter;
    if (template.kind != TEMPLATE_NONE || labels.count || parameter_count)
        document_add_heading(document, "Launch");
    if (template.kind != TEMPLATE_NONE) {
        document_begin_section(document, "Template");
        append_template(document_begin_line(document, LINE_TEXT, STYLE_PLAIN), &template);
        document_add_paragraph(document, 0, STYLE_PLAIN, template.location);
    }
    document_begin_section(document, "Options");
    for (size_t i = 0; i < options.count; i++)
        if (options.items[i].is_parameter)
            add_setting(document, &options.items[i]);
    document_begin_section(document, "Labels");
    for (size_t i = 0; i < labels.count; i++)
        add_setting(document, &labels.items[i]);
    document_begin_section(document, nullptr);
}

static void add_read_errors(Document *document, const LoadStatus *status) {
    if (status->error_count)
        document_add_heading(document, "Not everything could be read");
    for (size_t i = 0; i < status->errors.count; i++)
        document_add_error(document, 1, STYLE_WARNING, &status->errors.items[i]);
    if (status->error_count > status->errors.count) {
        document_add_line(document, (LineOptions){.depth = 1});
        document_append_format(document, STYLE_WARNING, "and %zu more",
                               status->error_count - status->errors.count);
    }
    if (status->notes.entries.count)
        document_add_heading(document, "Notes");
    for (size_t i = 0; i < status->notes.entries.count; i++)
        document_add_paragraph(document, 1, STYLE_PLAIN, status->notes.entries.items[i].key);
}

static void append_sample_totals(Buffer *out, const LoadedJob *run) {
    const LoadStatus *status = loaded_job_get_status(run);
    append_counted(out, loaded_job_get_store(run)->sample_count, "sample");
    buffer_append(out, S(" in "));
    append_counted(out, status->files.with_samples, "file");
    buffer_append(out, S(", "));
    append_byte_size(out, status->files.sample_bytes);
    if (status->files.location)
        buffer_format(out, ", from %s", status->files.location);
    if (!status->files.unread.count)
        return;
    buffer_append(out, S(". Partial: "));
    append_read_files(out, &status->files.unread);
}

static void add_job_fields(Document *document, const LoadedJob *run) {
    const Job *job = loaded_job_get_latest(run);
    CLEANUP(buffer_free) Buffer text = {};
    document_add_heading(document, "Details");
    const struct {
        const char *label;
        Slice value;
    } fields[] = {{"Name", job->name},
                  {"Id", job->id},
                  {"Project", job->project},
                  {"Region", job->region},
                  {"Type", job->type},
                  {"Account", job_get_worker_account(loaded_job_get_resource(run))},
                  {"Machine", job_get_machine_type(loaded_job_get_resource(run))}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        buffer_append(&text, fields[i].value);
        document_flush_section(document, fields[i].label, &text);
    }
    append_state(&text, run);
    document_flush_section(document, "State", &text);
    append_start_time(&text, job, "");
    document_flush_section(document, "Started", &text);
    append_sdk(&text, job);
    document_flush_section(document, "SDK", &text);
    append_sample_totals(&text, run);
    document_flush_section(document, "Samples", &text);
}

void report_add_job_details(Document *document, const LoadedJob *run) {
    add_read_errors(document, loaded_job_get_status(run));
    add_job_fields(document, run);
    DoctorFindings findings = {};
    doctor_check_job(run, &findings);
    condense_default_findings(run, &findings);
    if (findings.list.count)
        document_add_heading(document, "Checks");
    report_add_findings(document, &findings);
    findings_free(&findings);
    report_add_launch(document, loaded_job_get_resource(run));
}
