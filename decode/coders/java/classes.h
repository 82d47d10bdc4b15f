// Java classes with known fields, shared by their coders and the parser of their printed text.
#pragma once

#include "decode/coders/coder.h"

// Type hints, of kind CODER_ROW; records.c defines them.
extern const Coder java_pubsub_message, java_failsafe_element;

// Kafka's RecordHeader, and RecordHeaders from a list of them.
Value java_make_record_header(ValueBuilder *builder, Value key, Value value);
Value java_make_record_headers(ValueBuilder *builder, Value headers, bool is_read_only);

// Returns Stop for com.example.Trip$Stop.
Slice java_get_simple_name(Slice class_name);
