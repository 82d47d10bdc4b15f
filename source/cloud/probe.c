#include "source/cloud/probe.h"

#include "base/limits.h"
#include "decode/container/names.h"
#include "decode/container/probe.h"
#include "source/cloud/family_key.h"

#define HEAD_BYTES (64 * KIB)
// For a final probe of files whose first element exceeds HEAD_BYTES.
#define LONG_HEAD_BYTES (4 * MIB)
#define MAX_LONG_HEADS 16
#define FIRST_ROUND_READS 2
#define SPREAD_READS 100

typedef struct {
    struct ProbeTask *task;
    Slice key;
    VEC(CandidateFile *) members;
    const CandidateFile *probed; // the most recently probed member
    size_t probes;
    bool has_large, was_truncated, has_read_long_head, holds_samples;
    bool is_unsupported; // an archive or container of unknown content
} NameFamily;

typedef struct ProbeTask {
    Call call;
    ProbeRequest request;
    HashMap families;
    size_t rounds, read_count, pending_count, long_heads;
    bool has_found;
    enum { SPREAD_UNDECIDED, SPREAD_REQUESTED, SPREAD_DONE } spread;
    Error error;
    DoneCallback *done;
} ProbeTask;

static void start_round(ProbeTask *task);

static void release_task(Call *call) {
    ProbeTask *task = (ProbeTask *)call;
    for (size_t i = 0; i < task->families.entries.count; i++)
        VEC_FREE(((NameFamily *)task->families.entries.items[i].value)->members);
    map_free(&task->families);
}

static void add_member(ProbeTask *task, CandidateFile *candidate, Slice key) {
    size_t number = map_add(&task->families, key, nullptr);
    MapEntry *entry = &task->families.entries.items[number];
    NameFamily *family = entry->value;
    if (!family) {
        family = entry->value = ARENA_NEW(&task->call.arena, NameFamily);
        family->task = task;
        family->key = entry->key;
        family->holds_samples = map_find(task->request.sample_families, entry->key) != MAP_ABSENT;
        task->has_found |= family->holds_samples;
    }
    family->has_large |= candidate->object.size > MAX_UNPROBED_BYTES;
    VEC_PUSH(family->members, candidate);
}

static void on_head(void *context, StorageData *data, const Error *error) {
    NameFamily *family = context;
    ProbeTask *task = family->task;
    const ProbeRequest *request = &task->request;
    CLEANUP(buffer_free) Buffer inflated = {};
    append_inflated_head(&inflated, buffer_view(&data->bytes),
                         family->has_read_long_head ? LONG_HEAD_BYTES : HEAD_BYTES);
    Slice head = buffer_view(&inflated);
    family->was_truncated =
        head.size >= HEAD_BYTES || family->probed->object.size > (int64_t)HEAD_BYTES;
    // Files that are fetched without a probe report their own errors.
    if (error && error->kind != ERROR_NOT_FOUND && (family->has_large || !request->only_large))
        task->error = *error;
    UnsupportedFile unsupported =
        classify_unsupported_file(make_slice(family->probed->object.name), head);
    family->is_unsupported |= unsupported.content == CONTENT_UNKNOWN;
    family->holds_samples |= unsupported.content == CONTENT_SAMPLES;
    if (!error && container_has_samples(head)) {
        family->holds_samples = task->has_found = true;
        map_add(request->sample_families, family->key, nullptr);
        if (request->on_samples && request->on_samples(task->call.context, family->probed, head))
            task->spread = SPREAD_DONE;
        else if (request->on_samples && task->spread == SPREAD_UNDECIDED)
            task->spread = SPREAD_REQUESTED;
    }
    if (--task->pending_count == 0)
        start_round(task);
}

// Yields the first member, the last, then the quartiles. Returns nullptr when there is nothing left
// to probe.
static const CandidateFile *select_next_member(NameFamily *family, size_t *head) {
    static const size_t quarters[] = {0, 4, 2, 1, 3};
    size_t count = family->members.count;
    *head = HEAD_BYTES;
    if (family->probes < MIN_OF(count, COUNT_OF(quarters))) {
        size_t index = family->probes++;
        return family->members
            .items[count <= COUNT_OF(quarters) ? index : (count - 1) * quarters[index] / 4];
    }
    if (family->has_read_long_head || !family->was_truncated ||
        family->task->long_heads++ >= MAX_LONG_HEADS)
        return nullptr;
    family->has_read_long_head = true;
    *head = LONG_HEAD_BYTES;
    return family->probed;
}

