// Downloads an object in one request, or in ranges of one generation into a temporary file.
#include "gcs/storage.h"

#include "base/base64.h"
#include "base/file.h"
#include "base/number.h"
#include "gcs/api.h"

#include <inttypes.h>
#include <isa-l/crc.h>
#include <unistd.h>

#define MAX_RESTARTS 8
#define CRC_START UINT32_MAX

typedef struct {
    Call call;
    StorageRead read;
    const char *action;
    StorageDataCallback *done;
    StorageData data;

    int64_t offset;
    const char *generation; // of the chunks downloaded so far
    uint32_t crc;
    unsigned restarts;
} Download;

typedef struct {
    int64_t first, last, total;
} ContentRange;

static void request_chunk(Download *download);

static void release_download(Call *call) {
    Download *download = (Download *)call;
    buffer_free(&download->data.bytes);
    if (download->data.descriptor >= 0)
        close(download->data.descriptor);
}

static uint32_t extend_crc(uint32_t crc, const Buffer *bytes) {
    return bytes->size ? crc32_iscsi((unsigned char *)bytes->data, (int)bytes->size, crc) : crc;
}

// The checksum and length headers describe the stored bytes. The body differs from those if the
// server transcoded it.
static bool has_stored_bytes(const HttpExchange *http) {
    Slice stored = http_get_header(http, "x-goog-stored-content-encoding");
    bool is_gzip = slice_equal(http_get_header(http, "content-encoding"), S("gzip"));
    return !stored.data || slice_equal(stored, S("gzip")) == is_gzip;
}

static bool matches_checksum(const HttpExchange *http, uint32_t crc) {
    Slice expected = http_get_header_item(http, "x-goog-hash", "crc32c=");
    const char bytes[] = {(char)(~crc >> 24), (char)(~crc >> 16), (char)(~crc >> 8), (char)~crc};
    CLEANUP(buffer_free) Buffer computed = {};
    append_base64(&computed, (Slice){bytes, sizeof bytes});
    return !expected.data || slice_equal(expected, buffer_view(&computed));
}

static bool parse_range(const HttpExchange *http, ContentRange *range) {
    Slice text = http_get_header(http, "content-range"), first, last;
    return slice_strip_prefix(&text, S("bytes ")) && slice_split(&text, '-', &first) &&
           slice_split(&text, '/', &last) && parse_int64(first, &range->first) &&
           parse_int64(last, &range->last) && parse_int64(text, &range->total) &&
           range->first >= 0 && range->first <= range->last && range->last < range->total;
}

static const char *find_corruption(HttpReply *reply) {
    const HttpExchange *http = &reply->http;
    int64_t size = (int64_t)http->body.size, stored_size = size;
    ContentRange range = {0, size - 1, size};
    if (http->status == 206 && (!parse_range(http, &range) || range.last - range.first + 1 != size))
        return "the reply's size does not match its Content-Range";
    if (range.total != size || !has_stored_bytes(http))
        return nullptr;
    if (parse_int64(http_get_header(http, "x-goog-stored-content-length"), &stored_size) &&
        stored_size != size)
        return "the download is truncated";
    if (!matches_checksum(http, extend_crc(CRC_START, &http->body)))
        return "the download does not match its CRC-32C checksum";
    return nullptr;
}

// A body that libcurl inflated was verified by gzip's CRC.
static const char *check_document(HttpReply *reply) {
    return http_get_header(&reply->http, "content-encoding").size &&
                   !slice_equal(http_get_header(&reply->http, "content-encoding"), S("identity"))
               ? nullptr
               : find_corruption(reply);
}

static void finish_download(Download *download, const Error *error) {
    CALL_FINISH(&download->call, download->done, &download->data, error);
}

static void discard_chunks(Download *download) {
    release_download(&download->call);
    download->data.descriptor = -1;
    download->offset = 0;
    download->generation = nullptr;
    download->crc = CRC_START;
}

