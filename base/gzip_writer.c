#include "base/gzip_writer.h"

#include "base/limits.h"

#include <assert.h>
#include <isa-l/igzip_lib.h>

#define CHUNK_BYTES (64 * KIB)

struct GzipWriter {
    struct isal_zstream stream;
    uint8_t workspace[ISAL_DEF_LVL2_DEFAULT];
    Buffer compressed;
};

GzipWriter *gzip_writer_new() {
    GzipWriter *writer = NEW(GzipWriter);
    isal_deflate_init(&writer->stream);
    writer->stream.gzip_flag = IGZIP_GZIP;
    writer->stream.level = 2;
    writer->stream.level_buf = writer->workspace;
    writer->stream.level_buf_size = sizeof writer->workspace;
    return writer;
}

Slice gzip_writer_add(GzipWriter *writer, Slice bytes, bool is_last) {
    assert(bytes.size <= UINT32_MAX);
    struct isal_zstream *stream = &writer->stream;
    writer->compressed.size = 0;
    stream->next_in = (uint8_t *)(bytes.data ? bytes.data : "");
    stream->avail_in = (uint32_t)bytes.size;
    stream->end_of_stream = is_last;
    do {
        stream->next_out = (uint8_t *)buffer_reserve(&writer->compressed, CHUNK_BYTES);
        stream->avail_out = CHUNK_BYTES;
        isal_deflate(stream);
        writer->compressed.size += CHUNK_BYTES - stream->avail_out;
    } while (stream->avail_out == 0);
    return buffer_view(&writer->compressed);
}

void gzip_writer_free(GzipWriter *writer) {
    if (writer)
        buffer_free(&writer->compressed);
    free(writer);
}
