// Checks the temp bucket's lifecycle rules, encryption and public access.
#include "analysis/doctor/checks.h"
#include "job/api_json.h"

// Samples can be at any depth below `prefix`, so a shorter or a longer prefix may match them.
static bool can_match_prefix(json_t *condition, Slice prefix) {
    json_t *prefixes = api_get(condition, "matchesPrefix"), *item;
    size_t index;
    if (json_is_false(api_get(condition, "isLive")) || api_get(condition, "numNewerVersions") ||
        api_get(condition, "daysSinceNoncurrentTime"))
        return false;
    json_array_foreach(prefixes, index, item) {
        if (slice_starts_with(prefix, api_to_slice(item)) ||
            slice_starts_with(api_to_slice(item), prefix))
            return true;
    }
    return json_array_size(prefixes) == 0;
}

// The minimum age in days at which a lifecycle rule deletes samples, or -1.
static int64_t find_ttl_days(json_t *bucket, Slice prefix) {
    int64_t min_days = -1;
    size_t index;
    json_t *rule;
    json_array_foreach(api_get(bucket, "lifecycle.rule"), index, rule) {
        json_t *condition = api_get(rule, "condition"), *age = api_get(condition, "age");
        double days = json_number_value(age);
        if (slice_equal(api_get_text(rule, "action.type"), S("Delete")) && json_is_number(age) &&
            days >= 0 && days < 1e6 && can_match_prefix(condition, prefix) &&
            (min_days < 0 || days < (double)min_days))
            min_days = (int64_t)days;
    }
    return min_days;
}

static Slice get_temp_prefix(const LoadedJob *run, Slice bucket) {
    Slice location = make_slice(loaded_job_get_status(run)->files.location);
    size_t index = slice_find(location, bucket);
    return index == SLICE_NOT_FOUND ? S("") : slice_skip(location, index + bucket.size + 1);
}

static void check_lifecycle(const LoadedJob *run, json_t *bucket, DoctorFindings *findings) {
    int64_t days = find_ttl_days(bucket, get_temp_prefix(run, api_get_text(bucket, "name")));
    if (days < 0) {
        add_finding(findings, "lifecycle", FINDING_NOTE, 0,
                    "The temp bucket has no TTL: samples stay until someone deletes them.");
        set_advice(findings, "A lifecycle rule can delete them after a number of days.");
        return;
    }
    Micros created = loaded_job_get_resource(run)->created;
    bool has_passed = created != TIME_UNKNOWN && get_wall_time() - created > days * MICROS_PER_DAY;
    bool is_empty = loaded_job_get_status(run)->files.listed &&
                    loaded_job_get_status(run)->files.with_samples == 0 &&
                    !loaded_job_may_have_samples(run);
    add_finding(findings, "lifecycle",
                !has_passed ? FINDING_OK
                : is_empty  ? FINDING_PROBLEM
                            : FINDING_WARNING,
                has_passed ? MISSING_SAMPLES | MISSING_EXCEPTIONS : 0,
                "A lifecycle rule of the temp bucket deletes files after %lld day%s (TTL)%s.",
                (long long)days, days == 1 ? "" : "s",
                !has_passed ? ""
                : is_empty  ? ", and the job is older, so its samples have been removed"
                            : ", and the job is older, so some samples may be gone");
    if (has_passed)
        set_advice(findings, "Next time, save a job with dfpeek pull before then.");
}

static bool is_public_acl(json_t *acl) {
    for (size_t i = 0; i < json_array_size(acl); i++)
        if (slice_is_among(api_get_text(json_array_get(acl, i), "entity"),
                           "allUsers allAuthenticatedUsers"))
            return true;
    return false;
}

static void check_access(json_t *bucket, DoctorFindings *findings) {
    Slice prevention = api_get_text(bucket, "iamConfiguration.publicAccessPrevention");
    if (slice_equal(prevention, S("enforced"))) {
        add_finding(findings, "public-access", FINDING_OK, 0,
                    "Public access to the temp bucket is prevented.");
        return;
    }
    if (is_public_acl(api_get(bucket, "defaultObjectAcl")))
        add_finding(findings, "public-access", FINDING_WARNING, 0,
                    "The temp bucket gives public access to new files, samples included.");
    else if (is_public_acl(api_get(bucket, "acl")))
        add_finding(findings, "public-access", FINDING_WARNING, 0,
                    "The temp bucket gives public access to its listing of files.");
    else
        add_finding(findings, "public-access", FINDING_NOTE, 0,
                    "The temp bucket does not itself prevent public access; an organization "
                    "policy may. Its IAM policy was not read.");
    set_advice(findings,
               "Samples are production data. Enforce public access prevention on the bucket.");
}

void check_bucket(const LoadedJob *run, DoctorFindings *findings) {
    json_t *bucket = loaded_job_get_status(run)->resources[RESOURCE_BUCKET].json;
    if (!bucket)
        return;
    check_lifecycle(run, bucket, findings);
    Slice key = api_get_text(bucket, "encryption.defaultKmsKeyName");
    if (key.size)
        add_finding(findings, "encryption", FINDING_OK, 0,
                    "The temp bucket encrypts samples with the customer-managed key %.*s.",
                    SLICE_ARG(key));
    else
        add_finding(
            findings, "encryption", FINDING_NOTE, 0,
            "The temp bucket has no customer-managed key; Google's own encrypt the samples.");
    check_access(bucket, findings);
}
