#include "decode/container/unsupported.h"

#include "base/decompress.h"
#include "base/lookup.h"
#include "decode/container/content.h"
#include "decode/container/names.h"
#include "decode/value/protobuf.h"

constexpr int MAX_MEMBERS_EXAMINED = 8;
constexpr size_t MEMBER_HEAD_BYTES = 64 * KIB;
// In a zip entry's local header.
constexpr size_t ZIP_NAME_SIZE_OFFSET = 26;

#define ZIP_MAGIC "PK\x03\x04"
#define GZIP_MAGIC "\x1f\x8b\x08"

struct UnsupportedFormat {
    Slice magic;
    size_t offset;
    const char *name;
    const char *command; // nullptr if no common one unpacks it
    bool is_code;
};

#define MAGIC(bytes, offset) {bytes, sizeof(bytes) - 1}, offset

static const UnsupportedFormat formats[] = {
    {MAGIC(ZIP_MAGIC, 0), "a zip archive", "unzip FILE -d OUTPUT", false},
    {MAGIC("ustar", 257), "a tar archive", "mkdir OUTPUT && tar -xf FILE -C OUTPUT", false},
    {MAGIC("7z\xbc\xaf\x27\x1c", 0), "a 7z archive", "7z x FILE -oOUTPUT", false},
    {MAGIC("Rar!\x1a\x07", 0), "a RAR archive", "unrar x FILE OUTPUT/", false},
    {MAGIC("\x04\x22\x4d\x18", 0), "an LZ4 file", "lz4 -dc FILE > OUTPUT", false},
    {MAGIC("\x02\x21\x4c\x18", 0), "an LZ4 file", "lz4 -dc FILE > OUTPUT", false},
    {MAGIC("\xff\x06\0\0sNaPpY", 0), "a Snappy file", "snzip -dc FILE > OUTPUT", false},
    {MAGIC("\x82SNAPPY\0", 0), "a Snappy file", "snzip -dc FILE > OUTPUT", false},
    {MAGIC("\x89LZO\0", 0), "an lzop file", "lzop -dc FILE > OUTPUT", false},
    {MAGIC("LZIP\x01", 0), "an lzip file", "lzip -dc FILE > OUTPUT", false},
    {MAGIC("\x5d\0\0\x80\0\xff", 0), "an LZMA file", "xz -dc < FILE > OUTPUT", false},
    {MAGIC("\x1f\x9d\x90", 0), "a compress (.Z) file", "gzip -dc < FILE > OUTPUT", false},
    {MAGIC("Obj\x01", 0), "an Avro container", "avro-tools tojson FILE > OUTPUT", false},
    {MAGIC("PAR1\x15", 0), "a Parquet file",
     "duckdb -c \"COPY (FROM read_parquet('FILE')) TO 'OUTPUT' (FORMAT json)\"", false},
    {MAGIC("\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", 0), "a Riegeli file", nullptr, false},
    {MAGIC("ARROW1\0", 0), "an Arrow file", nullptr, false},
    {MAGIC("ORC\n", 0), "an ORC file", nullptr, false},
    {MAGIC("SEQ\x06", 0), "a Hadoop sequence file", "hadoop fs -text FILE > OUTPUT", false},
    {MAGIC("SQLite format 3\0", 0), "an SQLite database", nullptr, false},
    {MAGIC("\177ELF", 0), "a program", nullptr, true},
    {MAGIC("\xca\xfe\xba\xbe", 0), "a Java class", nullptr, true},
    {MAGIC("\x89PNG", 0), "an image", nullptr, true},
};

static const UnsupportedFormat *find_format(Slice head) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const UnsupportedFormat *format = &formats[i];
        // Text may have "ustar" at that offset too; tar pads the name before it with NULs.
        if (slice_starts_with(slice_skip(head, format->offset), format->magic) &&
            (format->offset == 0 || head.data[format->offset - 1] == '\0'))
            return format;
    }
    return nullptr;
}

// Beam's packages contain elements in their tests.
static bool is_package(Slice name, Slice head) {
    return MATCHES_ANY(slice_ends_with, name, ".jar", ".whl", ".egg", "workflow.tar.gz") ||
           MATCHES_ANY(slice_contains, head, "META-INF/", ".dist-info/", "PKG-INFO", "setup.py",
                       "__init__.py", ".egg-info", "pyproject.toml");
}

static bool has_compressed_element(Compression compression, Slice member) {
    CLEANUP(buffer_free) Buffer inflated = {};
    Inflater *inflater = inflater_new(compression);
    inflater_run(inflater, &member, &inflated, MEMBER_HEAD_BYTES);
    bool has_element = contains_element(buffer_view(&inflated));
    inflater_free(inflater);
    return has_element;
}

static Slice skip_zip_header(Slice entry) {
    uint64_t name_size = 0, extra_size = 0;
    entry = slice_skip(entry, ZIP_NAME_SIZE_OFFSET);
    read_little_endian(&entry, 2, &name_size);
    read_little_endian(&entry, 2, &extra_size);
    return slice_skip(entry, name_size + extra_size);
}

static bool has_member_with_element(Slice head, Slice magic, Compression compression) {
    for (int i = 0; i < MAX_MEMBERS_EXAMINED && slice_contains(head, magic); i++) {
        head = slice_skip(head, slice_find(head, magic));
        if (has_compressed_element(
                compression, compression == COMPRESSION_DEFLATE ? skip_zip_header(head) : head))
            return true;
        head = slice_skip(head, magic.size);
    }
    return false;
}

// Checks only the stem and the two nearest directories; a higher "samples" directory may be
// unrelated.
static bool is_named_as_samples(Slice name) {
    CLEANUP(arena_free) Arena arena = {};
    bool is_named = false;
    for (int part = -1; part <= 2 && !is_named; part++)
        is_named = equals_any_word(get_name_part(name, part, &arena),
                                   "samples data-sampling data_sampling datasampling");
    return is_named;
}

UnsupportedFile classify_unsupported_file(Slice name, Slice head) {
    const UnsupportedFormat *format = find_format(head);
    if (!format || format->is_code || is_package(name, head))
        return (UnsupportedFile){format, CONTENT_CODE};
    bool has_samples = is_named_as_samples(name) || contains_element(head) ||
                       has_member_with_element(head, S(ZIP_MAGIC), COMPRESSION_DEFLATE) ||
                       has_member_with_element(head, S(GZIP_MAGIC), COMPRESSION_GZIP);
    return (UnsupportedFile){format, has_samples ? CONTENT_SAMPLES : CONTENT_UNKNOWN};
}

const char *get_unsupported_format_name(const UnsupportedFormat *format) {
    return format->name;
}

Error make_unsupported_format_error(const UnsupportedFormat *format) {
    Error error;
    error_set(&error, ERROR_CORRUPT, "it is %s, which dfpeek does not read", format->name);
    if (format->command)
        error_advise(&error, "Unpack it with `%s`, then open OUTPUT.", format->command);
    else if (!format->is_code)
        error_advise(&error, "Convert its records to JSON Lines, then open those.");
    return error;
}
