#include "contexts.h"

#include "triage/watch/cuda-types.h"
#include "triage/watch/fork.h"

#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>

enum { PINNED = 1, ON_DEVICE = 1, NON_BLOCKING = 1, PORTABLE_AND_MAPPED = 3, RELAXED = 2 };
enum { CAN_MAP = 102, CAN_EXPORT = 103, CAN_USE_RDMA = 110 };

struct driver_calls driver_calls;
struct context contexts[MOST_CONTEXTS];
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* The thread that held it is not in the child. */
static void renew_lock(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

void contexts_start(const struct driver *driver)
{
    call_in_forked_child(renew_lock);
#define X(name, ...) *(void **)&driver_calls.name = driver_export(driver, #name);
    DRIVER_CALLS(X)
#undef X
}

void guard_lock(void)
{
    pthread_mutex_lock(&lock);
}

void guard_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

int context_enter(const struct context *context)
{
    int mode = RELAXED;
    DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
    DRIVER(cuCtxPushCurrent_v2, context->handle);
    return mode;
}

void context_leave(int *former_capture_mode)
{
    void *ours;
    DRIVER(cuCtxPopCurrent_v2, &ours);
    DRIVER(cuThreadExchangeStreamCaptureMode, former_capture_mode);
}

static bool has_attribute(const struct context *context, int attribute)
{
    int value = 0;
    return DRIVER(cuDeviceGetAttribute, &value, attribute, context->device) == 0 && value;
}

/*
 * As floats and doubles these bytes lie between 0 and 2. Adding to a huge number or to NaN would
 * write the same bytes back, and go unseen.
 */
static void fill_pattern(unsigned char *pattern)
{
    static const unsigned char bytes[PATTERN_PERIOD] = {0xa5, 0x5a, 0xc3, 0x3e,
                                                        0x96, 0x69, 0xdb, 0x3f};
    for (size_t i = 0; i < LARGEST_SLACK + PATTERN_PERIOD; i++)
        pattern[i] = bytes[i % sizeof bytes];
}

static bool open_mailbox(struct context *context)
{
    void *mailbox = mmap(NULL, sizeof *context->mailbox, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mailbox == MAP_FAILED)
        return false;
    context->mailbox = mailbox;
    fill_pattern(context->mailbox->pattern);
    return DRIVER(cuMemHostRegister_v2, mailbox, sizeof *context->mailbox, PORTABLE_AND_MAPPED) ==
               0 &&
           DRIVER(cuMemHostGetDevicePointer_v2, &context->mailbox_on_device, mailbox, 0) == 0;
}

static void set_up(struct context *context)
{
    IN_CONTEXT(context);
    size_t granule = 0, total = 0;
    if (DRIVER(cuCtxGetDevice, &context->device) != 0 || !has_attribute(context, CAN_MAP))
        return;
    context->kind =
        (struct memory_kind){.type = PINNED,
                             .handle_types = has_attribute(context, CAN_EXPORT) ? AS_DESCRIPTOR : 0,
                             .location_type = ON_DEVICE,
                             .device = context->device,
                             .allows_rdma = has_attribute(context, CAN_USE_RDMA)};
    context->can_fence =
        DRIVER(cuMemGetAllocationGranularity, &granule, &context->kind, 0) == 0 && granule &&
        GRANULE % granule == 0 && DRIVER(cuDeviceTotalMem_v2, &total, context->device) == 0 &&
        DRIVER(cuStreamCreate, &context->stream, NON_BLOCKING) == 0 && open_mailbox(context);
    context->total_bytes = total;
}

struct context *context_of(void *handle)
{
    struct context *found = NULL, *empty = NULL;
    guard_lock();
    for (struct context *context = contexts; handle && !found && context < contexts + MOST_CONTEXTS;
         context++) {
        found = context->handle == handle ? context : NULL;
        empty = empty || context->handle ? empty : context;
    }
    if (!found && empty) {
        *(found = empty) = (struct context){.handle = handle};
        set_up(found);
    }
    guard_unlock();
    return found;
}

struct context *context_current(void)
{
    void *handle = NULL;
    DRIVER(cuCtxGetCurrent, &handle);
    return context_of(handle);
}
