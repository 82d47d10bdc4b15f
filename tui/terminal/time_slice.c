#include "tui/terminal/time_slice.h"

#ifdef __linux__
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel's struct sched_attr, which musl and glibc before 2.41 do not declare.
typedef struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
} SchedulerAttributes;

constexpr uint64_t RESET_ON_FORK_FLAG = 1;
constexpr uint64_t TIME_SLICE_NANOSECONDS = 500'000;
#endif

void request_short_time_slice() {
#ifdef __linux__
    SchedulerAttributes attributes = {};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    attributes.flags |= RESET_ON_FORK_FLAG;
    attributes.runtime = TIME_SLICE_NANOSECONDS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
#endif
}
