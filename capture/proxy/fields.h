// Field numbers of Beam's job API, Fn API and pipeline model.
#pragma once

enum { ENTRY_KEY = 1, ENTRY_VALUE };
enum { ENDPOINT_URL = 1 };

// beam_job_api.proto
enum { PREPARE_PIPELINE = 1 };
enum { JOB_ID = 1 }; // of RunJobResponse and GetJobStateRequest
enum { STATE_EVENT_STATE = 1 };
enum { JOB_MESSAGES_STATE_EVENT = 2 };

// beam_runner_api.proto
enum { PIPELINE_COMPONENTS = 1 };
enum { COMPONENTS_ENVIRONMENTS = 5 };
enum {
    ENVIRONMENT_URN = 2,
    ENVIRONMENT_PAYLOAD,
    ENVIRONMENT_CAPABILITIES = 5,
    ENVIRONMENT_DEPENDENCIES
};
enum { EXTERNAL_ENDPOINT = 1 };
enum { ARTIFACT_TYPE_PAYLOAD = 2 };
enum { ARTIFACT_FILE_PATH = 1 };
enum { TRANSFORM_SPEC = 1, TRANSFORM_INPUTS = 3, TRANSFORM_OUTPUTS };
enum { SPEC_URN = 1, SPEC_PAYLOAD = 3 };
enum { PARDO_SIDE_INPUTS = 3 };
enum { PCOLLECTION_CODER = 2, PCOLLECTION_WINDOWING = 4 };
enum { WINDOWING_WINDOW_CODER = 3 };
enum { CODER_SPEC = 1, CODER_COMPONENTS };

// beam_provision_api.proto
enum { PROVISION_REPLY_INFO = 1 };
enum { PROVISION_CONTROL_ENDPOINT = 10, PROVISION_CAPABILITIES = 12 };

// beam_fn_api.proto
enum { START_WORKER_CONTROL_ENDPOINT = 2, START_WORKER_PROVISION_ENDPOINT = 5 };
enum {
    DESCRIPTOR_ID = 1,
    DESCRIPTOR_TRANSFORMS,
    DESCRIPTOR_PCOLLECTIONS,
    DESCRIPTOR_WINDOWINGS,
    DESCRIPTOR_CODERS
};
// Of both InstructionRequest and InstructionResponse.
enum {
    INSTRUCTION_ID = 1,
    INSTRUCTION_ERROR,
    INSTRUCTION_BUNDLE = 1001,
    INSTRUCTION_PROGRESS,
    INSTRUCTION_METRIC_METADATA = 1005,
    INSTRUCTION_SAMPLES = 1007
};
enum { BUNDLE_REQUEST_DESCRIPTOR = 1 };
enum { PROGRESS_REQUEST_BUNDLE = 1 };
// Also of a progress reply.
enum { BUNDLE_REPLY_INFOS = 3, BUNDLE_REPLY_SHORT_PAYLOADS = 5 };
enum { METADATA_ITEMS = 1 }; // short ids in a request, and a map to MonitoringInfo in a reply
enum { SAMPLES_BY_PCOLLECTION = 1 };
enum { SAMPLE_LIST_ITEMS = 1 };
enum { SAMPLED_ELEMENT_EXCEPTION = 3 };

// metrics.proto
enum { METRIC_URN = 1, METRIC_PAYLOAD = 3, METRIC_LABELS };
