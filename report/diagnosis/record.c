#include "report/diagnosis/record.h"

#include "base/hash.h"
#include "decode/value/record_fields.h"
#include "job/template.h"
#include "report/diagnosis/comparison.h"
#include "report/diagnosis/health.h"
#include "report/diagnosis/summary.h"
#include "report/health/symptom.h"
#include "store/record.h"

static Value format_id_value(Arena *arena, uint64_t id) {
    char *digits = arena_alloc(arena, HASH_DIGITS);
    format_hash(id, digits);
    return value_make_string((Slice){digits, HASH_DIGITS});
}

static Value build_frame_record(ValueBuilder *builder, const StackFrame *frame) {
    if (!frame)
        return value_make_null();
    size_t mark = builder_get_mark(builder);
    put_text(builder, "file", frame->file);
    put_field(builder, "line", frame->line ? value_make_int(frame->line) : value_make_null());
    put_text(builder, "function", frame->function);
    return close_map(builder, mark);
}

static Value build_input_records(ValueBuilder *builder, Sample *sample, const ExceptionGroup *group,
                                 bool includes_stored_text) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < MIN_OF(group->input_count, MAX_LISTED_INPUTS); i++) {
        group_seek_input(group, i, sample);
        Value record = record_to_value(sample, includes_stored_text);
        builder_push(builder, value_copy(builder->arena, &record));
    }
    return close_list(builder, mark);
}

static Value build_difference_records(ValueBuilder *builder, InputDifferences differences) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < differences.count; i++) {
        size_t inner = builder_get_mark(builder);
        put_text(builder, "path", differences.items[i].path);
        put_text(builder, "kind", difference_kind_get_name(differences.items[i].kind));
        Buffer text = {};
        append_difference(&text, &differences.items[i]);
        put_text(builder, "text", arena_move(builder->arena, &text));
        builder_push(builder, close_map(builder, inner));
    }
    return close_list(builder, mark);
}

static Value build_named_field_records(ValueBuilder *builder, Sample *sample,
                                       const ExceptionGroup *group) {
    size_t mark = builder_get_mark(builder);
    AnnotationList marks = {};
    if (group->input_count) {
        group_seek_input(group, 0, sample);
        marks = group_annotate_input(group, sample);
    }
    for (const Annotation *annotation = marks.items;
         annotation && annotation < marks.items + marks.count; annotation++) {
        if (!annotation->reference)
            continue;
        size_t inner = builder_get_mark(builder);
        put_text(builder, "path", arena_copy(builder->arena, annotation->path));
        put_field(builder, "offset",
                  annotation->offset == SLICE_NOT_FOUND
                      ? value_make_null()
                      : value_make_int((int64_t)annotation->offset));
        builder_push(builder, close_map(builder, inner));
    }
    return close_list(builder, mark);
}

static Value build_path_records(ValueBuilder *builder, Sample *sample,
                                const ExceptionGroup *group) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < group->path_count; i++) {
        size_t inner = builder_get_mark(builder);
        sample_seek(sample, group->path[i].sample);
        put_text(builder, "step", group->path[i].step);
        put_field(builder, "input", format_id_value(builder->arena, sample_get_id(sample)));
        builder_push(builder, close_map(builder, inner));
    }
    return close_list(builder, mark);
}

static Value build_variant_records(ValueBuilder *builder, const ExceptionGroup *group) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < group->variant_count; i++) {
        size_t inner = builder_get_mark(builder);
        put_text(builder, "message", group->variants[i].text);
        put_count(builder, "count", group->variants[i].count);
        builder_push(builder, close_map(builder, inner));
    }
    return close_list(builder, mark);
}

static Value build_evidence_record(ValueBuilder *builder, const ExceptionGroup *group) {
    size_t mark = builder_get_mark(builder);
    if (group->in_samples)
        builder_push(builder, value_make_string(S("samples")));
    if (group->in_logs)
        builder_push(builder, value_make_string(S("logs")));
    if (group->in_messages)
        builder_push(builder, value_make_string(S("messages")));
    return close_list(builder, mark);
}

static Value build_timeline_record(ValueBuilder *builder, const Diagnosis *diagnosis,
                                   const ExceptionGroup *group) {
    if (group->first_seen == TIME_UNKNOWN)
        return value_make_null();
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < TIMELINE_BUCKETS; i++)
        builder_push(builder, value_make_int(group->timeline[i]));
    Value counts = close_list(builder, mark);
    for (size_t i = 0; i < TIMELINE_BUCKETS; i++)
        if (group->unread_buckets >> i & 1)
            builder_push(builder, value_make_int((int64_t)i));
    Value unread = close_list(builder, mark);
    put_time(builder, "start", diagnosis->start);
    put_time(builder, "end", diagnosis->end);
    put_field(builder, "counts", counts);
    put_field(builder, "unread", unread);
    return close_map(builder, mark);
}

