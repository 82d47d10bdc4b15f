#include "base/decompress.h"

#include "base/limits.h"
#include "base/utf8.h"

#include <assert.h>
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

// zlib and libbz2 count bytes in 32 bits.
constexpr size_t MAX_STEP_BYTES = 64 * MIB;
// Twice what `xz -9` needs, and libzstd's own default.
constexpr size_t MAX_XZ_MEMORY_BYTES = 128 * MIB;
constexpr int ZLIB_GZIP_HEADER = 16;

struct Inflater {
    Compression compression;
    union {
        z_stream zlib;
        bz_stream bzip2;
        ZSTD_DStream *zstd;
        lzma_stream xz;
        struct {
            uint32_t bits;
            unsigned byte_count;
        } utf16; // of an unfinished character
    };
};

// pzstd starts with a skippable frame, and the seekable format ends with one.
static bool is_zstd_frame(Slice head) {
    return slice_starts_with(head, S("\x28\xb5\x2f\xfd")) ||
           (slice_starts_with(slice_skip(head, 1), S("\x2a\x4d\x18")) && head.data[0] >> 4 == 5);
}

Compression detect_compression(Slice head) {
    if (slice_starts_with(head, S("\x1f\x8b\x08")))
        return COMPRESSION_GZIP;
    if (slice_starts_with(head, S("BZh")) &&
        (slice_starts_with(slice_skip(head, 4), S("1AY&SY")) ||
         slice_starts_with(slice_skip(head, 4), S("\x17rE8P"))))
        return COMPRESSION_BZIP2;
    if (is_zstd_frame(head))
        return COMPRESSION_ZSTD;
    if (slice_starts_with(head, S("\3757zXZ\0")))
        return COMPRESSION_XZ;
    if (slice_starts_with(head, S("\xff\xfe")) && head.size > 5 && !head.data[3] && !head.data[5])
        return COMPRESSION_UTF16;
    if (head.size < 8 || head.data[0] != 'x')
        return COMPRESSION_NONE;
    unsigned char flags = (unsigned char)head.data[1];
    return ('x' * 256 + flags) % 31 == 0 && !(flags & 0x20) ? COMPRESSION_ZLIB : COMPRESSION_NONE;
}

static InflateStatus get_status(bool has_ended, bool is_valid) {
    return has_ended ? INFLATE_ENDED : is_valid ? INFLATE_MORE : INFLATE_CORRUPT;
}

static bool open_zlib(Inflater *inflater) {
    int window_bits = inflater->compression == COMPRESSION_GZIP      ? MAX_WBITS + ZLIB_GZIP_HEADER
                      : inflater->compression == COMPRESSION_DEFLATE ? -MAX_WBITS
                                                                     : MAX_WBITS;
    return inflateInit2(&inflater->zlib, window_bits) == Z_OK;
}

static InflateStatus run_zlib(Inflater *inflater, Slice *input, char *out, size_t *capacity) {
    z_stream *stream = &inflater->zlib;
    stream->next_in = (Bytef *)input->data;
    stream->avail_in = (uInt)input->size;
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)*capacity;
    int result = inflate(stream, Z_NO_FLUSH);
    input->size = stream->avail_in;
    *capacity = stream->avail_out;
    return get_status(result == Z_STREAM_END, result == Z_OK || result == Z_BUF_ERROR);
}

static void close_zlib(Inflater *inflater) {
    inflateEnd(&inflater->zlib);
}

static bool open_bzip2(Inflater *inflater) {
    return BZ2_bzDecompressInit(&inflater->bzip2, 0, 0) == BZ_OK;
}

static InflateStatus run_bzip2(Inflater *inflater, Slice *input, char *out, size_t *capacity) {
    bz_stream *stream = &inflater->bzip2;
    stream->next_in = (char *)input->data;
    stream->avail_in = (unsigned)input->size;
    stream->next_out = out;
    stream->avail_out = (unsigned)*capacity;
    int result = BZ2_bzDecompress(stream);
    input->size = stream->avail_in;
    *capacity = stream->avail_out;
    return get_status(result == BZ_STREAM_END, result == BZ_OK);
}

static void close_bzip2(Inflater *inflater) {
    BZ2_bzDecompressEnd(&inflater->bzip2);
}

static bool open_zstd(Inflater *inflater) {
    return (inflater->zstd = ZSTD_createDStream()) != nullptr;
}

static InflateStatus run_zstd(Inflater *inflater, Slice *input, char *out, size_t *capacity) {
    ZSTD_inBuffer source = {input->data, input->size, 0};
    ZSTD_outBuffer target = {out, *capacity, 0};
    size_t result = ZSTD_decompressStream(inflater->zstd, &target, &source);
    input->size -= source.pos;
    *capacity -= target.pos;
    return get_status(result == 0, !ZSTD_isError(result));
}

