#include "decode/container/bare_values.h"
#include "decode/container/content.h"
#include "decode/container/layout.h"
#include "source/saved/text.h"

// The formats with an unambiguous signature. Other files may be bare values or text.
static const SavedFormat *const formats[] = {
    &saved_pipeline_format,
    &saved_json_format,
    &saved_yaml_format,
    &saved_csv_format,
};

static bool stop_at_sample(void *has_sample, const RawSample *) {
    *(bool *)has_sample = true;
    return false;
}

// Sample files contain traces and log levels too, so the sample reader takes precedence.
static bool has_samples(const SavedReader *reader, Slice head) {
    bool has_sample = false;
    container_read(nullptr, &(ContainerFile){reader->name, &has_sample, .sample = stop_at_sample,
                                             .content = head});
    return has_sample;
}

static SavedFileKind find_format(SavedReader *reader, Slice head, const SavedFormat **format) {
    static LazyRegex empty = {.source = "^\\s*+(?:\\[\\s*\\]\\s*)?$"};
    if (reader->input->ended && saved_find_regex(reader, &empty, head, nullptr))
        return SAVED_EMPTY;
    // A comment, the command line or gcloud's warning may have been saved above the data.
    static LazyRegex preamble = {.source = "^(?:\\s*+(?:#|//|\\$ |WARNING: ).*\\n){1,8}"};
    Slice skipped = {};
    saved_find_regex(reader, &preamble, head, &skipped);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        *format = formats[i];
        if (!formats[i]->matches(reader, slice_skip(head, skipped.size)))
            continue;
        input_drop(reader->input, skipped.size);
        return contains_element(head) && has_samples(reader, head) ? SAVED_WITH_SAMPLES
                                                                   : SAVED_ONLY;
    }
    if (reader->options.has_layout)
        return SAVED_NONE;
    *format = &saved_text_format;
    SavedFileKind kind = reader->options.is_named && has_bare_values(head, nullptr)
                             ? SAVED_BARE_VALUES
                         : saved_text_format.matches(reader, head) ? SAVED_ONLY
                                                                   : SAVED_NONE;
    if (kind != SAVED_NONE && has_samples(reader, head))
        return SAVED_NONE;
    // In a directory, the job's graph may reveal samples that the probe cannot find without it.
    return kind == SAVED_ONLY && !reader->options.is_named && contains_element(head)
               ? SAVED_WITH_SAMPLES
               : kind;
}

SavedFileKind saved_file_read(const ContainerFile *file, SavedFileOptions options, SavedJob *job) {
    ContainerFile quiet = *file;
    quiet.problem = nullptr;
    FileReader reading;
    reader_open(&reading, nullptr, &quiet);
    SavedReader reader = {
        .job = job, .input = reading.input, .name = file->name, .options = options};
    reader.builder.arena = &reader.arena;
    const SavedFormat *format = nullptr;
    SavedFileKind kind = find_format(&reader, read_normalized_head(&reading, true), &format);
    if (is_saved_file(kind) && job) {
        job->file_number++;
        format->read(&reader);
        text_reader_finish(&reader);
        if (reading.failure.kind)
            saved_report_error(&reader, reading.failure.kind, "%s", reading.failure.message);
    }
    reader_close(&reading);
    builder_free(&reader.builder);
    arena_free(&reader.arena);
    buffer_free(&reader.json);
    return kind;
}
