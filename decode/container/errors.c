// Error messages and warnings for the parts of a file that cannot be read.
#include "decode/container/layout.h"

#include <inttypes.h>

static void report_error(const FileReader *reader, const Error *error) {
    if (reader->file->problem)
        reader->file->problem(reader->file->context, error);
}

void report_note(const FileReader *reader, Slice text) {
    if (reader->file->note)
        reader->file->note(reader->file->context, text);
}

static const char *get_offset_unit(const FileReader *reader) {
    return reader->input->compressed ? "inflated byte" : "byte";
}

void report_input_failure(FileReader *reader) {
    if (reader->failure.kind != ERROR_NONE)
        report_error(reader, &reader->failure);
    reader->failure.kind = ERROR_NONE;
}

void report_record_error(FileReader *reader, ErrorKind kind, uint64_t start,
                         const char *description) {
    Error error;
    error_set(&error, kind, "the record at %s %" PRIu64 " %s", get_offset_unit(reader), start,
              description);
    report_error(reader, &error);
}

void report_corrupt_record(FileReader *reader, uint64_t start) {
    report_record_error(reader, ERROR_CORRUPT, start, "is corrupt");
}

void report_oversized_record(FileReader *reader, uint64_t start) {
    report_record_error(reader, ERROR_LIMIT, start, "is larger than the limit of 256 MiB");
}

void report_truncated_record(FileReader *reader, uint64_t start) {
    const InputStream *input = reader->input;
    if (reader->failure.kind == ERROR_NONE)
        error_set(&reader->failure, ERROR_CORRUPT,
                  "it is truncated at %s %" PRIu64 ", in the record that starts at %" PRIu64,
                  get_offset_unit(reader), input->offset + input->window.size, start);
    report_input_failure(reader);
}

bool is_within_element_limit(FileReader *reader, Slice element, uint64_t start) {
    if (element.size > LIMIT_ELEMENT_BYTES)
        report_record_error(reader, ERROR_LIMIT, start,
                            "has an element larger than the limit of 64 MiB");
    return element.size <= LIMIT_ELEMENT_BYTES;
}

void report_unreadable_layout(FileReader *reader) {
    Error error;
    const LayoutOverride *override = &reader->cache->override;
    if (override->framing || override->roles & ROLE_BIT(ROLE_ELEMENT)) {
        error_set(&error, ERROR_CORRUPT,
                  "it contains elements, but none at the framing or element path of --layout");
        error_advise(&error, "`dfpeek inspect FILE` lists its paths.");
    } else {
        error_set(&error, ERROR_CORRUPT,
                  "it contains elements, but in a layout that dfpeek cannot read");
        error_advise(&error,
                     "`dfpeek inspect FILE` shows its structure without its values, to send "
                     "with a bug report.");
    }
    report_error(reader, &error);
}

void report_warning_once(FileReader *reader, FileWarning warning) {
    static const struct {
        const char *message, *advice; // a note has no advice
    } warnings[] = {
        [WARNING_NO_BREAK_SPACES] =
            {"an element has no-break spaces (U+00A0), as text from a web page may, and stays text",
             "Replace them with plain spaces."},
        [WARNING_UNATTACHED_ERROR] =
            {"it contains an error that could not be matched to a sample, so "
             "a failed sample may be missing or shown as healthy",
             "`dfpeek inspect FILE --values` shows the error's field; "
             "--layout error=@none ignores it."},
        [WARNING_ERROR_REFERENCE] =
            {"a sample refers to its error by number, so it is shown as failed without the error's "
             "text",
             "`dfpeek inspect FILE --values` shows the fields; --layout error=@none ignores them."},
        [WARNING_LATE_ERROR_INDEX] = {"later samples refer to errors by number, so an error shown "
                                      "with an earlier sample may not be its own",
                                      "--layout error=@none ignores the errors."},
        [WARNING_PCOLLECTION_REFERENCE] =
            {"samples refer to their PCollection by number, so it is shown as unknown",
             "--layout pcollection=PATH groups them by that number."},
        [WARNING_NUMERIC_DIRECTORY] =
            {"Some samples name no PCollection. If the number that names their directory is its "
             "id, use --layout pcollection=@name.1.",
             nullptr},
        [WARNING_TIME_IN_VALUE] =
            {"A time at the start of a Go element was kept in its value. With the job's job.json "
             "in the same directory, it can be read as the sample time.",
             nullptr},
        [WARNING_POSSIBLE_ESCAPES] = {"Backslashes in tab-separated columns were kept as written, "
                                      "since nothing shows that they are escapes.",
                                      nullptr},
    };
    if (reader->reported_warnings & 1U << warning)
        return;
    reader->reported_warnings |= 1U << warning;
    if (!warnings[warning].advice) {
        report_note(reader, make_slice(warnings[warning].message));
        return;
    }
    Error error;
    error_set(&error, ERROR_CORRUPT, "%s", warnings[warning].message);
    error_advise(&error, "%s", warnings[warning].advice);
    report_error(reader, &error);
}
