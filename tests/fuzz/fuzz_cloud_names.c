// Sources as typed, object names, listings and reply headers.
#include "base/utf8.h"
#include "gcs/http/exchange.h"
#include "gcs/object_page.h"
#include "source/cloud/names.h"
#include "source/cloud/split_points.h"
#include "tests/fuzz/fuzz.h"

static void check_listing(Slice text, Arena *arena) {
    StoragePage page = parse_object_list(text, arena);
    if (!is_full_page(&page))
        return;
    StorageQuery query = {.prefix = ""};
    AUTO_FREE NameList points = find_split_points(&query, &page, SIZE_MAX, arena);
    const char *previous = page.objects[page.count - 1].name;
    for (size_t i = 0; i < points.count; previous = points.items[i++])
        if (strcmp(previous, points.items[i]) >= 0 || !utf8_is_valid(make_slice(points.items[i])))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice text = {(const char *)data, size}, rest = text, id;
    Arena arena = {};
    JobReference reference;
    BucketPrefix prefix;
    if (parse_job_reference(text, &arena, &reference, nullptr) &&
        !reference.name == !reference.address.id)
        abort();
    if (parse_bucket_prefix(text, &arena, &prefix) &&
        !prefix_contains_object(prefix, prefix.bucket, prefix.prefix))
        abort();
    if (consume_job_id(&rest, &id) && match_job_id(text, id) != JOB_ID_OWN)
        abort();
    is_launch_segment(text);
    if (is_object_reply(text))
        check_listing(text, &arena);

    HttpExchange exchange = {};
    buffer_append(&exchange.headers, text);
    http_get_header(&exchange, "location");
    http_get_header_item(&exchange, "x-goog-hash", "crc32c=");
    http_free(&exchange);
    arena_free(&arena);
    return 0;
}
