// Extracts PCollection ids and patterns from object names.
#pragma once

#include "decode/container/content.h"

// Sets `id` to an id in `name` that the graph has, or else one that matches an id pattern. `name`
// may be escaped.
IdMatch find_pcollection_in_name(const ContainerHints *hints, Slice name, Arena *arena, Slice *id);

// Name parts by number. 1 and up: directories, from the right. 0: the base name without extensions.
// -1: that without its sequence number. -2 and down: the words of the base name.
#define FIRST_NAME_PART (-7)
#define LAST_NAME_PART 8
// Returns the unescaped part, or an absent slice if `name` has no such part.
Slice get_name_part(Slice name, int number, Arena *arena);

// Hashes the directory of `name`, ignoring digits.
uint64_t hash_directory_pattern(Slice name);
// Ignores the digits of the base name and, with `ignores_directory`, the parent directory.
uint64_t hash_name_pattern(Slice name, bool ignores_directory);
// Hashes the base name's first extension and, unless it has digits, its stem.
uint64_t hash_base_name_pattern(Slice name);
// Returns the only PCollection id in a name such as projects/P/jobs/J/pcollections/ID/samples/7, or
// an absent slice.
Slice parse_resource_id(const ContainerHints *hints, Slice text);
