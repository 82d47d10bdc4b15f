// Cloud Storage: listing and reading objects.
#pragma once

#include "base/timestamp.h"
#include "gcs/cloud.h"

typedef struct {
    const char *name;
    int64_t size, generation;
    Micros created, updated; // may be TIME_UNKNOWN
} StorageObject;

// `from` is inclusive and `until` exclusive. nullptr is unbounded.
typedef struct {
    const char *from, *until;
} NameRange;

typedef struct {
    const char *bucket, *prefix;
    const char *glob;       // may be nullptr; some emulators ignore it
    NameRange range;        // some emulators ignore either bound
    const char *page_token; // nullptr for the first page
    bool includes_creation_times;
} StorageQuery;

// Sorted by name. Any page may be empty.
typedef struct {
    StorageObject *objects;
    size_t count;
    const char *next_token; // nullptr on the last page
} StoragePage;

// Returns a copy of `page`, without the objects outside `range`.
StoragePage storage_copy_page(const StoragePage *page, NameRange range, Arena *arena);
// Whether `page` starts before `range`, which shows that the server ignores startOffset.
bool storage_page_precedes_range(const StoragePage *page, NameRange range);

typedef void StoragePageCallback(void *context, const StoragePage *page, const Error *error);

// One page.
void storage_list_objects(CallGroup *calls, const StorageQuery *query, StoragePageCallback *done,
                          void *context);
// Delivers a page with only object `name`. Needs no list permission.
void storage_describe_object(CallGroup *calls, const char *bucket, const char *name,
                             StoragePageCallback *done, void *context);
void storage_get_bucket(CallGroup *calls, const char *bucket, DocumentCallback *done,
                        void *context);

typedef struct {
    const char *bucket, *name;
    int64_t size;     // as listed, or 0; selects chunked download
    size_t head;      // maximum bytes to read from the start; 0 for all
    bool is_document; // high priority, in memory, and with gzip content encoding removed
} StorageRead;

// The callback may take ownership of either field, and must then clear it.
typedef struct {
    Buffer bytes;
    int descriptor; // for a large object, an unlinked file at offset 0; else -1
} StorageData;

// Larger objects are downloaded in chunks of this size.
#define STORAGE_CHUNK_BYTES (16 * 1024 * 1024)

// Reads the stored bytes of the latest generation, and verifies their checksum.
typedef void StorageDataCallback(void *context, StorageData *data, const Error *error);
void storage_read_object(CallGroup *calls, const StorageRead *read, StorageDataCallback *done,
                         void *context);

// The project that has been billed for a requester-pays bucket, or nullptr.
const char *storage_get_billing_project(const Cloud *cloud, const char *bucket);

// Accepts gs://BUCKET/PATH and the storage.googleapis.com forms that Dataflow uses.
bool parse_storage_url(Slice url, Slice *bucket, Slice *path);