static bool needs_probe(const ProbeTask *task, const NameFamily *family) {
    if (family->holds_samples)
        return false;
    if (!task->request.only_large || family->has_large)
        return true;
    return !task->has_found && (task->rounds > 0 || task->pending_count < FIRST_ROUND_READS);
}

static void read_head(NameFamily *family, const CandidateFile *candidate, size_t head) {
    ProbeTask *task = family->task;
    family->probed = candidate;
    task->pending_count++;
    StorageRead read = {candidate->bucket, candidate->object.name, .head = head};
    storage_read_object(&task->call.inner, &read, on_head, family);
}

static Slice get_parent_prefix(const CandidateFile *candidate) {
    Slice name = make_slice(candidate->object.name);
    size_t slash = slice_find_last(name, S("/"));
    return slice_limit(name, slash == SLICE_NOT_FOUND ? 0 : slash);
}

// A family can contain several jobs' files. Reads the first file under each prefix, and evenly
// spaced others.
static void read_spread_heads(ProbeTask *task) {
    const CandidateFiles *candidates = task->request.candidates;
    size_t count = 0, seen = 0, prefix_count = 0;
    for (size_t i = 0; i < candidates->all.count; i++)
        count += candidates->all.items[i].holds_samples;
    Slice prefix = {};
    for (size_t i = 0; i < candidates->all.count; i++) {
        const CandidateFile *candidate = &candidates->all.items[i];
        if (!candidate->holds_samples)
            continue;
        bool is_first =
            !slice_equal(prefix, get_parent_prefix(candidate)) && prefix_count++ < SPREAD_READS;
        prefix = get_parent_prefix(candidate);
        if (seen++ % (count / SPREAD_READS + 1) == 0 || is_first) {
            NameFamily *singleton = ARENA_NEW(&task->call.arena, NameFamily);
            *singleton = (NameFamily){.task = task, .key = S("")};
            read_head(singleton, candidate, HEAD_BYTES);
        }
    }
    task->spread = SPREAD_DONE;
}

static void probe_family(ProbeTask *task, NameFamily *family) {
    if (task->read_count >= PROBE_BUDGET) {
        if (family->probes || (task->request.only_large && !family->has_large))
            return;
        error_set(&task->error, ERROR_LIMIT,
                  "the search for sample files is incomplete: the temp location holds more than "
                  "%d kinds of file from the job's lifetime",
                  PROBE_BUDGET);
        error_advise(&task->error, "Name their prefix with --samples gs://PREFIX.");
        return;
    }
    size_t head = 0;
    const CandidateFile *candidate = select_next_member(family, &head);
    if (candidate) {
        task->read_count++;
        read_head(family, candidate, head);
    }
}

static uint64_t hash_family_directory(const NameFamily *family) {
    return hash_directory_pattern(make_slice(family->members.items[0]->object.name));
}

// An archive next to sample files is delivered too, so that the loader reports it.
static bool is_beside_samples(const HashMap *families, const NameFamily *family) {
    for (size_t i = 0; i < families->entries.count; i++) {
        const NameFamily *other = families->entries.items[i].value;
        if (other->holds_samples && hash_family_directory(other) == hash_family_directory(family))
            return true;
    }
    return false;
}

static void start_round(ProbeTask *task) {
    const HashMap *families = &task->families;
    for (size_t i = 0; i < families->entries.count; i++)
        if (needs_probe(task, families->entries.items[i].value))
            probe_family(task, families->entries.items[i].value);
    task->rounds++;
    if (task->pending_count)
        return;
    for (size_t i = 0; i < families->entries.count; i++) {
        const NameFamily *family = families->entries.items[i].value;
        bool holds_samples = family->holds_samples ||
                             (family->is_unsupported && is_beside_samples(families, family));
        for (size_t j = 0; j < family->members.count; j++)
            family->members.items[j]->holds_samples = holds_samples;
    }
    if (task->spread == SPREAD_REQUESTED)
        read_spread_heads(task);
    if (!task->pending_count)
        CALL_FINISH(&task->call, task->done, task->error.kind ? &task->error : nullptr);
}

void probe_families(CallGroup *calls, const ProbeRequest *request, DoneCallback *done,
                    void *context) {
    ProbeTask *task = CALL_NEW(ProbeTask, calls, release_task, context);
    task->request = *request;
    task->done = done;
    CLEANUP(family_key_builder_free) FamilyKeyBuilder builder = {};
    for (size_t i = 0; i < request->candidates->all.count; i++) {
        CandidateFile *candidate = &request->candidates->all.items[i];
        if (candidate->object.size != 0)
            add_member(task, candidate,
                       build_family_key(&builder, candidate->bucket, candidate->object.name));
    }
    start_round(task);
}
