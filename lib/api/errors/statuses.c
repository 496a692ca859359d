/* What each status means. The libraries' own names for them are in status-names.c. */
#include "statuses.h"

#include "catalog/codes.h"
#include "cuvet.h"
#include "status-names.h"

#define DRIVER_LOG "Run again with CUDA_LOG_FILE=stderr, which shows any call that CUDA refused."
#define INSPECT "Run cuda-triage inspect on the program, which shows the copies that it loads."

static const struct kind {
    const char *message;
    bool may_hide_cuda_error;
    struct advice advice;
} kinds[] = {
    [KIND_NOT_STARTED] = {"the library is not initialised",
                          true,
                          {"The library could not start, or the handle was never created.",
                           "An unchecked create call, too little free GPU memory, or "
                           "libraries from different CUDA versions.",
                           "Check the call that creates the handle, and see who holds memory "
                           "with nvidia-smi. " INSPECT,
                           NULL}},
    [KIND_NO_MEMORY] = {"an allocation failed",
                        true,
                        {"The library could not get the memory that it works in.",
                         "The program or another process has filled the GPU, or the "
                         "workspace is too small.",
                         "Create handles and plans before the large allocations, and leave "
                         "some memory free; nvidia-smi shows who holds it.",
                         NULL}},
    [KIND_KERNEL_FAILED] = {"a kernel failed",
                            true,
                            {"The library's kernel did not start or finish.",
                             "A host pointer, an array smaller than its stated sizes, or a "
                             "fault in an earlier kernel.",
                             "Run under compute-sanitizer, which names the kernel.", NULL}},
    [KIND_CUDA_FAILED] = {"a call of CUDA failed",
                          true,
                          {"CUDA refused a call that the library made.",
                           "Too little free GPU memory, a fault in an earlier kernel, or a library "
                           "built for a newer CUDA than the driver supports.",
                           DRIVER_LOG, NULL}},
    [KIND_INTERNAL] = {"an internal operation failed",
                       true,
                       {"The library failed without giving a reason.",
                        "A copy that CUDA refused, too little free GPU memory, or libraries "
                        "from different CUDA versions.",
                        DRIVER_LOG, NULL}},
    [KIND_NCCL_INTERNAL] = {"an internal check failed",
                            false,
                            {"NCCL met a state that it did not expect.",
                             "Ranks with different NCCL releases, no usable network "
                             "interface, a faulty plugin, or a bug in NCCL.",
                             "Read the first warning in NCCL's log, on every rank.", NULL}},
    [KIND_BAD_ARGUMENT] = {"an argument is invalid",
                           false,
                           {"The library refused one of the call's arguments.",
                            "A negative size, a leading dimension that is too small, a NULL "
                            "or misaligned pointer, or shapes or types that do not match.",
                            "Compare each argument with the function's reference.", NULL}},
    [KIND_BAD_HANDLE] = {"the plan, generator or descriptor is not ready for this call",
                         false,
                         {"An object that the call uses was not set up for it.",
                          "It was never created, is already destroyed, lacks its workspace, "
                          "or was made on another GPU or for another type.",
                          "Check each call that sets it up, and the current device.", NULL}},
    [KIND_UNSUPPORTED] = {"the operation is not supported",
                          false,
                          {"The library has no code for this combination of arguments.",
                           "A data type, layout, alignment or size that this algorithm or "
                           "this GPU lacks.",
                           "Try the default algorithm or a wider type.", NULL}},
    [KIND_WRONG_GPU] = {"the GPU lacks a feature that is needed",
                        false,
                        {"The operation, or this build of the library, needs another GPU.",
                         "A data type that is newer than the GPU, or a library that has "
                         "dropped the GPU or predates it.",
                         "cuda-devinfo shows the GPU's compute capability, and cuda-triage "
                         "inspect on the program shows what its libraries have code for.",
                         NULL}},
    [KIND_WRONG_VERSION] =
        {"versions do not match",
         false,
         {"Parts of the library, or libraries that it depends on, differ in version.",
          "A second copy in LD_LIBRARY_PATH, a module or a Python "
          "environment; or a driver that is too old for the library.",
          INSPECT, NULL}},
    [KIND_MISSING_PART] = {"a library that is needed could not be loaded or used",
                           false,
                           {"The library loads others as it runs, and one of them failed.",
                            "NVRTC, nvJitLink or a part of the library itself is missing "
                            "from the library path, or is from another CUDA version.",
                            "Run with LD_DEBUG=libs to see the search that fails.", NULL}},
    [KIND_NO_LICENCE] = {"the licence check failed",
                         false,
                         {"The feature needs a licence that the library did not find.",
                          "A licence that is absent or has expired.",
                          "Look up the feature's terms in the library's manual.", NULL}},
    [KIND_NUMERICAL] = {"no result can be computed from the data",
                        false,
                        {"The computation met a zero pivot, or a number out of range.",
                         "A singular matrix, a missing diagonal entry, or values too large "
                         "for the type.",
                         "Check the input, and try a wider type.", NULL}},
    [KIND_IN_PROGRESS] = {"the operation has not finished",
                          false,
                          {"This is not a failure: the call does not wait for its work.",
                           "A non-blocking communicator, or a query that does not wait.",
                           "Poll until the status changes, and check that one.", NULL}},
    [KIND_SYSTEM] = {"a system call failed",
                     false,
                     {"The operating system or the network refused NCCL something.",
                      "A small /dev/shm in a container, a low limit on locked memory, or the "
                      "wrong network interface.",
                      "Run cuda-triage in the same job, which checks all three.", NULL}},
    [KIND_MISUSE] = {"the calls are inconsistent",
                     false,
                     {"The ranks or the calls of a group do not agree.",
                      "Two ranks on one GPU, or an unbalanced group.",
                      "Give each rank a GPU of its own, and end each group that is started.",
                      NULL}},
    [KIND_PEER_FAILED] = {"another rank or the network failed",
                          false,
                          {"The connection to another rank was lost.",
                           "That rank ended first, with an error of its own; or a link is "
                           "down.",
                           "Read the log of the rank that failed first.", NULL}},
    [KIND_UNKNOWN] =
        {"not a status that libcuvet knows",
         true,
         {"The number is not a CUDA error code, even if CUDA has an error with the same number.",
          "A library, or a release of one, that libcuvet has no table for.",
          "Look the number up in that library's header.", NULL}},
};