static Value build_group_record(ValueBuilder *builder, const DiagnosisReport *report,
                                const ExceptionGroup *group, bool includes_details) {
    const Trace *trace = &group->trace;
    size_t mark = builder_get_mark(builder);
    put_field(builder, "group", format_id_value(builder->arena, group->id));
    put_text(builder, "step", group->step);
    put_text(builder, "type", group->type);
    put_text(builder, "message", group->message);
    put_field(builder, "frame", build_frame_record(builder, trace->user_frame));
    put_text(builder, "code", trace->user_frame ? trace->user_frame->source : (Slice){});
    put_field(builder, "library_frame",
              build_frame_record(builder, trace->user_frame ? nullptr : trace->culprit_frame));
    put_text(builder, "trace", group->text);
    put_field(builder, "partial", value_make_bool(trace->partial));
    put_count(builder, "count", group->count);
    put_count(builder, "distinct_inputs", group->input_count);
    put_time(builder, "first_seen", group->first_seen);
    put_time(builder, "last_seen", group->last_seen);
    put_field(builder, "evidence", build_evidence_record(builder, group));
    put_field(builder, "differences", build_difference_records(builder, group->differences));
    put_count(builder, "healthy_samples", group->comparison.healthy_count);
    put_text(builder, "comparison", format_comparison(group, report->run, builder->arena));
    put_field(builder, "new",
              report->has_baseline && !group->may_be_new ? value_make_bool(group->is_new)
                                                         : value_make_null());
    put_text(builder, "reason", trace->reason);
    put_text(builder, "cause", get_cause_id(group->cause, true));
    put_text(builder, "advice", group->advice);
    put_field(builder, "ongoing", value_make_bool(group->is_ongoing));
    put_field(builder, "caught", value_make_bool(group->is_caught));
    put_field(builder, "count_is_lower_bound", value_make_bool(group->count_is_lower_bound));
    if (includes_details) {
        Sample *sample = sample_new(report->run);
        put_field(builder, "named", build_named_field_records(builder, sample, group));
        put_field(builder, "messages", build_variant_records(builder, group));
        put_field(builder, "timeline", build_timeline_record(builder, report->diagnosis, group));
        put_field(builder, "path", build_path_records(builder, sample, group));
        put_field(builder, "inputs",
                  build_input_records(builder, sample, group, report->includes_stored_text));
        sample_free(sample);
    }
    return close_map(builder, mark);
}

Value build_group_records(ValueBuilder *builder, const DiagnosisReport *report,
                          bool includes_details) {
    size_t count = diagnosis_report_count_groups(report, SIZE_MAX);
    Value *records = ARENA_ARRAY(builder->arena, Value, count);
    for (size_t i = 0; i < count; i++)
        records[i] =
            build_group_record(builder, report, &report->diagnosis->groups[i], includes_details);
    return (Value){.kind = VALUE_LIST, .count = (uint32_t)count, .items = records};
}

static Value build_settings_record(ValueBuilder *builder, JobSettings settings,
                                   bool only_parameters) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < settings.count; i++)
        if (settings.items[i].is_parameter || !only_parameters)
            builder_push_field(builder, settings.items[i].name,
                               value_make_string(settings.items[i].value));
    return close_map(builder, mark);
}

static Value build_template_record(ValueBuilder *builder, const Job *job) {
    JobTemplate template = job_get_template(job);
    if (template.kind == TEMPLATE_NONE)
        return value_make_null();
    size_t mark = builder_get_mark(builder);
    put_text(builder, "kind", get_template_kind_name(template.kind));
    put_text(builder, "type", template.is_flex ? S("flex") : S("classic"));
    put_text(builder, "name", template.name);
    put_text(builder, "version", template.version);
    put_text(builder, "location", template.location);
    return close_map(builder, mark);
}

static Value build_job_record(ValueBuilder *builder, const LoadedJob *run) {
    const Job *job = loaded_job_get_resource(run);
    if (!job->resource)
        return value_make_null();
    size_t mark = builder_get_mark(builder);
    put_text(builder, "id", job->id);
    put_text(builder, "name", job->name);
    put_text(builder, "region", job->region);
    put_text(builder, "state", loaded_job_get_latest(run)->state);
    put_text(builder, "type", job->type);
    put_time(builder, "created", job->created);
    put_text(builder, "sdk", sdk_get_name(job->sdk));
    put_text(builder, "sdk_version", job->sdk_version);
    put_field(builder, "template", build_template_record(builder, job));
    put_field(builder, "parameters",
              build_settings_record(builder, job_get_settings(job, builder->arena), true));
    put_field(builder, "labels",
              build_settings_record(builder, job_get_labels(job, builder->arena), false));
    return close_map(builder, mark);
}