static void close_zstd(Inflater *inflater) {
    ZSTD_freeDStream(inflater->zstd);
}

static bool open_xz(Inflater *inflater) {
    return lzma_stream_decoder(&inflater->xz, MAX_XZ_MEMORY_BYTES, 0) == LZMA_OK;
}

static InflateStatus run_xz(Inflater *inflater, Slice *input, char *out, size_t *capacity) {
    lzma_stream *stream = &inflater->xz;
    stream->next_in = (const uint8_t *)input->data;
    stream->avail_in = input->size;
    stream->next_out = (uint8_t *)out;
    stream->avail_out = *capacity;
    lzma_ret result = lzma_code(stream, LZMA_RUN);
    input->size = stream->avail_in;
    *capacity = stream->avail_out;
    return get_status(result == LZMA_STREAM_END, result == LZMA_OK || result == LZMA_BUF_ERROR);
}

static void close_xz(Inflater *inflater) {
    lzma_end(&inflater->xz);
}

static InflateStatus run_utf16(Inflater *inflater, Slice *input, char *out, size_t *capacity) {
    if (input->size == 0)
        return inflater->utf16.byte_count ? INFLATE_MORE : INFLATE_ENDED;
    for (; input->size && *capacity >= 4; *input = slice_skip(*input, 1)) {
        unsigned count = ++inflater->utf16.byte_count;
        uint32_t bits = inflater->utf16.bits |= (uint32_t)(unsigned char)input->data[0]
                                                << 8 * (count - 1);
        if (count % 2 || (count == 2 && (bits & 0xfc00) == 0xd800))
            continue;
        size_t size = utf8_encode(
            count == 2 ? bits : 0x10000 + ((bits & 0x3ff) << 10 | (bits >> 16 & 0x3ff)), out);
        out += size;
        *capacity -= size;
        inflater->utf16.bits = inflater->utf16.byte_count = 0;
    }
    return INFLATE_MORE;
}

static const struct {
    const char *name;
    bool (*open)(Inflater *inflater); // false if out of memory
    // Leaves the unused byte counts in `input->size` and `capacity`.
    InflateStatus (*run)(Inflater *inflater, Slice *input, char *out, size_t *capacity);
    void (*close)(Inflater *inflater);
} codecs[] = {
    [COMPRESSION_NONE] = {"none", nullptr, nullptr, nullptr},
    [COMPRESSION_GZIP] = {"gzip", open_zlib, run_zlib, close_zlib},
    [COMPRESSION_ZLIB] = {"zlib", open_zlib, run_zlib, close_zlib},
    [COMPRESSION_BZIP2] = {"bzip2", open_bzip2, run_bzip2, close_bzip2},
    [COMPRESSION_ZSTD] = {"zstd", open_zstd, run_zstd, close_zstd},
    [COMPRESSION_XZ] = {"xz", open_xz, run_xz, close_xz},
    [COMPRESSION_DEFLATE] = {"deflate", open_zlib, run_zlib, close_zlib},
    [COMPRESSION_UTF16] = {"UTF-16", nullptr, run_utf16, nullptr},
};

const char *get_compression_name(Compression compression) {
    return codecs[compression].name;
}

Inflater *inflater_new(Compression compression) {
    assert(compression != COMPRESSION_NONE);
    Inflater *inflater = NEW(Inflater);
    inflater->compression = compression;
    if (codecs[compression].open && !codecs[compression].open(inflater))
        exit_out_of_memory();
    return inflater;
}

InflateStatus inflater_run(Inflater *inflater, Slice *input, Buffer *out, size_t capacity) {
    Slice offered = slice_limit(*input, MAX_STEP_BYTES), unused = offered;
    capacity = MIN_OF(capacity, MAX_STEP_BYTES);
    size_t unused_capacity = capacity;
    InflateStatus status = codecs[inflater->compression].run(
        inflater, &unused, buffer_reserve(out, capacity), &unused_capacity);
    *input = slice_skip(*input, offered.size - unused.size);
    out->size += capacity - unused_capacity;
    return status;
}

void inflater_free(Inflater *inflater) {
    if (inflater && codecs[inflater->compression].close)
        codecs[inflater->compression].close(inflater);
    free(inflater);
}

bool inflate_all(Slice input, Buffer *out, size_t max_bytes) {
    Inflater *inflater = inflater_new(detect_compression(input));
    InflateStatus status = INFLATE_MORE;
    size_t start = out->size;
    for (bool moved = true; moved && status == INFLATE_MORE && out->size - start <= max_bytes;) {
        size_t before = out->size, left = input.size;
        status = inflater_run(inflater, &input, out, MIN_OF(4 * KIB + before - start, MIB));
        moved = out->size > before || input.size < left;
    }
    inflater_free(inflater);
    return status == INFLATE_ENDED && out->size - start <= max_bytes;
}