static struct status describe_cuda_code(int api, int code)
{
    /* The runtime initialises itself, so its code 3 has other causes. */
    static const struct advice not_initialised = {
        "The driver API is not initialised in this process.",
        "cuInit was not called or failed, or the process was forked after it.",
        "Call cuInit(0) first, and check its result.", NULL};
    struct status status = {.label = "error",
                            .name = code_name(code),
                            .message = code_message(code),
                            .advice = advice_of_code(code),
                            .is_cuda_code = true};
    const struct error_code *entry = code_find(code);
    if (api == CUVET_API_DRIVER && entry && entry->driver_name)
        status.name = entry->driver_name;
    if (api == CUVET_API_DRIVER && code == CODE_NOT_INITIALIZED)
        status.advice = not_initialised;
    return status;
}

struct status status_describe(int api, int code)
{
    if (api == CUVET_API_RUNTIME || api == CUVET_API_DRIVER)
        return describe_cuda_code(api, code);
    const struct status_library *library = status_library(api);
    struct status_name found = {code, KIND_UNKNOWN, "unrecognized"};
    for (size_t i = 0; library && library->names[i].code; i++)
        if (library->names[i].code == code)
            found = library->names[i];
    const struct kind *kind = &kinds[found.kind];
    /* The status of an unknown API may have nothing to do with CUDA. */
    return (struct status){.label = library ? library->label : "status",
                           .name = found.name,
                           .message = kind->message,
                           .advice = kind->advice,
                           .log_setting = library ? library->log_setting : NULL,
                           .may_hide_cuda_error = library && kind->may_hide_cuda_error};
}
