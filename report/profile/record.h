// A profile as the JSON record that docs/profile-and-diff.md describes.
#pragma once

#include "analysis/profile/profile.h"

Value build_profile_record(const PCollectionProfile *profile, ValueBuilder *builder);
// A map from type name to count.
Value build_field_types_record(const FieldProfile *field, ValueBuilder *builder);
