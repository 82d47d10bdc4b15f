// A file that holds a credential is overwritten in place where it stores its texts verbatim or as
// JSON strings, which keeps its layout. Otherwise its samples are written again as a
// SampleDataResponse.
#include "base/utf8.h"
#include "decode/container/input.h"
#include "decode/value/json.h"
#include "decode/value/protobuf_write.h"
#include "source/mask_samples.h"
#include "source/object_stream.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

// Field numbers in beam_fn_api.proto.
enum {
    RESPONSE_ENTRY = 1,
    ENTRY_PCOLLECTION = 1,
    ENTRY_LIST = 2,
    LIST_SAMPLE = 1,
    SAMPLE_ELEMENT = 1,
    SAMPLE_TIME = 2,
    SAMPLE_EXCEPTION = 3,
    TIME_SECONDS = 1,
    TIME_NANOS = 2,
    EXCEPTION_INSTRUCTION = 1,
    EXCEPTION_TRANSFORM = 2,
    EXCEPTION_ERROR = 3,
};

typedef enum { PASS_CHECK, PASS_OVERWRITE, PASS_OVERWRITE_JSON, PASS_ENCODE } MaskPassKind;

// One pass over a file.
typedef struct {
    MaskPassKind kind;
    const Masker *masker;
    size_t cursor; // in `output`: samples come in file order
    size_t sample_count, masked_count, problem_count;
    bool has_unmapped_fields, has_failed;
    Buffer output;
    Arena arena;
} MaskPass;

static bool is_overwriting(MaskPassKind kind) {
    return kind == PASS_OVERWRITE || kind == PASS_OVERWRITE_JSON;
}

// One map entry for each sample keeps their order.
static void append_sample(Buffer *out, const RawSample *sample) {
    Buffer entry = {}, list = {}, message = {}, time = {}, exception = {};
    proto_append_bytes(&message, SAMPLE_ELEMENT, sample->element);
    if (sample->sampled_at != TIME_UNKNOWN) {
        proto_append_integer(&time, TIME_SECONDS,
                             (uint64_t)(sample->sampled_at / MICROS_PER_SECOND));
        proto_append_integer(&time, TIME_NANOS,
                             (uint64_t)(sample->sampled_at % MICROS_PER_SECOND * 1000));
        proto_append_message(&message, SAMPLE_TIME, &time);
    }
    if (sample->error.data || sample->failed_transform.size) {
        proto_append_bytes(&exception, EXCEPTION_INSTRUCTION, sample->instruction);
        proto_append_bytes(&exception, EXCEPTION_TRANSFORM, sample->failed_transform);
        proto_append_bytes(&exception, EXCEPTION_ERROR, sample->error);
        proto_append_message(&message, SAMPLE_EXCEPTION, &exception);
    }
    proto_append_message(&list, LIST_SAMPLE, &message);
    proto_append_bytes(&entry, ENTRY_PCOLLECTION,
                       sample->pcollection.data ? sample->pcollection : S(""));
    proto_append_message(&entry, ENTRY_LIST, &list);
    proto_append_message(out, RESPONSE_ENTRY, &entry);
}

static Slice encode_json_string(Slice text, Arena *arena) {
    Buffer out = {};
    json_write_string(&out, text);
    return arena_move(arena, &out);
}

// Searches the output, in which earlier occurrences of `text` are already overwritten. Returns the
// index of `text`, or the cursor if nothing was overwritten.
static size_t overwrite_text(MaskPass *pass, Slice text, Slice masked) {
    if (masked.data == text.data)
        return pass->cursor;
    if (pass->kind == PASS_OVERWRITE_JSON) {
        text = encode_json_string(text, &pass->arena);
        masked = encode_json_string(masked, &pass->arena);
    }
    size_t offset = slice_find(slice_skip(buffer_view(&pass->output), pass->cursor), text);
    // Spaces may follow a JSON string.
    pass->has_failed |= offset == SLICE_NOT_FOUND || masked.size > text.size ||
                        (masked.size < text.size && pass->kind != PASS_OVERWRITE_JSON);
    if (pass->has_failed)
        return pass->cursor;
    char *target = pass->output.data + pass->cursor + offset;
    memset(target, ' ', text.size);
    memcpy(target, masked.data, masked.size);
    return pass->cursor + offset;
}

static bool on_sample(void *context, const RawSample *original) {
    MaskPass *pass = context;
    RawSample sample = *original;
    arena_reset(&pass->arena);
    pass->sample_count++;
    pass->masked_count += mask_raw_sample(pass->masker, &sample, MASK_KEEP_SIZE, &pass->arena);
    pass->has_unmapped_fields |= sample.extra_fields.size > 0;
    if (is_overwriting(pass->kind)) {
        size_t error_index = overwrite_text(pass, original->error, sample.error);
        size_t element_index = overwrite_text(pass, original->element, sample.element);
        pass->cursor = MIN_OF(error_index, element_index) > pass->cursor
                           ? MIN_OF(error_index, element_index)
                           : MAX_OF(error_index, element_index);
    } else if (pass->kind == PASS_ENCODE && sample.hints.form == STORED_RECORD) {
        buffer_append(&pass->output, sample.element);
        buffer_push(&pass->output, '\n');
    } else if (pass->kind == PASS_ENCODE) {
        append_sample(&pass->output, &sample);
    }
    return !pass->has_failed;
}

