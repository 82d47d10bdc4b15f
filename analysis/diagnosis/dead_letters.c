#include "analysis/diagnosis/dead_letters.h"

#include "analysis/health/flow_symptoms.h"

// The symptom from element counts names the author's step, which may be a composite.
static Symptom *find_symptom(const SymptomList *symptoms, Slice step) {
    for (size_t i = 0; i < symptoms->count; i++) {
        Symptom *symptom = &symptoms->items[i];
        if ((symptom->kind == SYMPTOM_DEAD_LETTERS || symptom->kind == SYMPTOM_CAUGHT_ERROR) &&
            (slice_equal(step, symptom->step) || step_name_is_within(step, symptom->step)))
            return symptom;
    }
    return nullptr;
}

static bool is_small_share(CaughtCounts counts) {
    return counts.input_count && !is_notable_error_count(counts.letter_count, counts.input_count);
}

void add_dead_letter_symptoms(const Diagnosis *diagnosis, SymptomList *symptoms) {
    for (size_t i = 0; i < diagnosis->group_count; i++) {
        const ExceptionGroup *group = &diagnosis->groups[i];
        if (!group->is_caught)
            continue;
        Symptom *symptom = find_symptom(symptoms, group->step);
        if (!symptom && group->is_ongoing) {
            VEC_PUSH(*symptoms,
                     (Symptom){SYMPTOM_CAUGHT_ERROR, is_small_share(group->caught_counts),
                               .step = group->step});
            symptom = &VEC_LAST(*symptoms);
        }
        if (symptom && !symptom->group) {
            symptom->group = group;
            symptom->first_seen = group->first_seen;
            symptom->last_seen = group->last_seen;
        }
    }
}
