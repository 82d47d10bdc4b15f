#include "store/load/dead_letter_origin.h"

#include "job/graph/roles.h"

// A dead letter may be sampled further downstream, on its way to a sink. Returns the step whose
// error output `pcollection` is or derives from; nullptr if there is none.
static const Step *find_routing_step(const PCollection *pcollection) {
    const Step *step = pcollection->producer;
    while (step && step->outputs.count == 1 && step->inputs.count == 1 &&
           step->inputs.items[0]->index < pcollection->index) {
        pcollection = step->inputs.items[0];
        step = pcollection->producer;
    }
    return step && step->outputs.count > 1 && is_error_output(pcollection) ? step : nullptr;
}

// Coder bytes have no field names for may_be_dead_letter to find.
static bool has_error_field(const Coder *coder) {
    for (size_t i = 0; coder && coder->field_names && i < coder->component_count; i++)
        if (slice_is_among(coder->field_names[i], "error errorMessage error_message failure stack"))
            return true;
    return false;
}

void classify_dead_letter_origin(SampleOrigin *origin) {
    const PCollection *pcollection = origin->pcollection;
    const Step *step = find_routing_step(pcollection);
    origin->is_error_output = step != nullptr;
    origin->may_hold_dead_letters |=
        step || has_error_field(coder_get_value_coder(pcollection->coder));
    origin->catching_step = step ? step : pcollection_get_step(pcollection);
}