static Value build_error_records(ValueBuilder *builder, const Diagnosis *diagnosis) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < diagnosis->error_count; i++) {
        const JobError *error = &diagnosis->errors[i];
        size_t inner = builder_get_mark(builder);
        put_text(builder, "text", error->first->text);
        put_text(builder, "importance", importance_get_name(error->first->importance));
        put_text(builder, "log", error->first->log);
        put_count(builder, "count", error->count);
        put_time(builder, "first_seen", error->first->time);
        put_time(builder, "last_seen", error->last_seen);
        put_text(builder, "cause", get_cause_id(error->first->cause, false));
        put_text(builder, "advice", error->advice);
        put_text(builder, "step", error->step.size ? error->step : (Slice){});
        put_field(builder, "ongoing", value_make_bool(error->is_ongoing));
        put_field(builder, "harmless", value_make_bool(is_harmless(error->first->cause)));
        put_field(builder, "count_is_lower_bound", value_make_bool(error->count_is_lower_bound));
        builder_push(builder, close_map(builder, inner));
    }
    return close_list(builder, mark);
}

Value build_finding_records(ValueBuilder *builder, const DoctorFindings *findings) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < findings->list.count; i++) {
        const DoctorFinding *finding = &findings->list.items[i];
        size_t inner = builder_get_mark(builder);
        put_text(builder, "check", make_slice(finding->check));
        put_text(builder, "level", finding_level_get_name(finding->level));
        put_text(builder, "text", finding->text);
        put_text(builder, "advice", finding->advice.size ? finding->advice : (Slice){});
        builder_push(builder, close_map(builder, inner));
    }
    return close_list(builder, mark);
}

static Value build_symptom_records(ValueBuilder *builder, const LoadedJob *run,
                                   const Symptom *symptoms, size_t count) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < count; i++) {
        const Symptom *symptom = &symptoms[i];
        SymptomText text = describe_symptom(symptom, run, builder->arena);
        size_t inner = builder_get_mark(builder);
        put_text(builder, "kind", text.kind);
        put_text(builder, "step", symptom->step.size ? symptom->step : (Slice){});
        put_text(builder, "text", text.text);
        put_text(builder, "advice", text.advice.size ? text.advice : (Slice){});
        put_time(builder, "first_seen", symptom->first_seen);
        put_time(builder, "last_seen", symptom->last_seen);
        builder_push(builder, close_map(builder, inner));
    }
    return close_list(builder, mark);
}

static Value build_coverage_record(ValueBuilder *builder, const Coverage *coverage) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < coverage->unread_span_count; i++) {
        const UnreadLogSpan *span = &coverage->unread_spans[i];
        size_t inner = builder_get_mark(builder);
        put_time(builder, "start", span->start);
        put_time(builder, "end", span->end);
        put_text(builder, "log", span->log);
        put_text(builder, "containing", span->excluded_text);
        builder_push(builder, close_map(builder, inner));
    }
    Value spans = close_list(builder, mark);
    for (DataSource source = 0; source < DATA_SOURCE_COUNT; source++)
        put_text(builder, data_source_get_name(source).data,
                 coverage_status_get_name(coverage->sources[source].status));
    put_field(builder, "unread_log_spans", spans);
    return close_map(builder, mark);
}

Value build_diagnosis_record(ValueBuilder *builder, const DiagnosisReport *report) {
    const Diagnosis *diagnosis = report->diagnosis;
    size_t mark = builder_get_mark(builder);
    GapList gap_list = format_gaps(&diagnosis->coverage, builder->arena);
    for (size_t i = 0; i < gap_list.count; i++)
        builder_push(builder, value_make_string(gap_list.items[i]));
    Value gaps = close_list(builder, mark);
    put_field(builder, "job", build_job_record(builder, report->run));
    put_text(builder, "verdict", verdict_get_name(diagnosis->verdict));
    put_text(builder, "cause", get_cause_id(diagnosis->cause, diagnosis->is_caused_by_exception));
    Buffer headline = {};
    append_summary(&headline, report->run, diagnosis);
    put_text(builder, "summary", arena_move(builder->arena, &headline));
    put_field(
        builder, "symptoms",
        build_symptom_records(builder, report->run, diagnosis->symptoms, diagnosis->symptom_count));
    put_field(builder, "notes",
              build_symptom_records(builder, report->run,
                                    diagnosis->symptoms + diagnosis->symptom_count,
                                    diagnosis->note_count));
    put_field(builder, "groups", build_group_records(builder, report, true));
    put_field(builder, "errors", build_error_records(builder, diagnosis));
    put_field(builder, "gaps", gaps);
    put_field(builder, "coverage", build_coverage_record(builder, &diagnosis->coverage));
    put_field(builder, "findings", build_finding_records(builder, &report->findings));
    return close_map(builder, mark);
}
