/* Checks a copy, then makes it the fastest way that is safe. */
#include "api/driver.h"
#include "api/errors/latest.h"
#include "api/guard.h"
#include "check.h"
#include "cuvet.h"
#include "staged.h"

struct copy {
    void *destination;
    const void *source;
    size_t bytes;
    int kind;
    cudaStream_t stream;
    bool is_async;
};

/*
 * A small copy takes a few microseconds, to which looking up a pageable pointer or passing through
 * a second runtime would each add 5%. Once the device end is known to be one, the driver itself
 * refuses every mistake that is left, so the rest can wait until it does.
 */
static bool copy_by_driver(const struct copy *copy)
{
    bool is_upload = copy->kind == CUVET_HOST_TO_DEVICE;
    if (copy->is_async || copy->bytes >= PLAN_LARGE_BYTES || !copy->destination || !copy->source ||
        (!is_upload && copy->kind != CUVET_DEVICE_TO_HOST) || guard_is_on())
        return false;
    return region_is_device(is_upload ? copy->destination : copy->source) &&
           driver_copy(copy->destination, copy->source, copy->bytes, is_upload) == 0;
}

static int copy_plainly(const struct copy *copy)
{
    enum cudaMemcpyKind kind = copy->kind;
    if (copy->is_async)
        return cudaMemcpyAsync(copy->destination, copy->source, copy->bytes, kind, copy->stream);
    return cudaMemcpy(copy->destination, copy->source, copy->bytes, kind);
}

static bool copy_staged(const struct copy *copy, const struct region *to, const struct region *from)
{
    bool is_upload = from->kind == REGION_PAGEABLE && to->kind == REGION_DEVICE;
    bool is_download = from->kind == REGION_DEVICE && to->kind == REGION_PAGEABLE;
    const struct transfer transfer = {
        .host = is_upload ? (char *)copy->source : copy->destination,
        .device = is_upload ? copy->destination : (char *)copy->source,
        .bytes = copy->bytes,
        .is_upload = is_upload,
        .is_async = copy->is_async,
        .stream = copy->stream,
    };
    return (is_upload || is_download) && staged_copy(&transfer, is_upload ? to : from);
}

static int make_copy(const struct copy *copy)
{
    if (copy->kind < CUVET_HOST_TO_HOST || copy->kind > CUVET_INFER_DIRECTION)
        return failure_because(cudaErrorInvalidMemcpyDirection, CAUSE_UNKNOWN_DIRECTION,
                               "Pass a direction such as CUVET_HOST_TO_DEVICE, after the size.",
                               "%d is not a direction of copying", copy->kind);
    bool is_never_staged = !staged_copy_is_possible(copy->bytes);
    if (!copy->bytes || (is_never_staged && copy_by_driver(copy)))
        return outcome(0);
    struct range to = {"destination", "a copy", copy->destination, copy->bytes, {0}};
    struct range from = {"source", "a copy", copy->source, copy->bytes, {0}};
    int code = check_copy(&to, &from, copy->kind);
    if (code) {
        bool cuda_decides =
            latest_cause_is(CAUSE_HOST_POINTER) && unlisted_memory_may_serve(copy->stream);
        return cuda_decides && copy_plainly(copy) == 0 ? outcome(0) : code;
    }
    /* Even at 1 MiB a second runtime adds 3%, once a sleep has cooled its code. */
    if (is_never_staged || !(copy_staged(copy, &to.region, &from.region) || copy_by_driver(copy)))
        code = copy_plainly(copy);
    bool is_download = !region_is_on_host(&from.region) && region_is_on_host(&to.region);
    return !code && is_download && !copy->is_async && guard_is_on() ? guard_check_all()
                                                                    : outcome(code);
}

int cuvet_memcpy(void *destination, const void *source, size_t bytes, int kind)
{
    return make_copy(&(struct copy){destination, source, bytes, kind, NULL, false});
}

int cuvet_memcpy_async(void *destination, const void *source, size_t bytes, int kind,
                       cuvet_stream stream)
{
    return make_copy(&(struct copy){destination, source, bytes, kind, stream, true});
}

int cuvet_upload(void *device_destination, const void *host_source, size_t bytes)
{
    return cuvet_memcpy(device_destination, host_source, bytes, CUVET_HOST_TO_DEVICE);
}

int cuvet_download(void *host_destination, const void *device_source, size_t bytes)
{
    return cuvet_memcpy(host_destination, device_source, bytes, CUVET_DEVICE_TO_HOST);
}
