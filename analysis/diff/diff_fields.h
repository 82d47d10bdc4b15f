// The significance tests that compare one field in two runs, corrected for multiple comparisons.
#pragma once

#include "analysis/diff/changes.h"

// Tarone's correction: only tests that can reach significance count towards the threshold.
typedef struct {
    VEC(double) min_p_values;
    double threshold;
} TestFamily;

// There are two passes over the fields: the first counts the tests, the second adds the changes.
typedef struct {
    DiffResult *result;
    bool is_counting;
    TestFamily structure, values;
    const PCollectionProfile *pcollection; // the new run's
    const FieldProfile *fields[2]; // the field being compared; nullptr in a run that lacks it
} FieldComparison;

// Both return false in the counting pass.
bool is_significant(FieldComparison *comparison, TestFamily *family, double p_value,
                    double min_p_value);
bool test_proportions(FieldComparison *comparison, TestFamily *family, Proportion before,
                      Proportion after, double *p_value);
// A proportion of the field's values, with its effective sample size.
Proportion make_field_proportion(const FieldProfile *field, size_t count, size_t total);
// Adds a change of the current field.
void add_field_change(FieldComparison *comparison, Change change);

// Compares the ranges and top values of the current field, which both runs must have.
void compare_field_values(FieldComparison *comparison);