static void on_problem(void *context, const Error *) {
    ((MaskPass *)context)->problem_count++;
}

// False if `content` is corrupt or past a limit.
static bool append_decompressed(Buffer *out, Slice content) {
    Error failure = {};
    ContainerFile file = {.content = content};
    InputStream *input = input_open(&file, &failure);
    while (input_fill(input, 1)) {
        buffer_append(out, input->window);
        input_drop(input, input->window.size);
    }
    input_close(input);
    return !failure.kind;
}

static MaskPass read_file(MaskPassKind kind, const Masker *masker, const char *name,
                          Slice content) {
    MaskPass pass = {.kind = kind, .masker = masker};
    if (is_overwriting(kind))
        pass.has_failed = !append_decompressed(&pass.output, content);
    container_read(nullptr, &(ContainerFile){make_slice(name), &pass, .sample = on_sample,
                                             .problem = on_problem, .content = content});
    arena_free(&pass.arena);
    return pass;
}

// Whether `copy` has all the samples that `original` counted, and no credential.
static bool is_complete_copy(const MaskPass *original, const char *name, const Buffer *copy) {
    MaskPass check = read_file(PASS_CHECK, original->masker, name, buffer_view(copy));
    return check.sample_count == original->sample_count && check.masked_count == 0 &&
           check.problem_count == original->problem_count;
}

// For a file without samples, such as a launcher's log.
static void mask_other_file(const Masker *masker, Slice content, Buffer *copy) {
    CLEANUP(buffer_free) Buffer decompressed = {};
    if (append_decompressed(&decompressed, content))
        content = buffer_view(&decompressed);
    CLEANUP(arena_free) Arena arena = {};
    MaskFlags flags = utf8_is_text(content) ? 0 : MASK_REPEATS_ONLY | MASK_KEEP_SIZE;
    Slice masked = mask_text(masker, content, flags, &arena);
    if (masked.data != content.data)
        buffer_append(copy, masked);
}

// Leaves `copy` empty if `content` needs no masking.
static bool mask_content(const Masker *masker, const char *name, Slice content, Buffer *copy,
                         bool *drops_fields) {
    MaskPass original = read_file(PASS_CHECK, masker, name, content);
    if (original.sample_count == 0)
        mask_other_file(masker, content, copy);
    if (original.masked_count == 0)
        return true;
    for (MaskPassKind kind = PASS_OVERWRITE; kind <= PASS_ENCODE; kind++) {
        MaskPass pass = read_file(kind, masker, name, content);
        if (!pass.has_failed && is_complete_copy(&original, name, &pass.output)) {
            *copy = pass.output;
            *drops_fields = kind == PASS_ENCODE && pass.has_unmapped_fields;
            return true;
        }
        buffer_free(&pass.output);
    }
    return false;
}

// Absent if `data` is no regular file.
static Slice map_file(ObjectData *data) {
    if (data->path && data->descriptor < 0)
        data->descriptor = open(data->path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (data->descriptor < 0 || fstat(data->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return (Slice){};
    size_t size = (size_t)status.st_size;
    void *mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, data->descriptor, 0);
    return mapping == MAP_FAILED ? (Slice){} : (Slice){mapping, size};
}

static void replace_data(ObjectData *data, Buffer bytes) {
    object_data_free(data);
    data->bytes = bytes;
}

// A pipe can be read only once.
static bool load_stream(ObjectData *data, Error *error) {
    ObjectStream stream = {.data = data};
    Buffer bytes = {};
    Slice chunk;
    bool is_read;
    while ((is_read = object_stream_read(&stream, &chunk, error)) && chunk.size)
        buffer_append(&bytes, chunk);
    object_stream_free(&stream);
    replace_data(data, bytes);
    return is_read;
}

bool mask_sample_file(const Masker *masker, const char *name, ObjectData *data, bool *drops_fields,
                      Error *error) {
    if (are_secrets_shown())
        return true;
    Slice mapping = map_file(data);
    if (!mapping.data && (data->path || data->descriptor >= 0) && !load_stream(data, error))
        return false;
    Buffer copy = {};
    Slice content = mapping.data ? mapping : buffer_view(&data->bytes);
    bool is_masked = mask_content(masker, name, content, &copy, drops_fields);
    if (mapping.data)
        munmap((void *)mapping.data, mapping.size);
    if (copy.size)
        replace_data(data, copy);
    if (is_masked)
        return true;
    error_set(error, ERROR_FAILED,
              "not saved: it holds a credential that cannot be masked without losing data");
    return error_advise(error, "Add --show-secrets to save it as it is.");
}
