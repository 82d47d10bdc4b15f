#include "gcs/monitoring.h"

#include "gcs/api.h"
#include "gcs/logging.h"

#include <assert.h>

typedef struct QueryResult QueryResult;

typedef struct {
    Call call;
    DocumentCallback *done;
    Micros end;
    QueryResult *results;
    size_t query_count, pending_count;
} TimeSeriesCall;

struct QueryResult {
    TimeSeriesCall *owner;
    bool is_optional;
    json_t *reply; // nullptr if the query failed
    Error error;
};

static void release_results(Call *call) {
    const TimeSeriesCall *listing = (TimeSeriesCall *)call;
    for (size_t i = 0; i < listing->query_count; i++)
        json_decref(listing->results[i].reply);
}

static const char *format_time(Micros time, Arena *arena) {
    Buffer text = {};
    append_time(&text, time);
    return arena_move(arena, &text).data;
}

// Joins in the order of the queries, so that the document does not depend on timing.
static void finish_listing(TimeSeriesCall *listing) {
    json_t *joined = json_pack("{ss s[]}", "endTime",
                               format_time(listing->end, &listing->call.arena), "executionErrors");
    const Error *error = &listing->results[0].error;
    for (size_t i = 0; i < listing->query_count; i++) {
        const QueryResult *result = &listing->results[i];
        if (result->reply) {
            reply_join_lists(joined, result->reply);
            error = nullptr;
        } else if (!result->is_optional) {
            json_array_append_new(
                json_object_get(joined, "executionErrors"),
                json_pack("{so?}", "message", json_string(result->error.message)));
        }
    }
    AUTO_FREE char *text = error ? nullptr : json_dumps(joined, JSON_COMPACT);
    json_decref(joined);
    CALL_FINISH(&listing->call, listing->done, make_slice(text), error);
}

static void on_query_done(void *context, json_t *reply, const Error *error) {
    QueryResult *result = context;
    if (error)
        result->error = *error;
    else
        result->reply = json_incref(reply);
    if (--result->owner->pending_count == 0)
        finish_listing(result->owner);
}

static RequestSpec build_request(const JobAddress *address, const TimeSeriesQuery *query,
                                 Arena *arena) {
    Buffer filter = {};
    buffer_format(&filter, "metric.type=\"%s\"", query->metric_type);
    if (address->id) {
        buffer_append(&filter, S(" AND metric.labels.job_id="));
        append_log_filter_string(&filter, make_slice(address->id));
    }
    Slice period = arena_format(arena, "%ds", (int)(query->alignment_period / MICROS_PER_SECOND));
    CloudApiArguments arguments = {
        address->project, .job = address->id,
        .parameters = {{"filter", arena_move(arena, &filter).data},
                       {"interval.startTime", format_time(query->start, arena)},
                       {"interval.endTime", format_time(query->end, arena)},
                       {"aggregation.alignmentPeriod", period.data},
                       {"aggregation.perSeriesAligner", query->aligner},
                       {"aggregation.crossSeriesReducer", query->reducer},
                       {"aggregation.groupByFields", query->group_by},
                       {"prettyPrint", "false"}}};
    RequestSpec spec = cloud_api_build_request(API_LIST_TIME_SERIES, &arguments, arena);
    if (!address->id)
        spec.action =
            arena_format(arena, "read the time series of project %s", address->project).data;
    return spec;
}

void monitoring_list_time_series(CallGroup *calls, const JobAddress *address,
                                 const TimeSeriesQuery *queries, size_t query_count,
                                 DocumentCallback *done, void *context) {
    assert(query_count > 0);
    TimeSeriesCall *listing = CALL_NEW(TimeSeriesCall, calls, release_results, context);
    Call *call = &listing->call;
    listing->done = done;
    listing->end = queries[0].end;
    listing->results = ARENA_ARRAY(&call->arena, QueryResult, query_count);
    listing->query_count = listing->pending_count = query_count;
    for (size_t i = 0; i < query_count; i++) {
        listing->results[i] = (QueryResult){listing, .is_optional = queries[i].is_optional};
        RequestSpec spec = build_request(address, &queries[i], &call->arena);
        request_joined_pages(&call->inner, &spec, on_query_done, &listing->results[i]);
    }
}
