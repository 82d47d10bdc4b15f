// Binary framings: length-prefixed records, and the fields of one protobuf message.
#include "decode/container/framing.h"
#include "decode/value/protobuf.h"

#include <isa-l/crc.h>

#define TFRECORD_HEADER 12
#define TFRECORD_FOOTER 4
// gRPC and some logs put a flags byte before a 4-byte length.
#define FLAGGED_LENGTH 5

static bool consume_length(const Framing *framing, Slice *rest, uint64_t *size) {
    if (framing->length_size == 0)
        return read_varint(rest, size);
    if (!framing->is_big_endian)
        return read_little_endian(rest, framing->length_size, size);
    if (!read_big_endian(rest, framing->length_size, size))
        return false;
    if (framing->length_size == FLAGGED_LENGTH && *size >> 32 < 8)
        *size &= UINT32_MAX;
    return true;
}

// A heading record has its own path, since its field numbers differ in meaning from those of other
// records.
static SchemaPath *select_record_path(RecordTree *tree, Slice record) {
    SchemaPath *path = get_step_path(tree, tree->root, STEP_RECORD);
    if (!path->has_headings)
        return path;
    Slice id = path->heading_field ? proto_get_bytes(record, path->heading_field) : record;
    return is_heading_id(tree->hints, id) ? get_named_path(tree, tree->root, S("heading")) : path;
}

ParseStatus add_counted_record(Framer *framer, Slice *rest, uint64_t size, size_t overhead) {
    Slice record = slice_limit(*rest, (size_t)MIN_OF(size, rest->size));
    bool is_truncated = record.size < size;
    framer->truncated_size = size + overhead;
    if (size && (!is_truncated || framer->is_last))
        add_string(framer->tree, select_record_path(framer->tree, record), record, is_truncated);
    *rest = slice_skip(*rest, record.size);
    return is_truncated ? PARSED_TRUNCATED : PARSED_COMPLETE;
}

static ParseStatus consume_delimited(Framer *framer, Slice *rest) {
    static const char padding[64] = {};
    // Skip zero padding in blocks; millions of empty records would take seconds.
    size_t stride = sizeof padding - sizeof padding % MAX_OF(framer->framing->length_size, 1);
    while (rest->size > stride && rest->data[stride - 1] == 0 &&
           memcmp(rest->data, padding, stride) == 0)
        *rest = slice_skip(*rest, stride);
    size_t before = rest->size;
    uint64_t size;
    bool has_length = consume_length(framer->framing, rest, &size);
    if (!has_length && before < 10)
        return PARSED_TRUNCATED;
    if (has_length && size <= UINT32_MAX)
        return add_counted_record(framer, rest, size, before - rest->size);
    *rest = (Slice){};
    return PARSED_CORRUPT;
}

static bool probe_delimited(Framer *framer, Slice head) {
    uint64_t size;
    // A zero 2-byte length is more likely the first half of a longer length.
    return consume_length(framer->framing, &head, &size) && size <= INT32_MAX &&
           (size || framer->framing->length_size != 2);
}

static bool has_checksum(Slice bytes, Slice checksum) {
    uint64_t stored;
    uint32_t crc = ~crc32_iscsi((unsigned char *)bytes.data, (int)bytes.size, UINT32_MAX);
    return read_little_endian(&checksum, 4, &stored) &&
           stored == (uint32_t)((crc >> 15 | crc << 17) + 0xa282ead8);
}

static bool starts_with_tfrecord(Slice bytes) {
    return bytes.size >= TFRECORD_HEADER &&
           has_checksum(slice_limit(bytes, 8), slice_skip(bytes, 8));
}

static bool probe_tfrecord(Framer *, Slice head) {
    return starts_with_tfrecord(head);
}

static ParseStatus consume_tfrecord(Framer *framer, Slice *rest) {
    uint64_t size = 0;
    if (rest->size < TFRECORD_HEADER)
        return PARSED_TRUNCATED;
    if (!starts_with_tfrecord(*rest)) {
        // Resynchronize at the next length with a valid checksum.
        do
            *rest = slice_skip(*rest, 1);
        while (rest->size > TFRECORD_HEADER && !starts_with_tfrecord(*rest));
        return PARSED_CORRUPT;
    }
    read_little_endian(rest, 8, &size);
    *rest = slice_skip(*rest, 4);
    size = MIN_OF(size, INT64_MAX);
    if (size > rest->size)
        return add_counted_record(framer, rest, size, TFRECORD_HEADER + TFRECORD_FOOTER);
    Slice record = slice_limit(*rest, (size_t)size), footer = slice_skip(*rest, record.size);
    if (footer.size < TFRECORD_FOOTER)
        return PARSED_TRUNCATED;
    *rest = slice_skip(footer, TFRECORD_FOOTER);
    return has_checksum(record, footer) ? add_counted_record(framer, &record, size, 0)
                                        : PARSED_CORRUPT;
}

static bool probe_proto_fields(Framer *, Slice head) {
    ProtoField field;
    return measure_proto_field(head) || proto_read_field(&head, &field) || is_truncated_group(head);
}

static ParseStatus consume_proto_field(Framer *framer, Slice *rest) {
    framer->truncated_size = measure_proto_field(*rest);
    if (framer->truncated_size > rest->size && !framer->is_last)
        return PARSED_TRUNCATED;
    ParseStatus parsed = parse_proto_field(framer->tree, framer->tree->root, rest);
    if (parsed == PARSED_CORRUPT)
        *rest = (Slice){};
    return parsed;
}

// The file is a single coded element.
static bool probe_coded_element(Framer *framer, Slice head) {
    return framer->preamble == 0 && starts_with_coded_element(head);
}

static ParseStatus consume_coded_element(Framer *framer, Slice *rest) {
    return framer->is_last ? add_counted_record(framer, rest, rest->size, 0) : PARSED_TRUNCATED;
}

bool is_cleanly_framed(const Framer *framer, Slice head) {
    const Framing *framing = framer->framing;
    if (framing->consume == consume_tfrecord || framing->consume == consume_coded_element)
        return true;
    uint64_t size = 0;
    if (framing->is_document) {
        for (ProtoField field; proto_read_field(&head, &field);)
            continue;
        return head.size == 0 ||
               (!framer->is_last &&
                (head.size < 16 || measure_proto_field(head) || is_truncated_group(head)));
    }
    for (Slice record; head.size && consume_length(framing, &head, &size);)
        if (!read_slice(&head, size, &record))
            return !framer->is_last && size <= LIMIT_DOCUMENT_BYTES;
    return head.size == 0 || (!framer->is_last && head.size < 10);
}

#define DELIMITED(text, size, big_endian)                                                          \
    {text, probe_delimited, consume_delimited, .length_size = size, .is_big_endian = big_endian}

constexpr size_t PROTOBUF_INDEX = 7;

const Framing binary_framings[] = {
    {"tfrecord", probe_tfrecord, consume_tfrecord, .length_size = 8},
    DELIMITED("u64be", 8, true),
    DELIMITED("u64le", 8, false),
    DELIMITED("u32be", 4, true),
    DELIMITED("u32le", 4, false),
    DELIMITED("grpc", FLAGGED_LENGTH, true),
    DELIMITED("varint", 0, false),
    [PROTOBUF_INDEX] = {"protobuf", probe_proto_fields, consume_proto_field, .is_document = true},
    DELIMITED("u16be", 2, true),
    DELIMITED("u16le", 2, false),
    {"coded", probe_coded_element, consume_coded_element, .is_text = false},
    {},
};

const Framing *const protobuf_framing = &binary_framings[PROTOBUF_INDEX];