static void restart_download(Download *download, const char *reason) {
    discard_chunks(download);
    if (download->restarts++ < MAX_RESTARTS) {
        request_chunk(download);
        return;
    }
    Error error = {};
    error_set(&error, ERROR_CORRUPT, "cannot %s: %s", download->action, reason);
    finish_download(download, &error);
}

static bool append_chunk(Download *download, const Buffer *chunk, Error *error) {
    int *descriptor = &download->data.descriptor;
    if (*descriptor < 0 && (*descriptor = open_unlinked_file()) < 0) {
        error_set_errno(error, "cannot make", "a temporary file");
        return false;
    }
    download->crc = extend_crc(download->crc, chunk);
    download->offset += (int64_t)chunk->size;
    return write_fully(*descriptor, buffer_view(chunk)) ||
           error_set_errno(error, "cannot write", "a temporary file");
}

static void on_chunk(Download *download, const HttpExchange *http, ContentRange range) {
    Error error = {};
    Slice generation = http_get_header(http, "x-goog-generation");
    if (range.first != download->offset ||
        (download->generation && !slice_equal(generation, make_slice(download->generation))))
        restart_download(download, "the object keeps changing");
    else if (!append_chunk(download, &http->body, &error)) {
        error_locate(&error, "cannot %s", download->action);
        finish_download(download, &error);
    } else if (download->offset < range.total) {
        download->generation = arena_copy(&download->call.arena, generation).data;
        request_chunk(download);
    } else if (!matches_checksum(http, download->crc))
        restart_download(download, "the download does not match its CRC-32C checksum");
    else {
        lseek(download->data.descriptor, 0, SEEK_SET);
        finish_download(download, nullptr);
    }
}

static void on_reply(void *context, HttpReply *reply, const Error *error) {
    Download *download = context;
    HttpExchange *http = &reply->http;
    ContentRange range;
    if (download->offset && (http->status == 404 || http->status == 416))
        restart_download(download, "the object keeps changing");
    else if (http->status == 416) // the object is now empty
        finish_download(download, nullptr);
    else if (error)
        finish_download(download, error);
    else if (http->status == 206 && !download->read.head && parse_range(http, &range) &&
             range.total != (int64_t)http->body.size)
        on_chunk(download, http, range);
    else {
        discard_chunks(download);
        download->data.bytes = http->body;
        http->body = (Buffer){};
        finish_download(download, nullptr);
    }
}

static void request_chunk(Download *download) {
    const StorageRead *read = &download->read;
    CloudApiArguments arguments = {.bucket = read->bucket,
                                   .object = read->name,
                                   .parameters = {{"generation", download->generation}}};
    RequestSpec spec =
        cloud_api_build_request(API_DOWNLOAD_OBJECT, &arguments, &download->call.arena);
    download->action = spec.action;
    // Without Accept-Encoding the server inflates a gzip-encoded object, which disables ranges and
    // checksums.
    const char *headers[] = {"Accept-Encoding: gzip", nullptr};
    int64_t length = read->head ? (int64_t)read->head : STORAGE_CHUNK_BYTES;
    if (read->head || read->size > STORAGE_CHUNK_BYTES)
        headers[1] = arena_format(&download->call.arena, "Range: bytes=%" PRId64 "-%" PRId64,
                                  download->offset, download->offset + length - 1)
                         .data;
    spec.headers = headers;
    spec.header_count = COUNT_OF(headers);
    spec.is_urgent = read->head || read->is_document || download->offset;
    spec.is_inflated = read->is_document;
    spec.find_corruption = read->is_document ? check_document : find_corruption;
    request_start(&download->call.inner, &spec, on_reply, download);
}

void storage_read_object(CallGroup *calls, const StorageRead *read, StorageDataCallback *done,
                         void *context) {
    Download *download = CALL_NEW(Download, calls, release_download, context);
    download->read = *read;
    download->read.bucket = call_copy_text(&download->call, read->bucket);
    download->read.name = call_copy_text(&download->call, read->name);
    download->done = done;
    download->data.descriptor = -1;
    download->crc = CRC_START;
    request_chunk(download);
}
