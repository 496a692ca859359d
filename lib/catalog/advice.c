#include "advice.h"

#include "base/text.h"

#define STICKY " The error is sticky: the process must restart."
#define EARLIER " The likely culprit is an earlier kernel, not the call that reports it."
#define SANITIZE                                                                                   \
    "Set CUDA_LAUNCH_BLOCKING=1 to find the launch, or build with -lineinfo and use "              \
    "compute-sanitizer; cuda-triage run names the kernel and the line at full speed."
#define KERNEL_FAULT(code, meaning, causes) ADVICE(code, meaning STICKY EARLIER, causes, SANITIZE)
#define TRIAGE "Run cuda-triage in the same shell, job or container."

const struct advice advice_table[] = {
    ADVICE(1, "CUDA refused one of the call's arguments, and does not say which.",
           "A copy with its direction swapped or past the end of an allocation, a double free, or "
           "a launch with more than 1024 threads in a block.",
           "Use cuvet_memcpy and cuvet_free, which name the mistake, or set CUDA_LOG_FILE=stderr."),
    ADVICE(2, "CUDA could not get the memory that it needed.",
           "Other processes hold the GPU's memory, or the request is too large; at start-up, "
           "ulimit -v or AddressSanitizer.",
           "See who holds memory with nvidia-smi, and ask for less. If the first call fails, run "
           "cuda-triage."),
    ADVICE(3, "CUDA is not initialised in this process, and could not be.",
           "The process was forked after its parent had used CUDA; less often, a broken driver.",
           "Fork before the first CUDA call, or exec after the fork (in Python, use the spawn "
           "start method)."),
    ADVICE(4, "The call came after CUDA had begun to shut down.",
           "A global destructor, an atexit handler or another thread uses CUDA during exit.",
           "Release GPU resources and join threads before main returns."),
    ADVICE(9, "The launch asked for a grid or block that this GPU cannot run.",
           "More than 1024 threads in a block, a dimension of 0, or blocks and threads swapped.",
           "Print the launch's sizes, and compare them with the limits from cuda-devinfo."),
    ADVICE(13, "The symbol names no __device__ or __constant__ variable of this program.",
           "An address or a string was passed in place of the variable itself, or the program "
           "holds no code for this GPU.",
           "Pass the variable by name, without & or quotes; cuda-triage inspect checks the "
           "architectures."),
    ADVICE(17, "The pointer is not to memory that CUDA allocated on the GPU.",
           "Freeing a host pointer, a pointer twice, or one that points inside an allocation.",
           "Run under compute-sanitizer, which names the call."),
    ADVICE(21, "The copy's kind does not fit the call.",
           "Arguments in the wrong order, or a copy to a symbol with a kind that ends on the host.",
           "Check the order of the arguments, or use cudaMemcpyDefault."),
    ADVICE(34, "The toolkit's link-time stub was loaded in place of the driver's libcuda.",
           "A stubs directory is in LD_LIBRARY_PATH, the loader's cache or the program's rpath.",
           "Take the stubs directory off the path; cuda-triage shows where it came from."),
    ADVICE(35, "No libcuda could be loaded, or it is too old for the program's CUDA runtime.",
           "A machine or container without a driver, such as a login node; or a toolkit that is a "
           "major version ahead of the driver.",
           TRIAGE),
    ADVICE(36, "The program uses a CUDA call that is newer than the driver.",
           "A toolkit of a later minor version than the driver supports.",
           "Build with the CUDA version that cuda-devinfo shows, or have the driver upgraded."),
    ADVICE(46, "The GPU exists, but gives this process no context.",
           "Another process holds it in exclusive mode, or cudaDeviceReset followed a kernel's "
           "fault.",
           "Choose another GPU or wait; after a fault, restart the process."),
    ADVICE(98, "The kernel does not exist in a form that this GPU can run.",
           "A build for another architecture, or objects from different CUDA versions.",
           "Rebuild everything with the -arch that cuda-devinfo shows."),
    ADVICE(100, "The driver's library loaded, but found no GPU that this process may use.",
           "CUDA_VISIBLE_DEVICES hides the GPUs, the job or container was given none, the kernel "
           "module is not loaded, or /dev/nvidia* is missing or not permitted.",
           TRIAGE),
    ADVICE(101, "The device number names none of the visible GPUs.",
           "Visible GPUs are renumbered from 0 in every job. A repeated entry in "
           "CUDA_VISIBLE_DEVICES or a misspelt CUDA_DEVICE_ORDER gives this too.",
           "List the valid numbers with cuda-devinfo."),
    ADVICE(200, "The driver could not load the program's machine code.",
           "Code from a newer toolkit than the driver, code for another architecture, or a damaged "
           "cache of compiled kernels.",
           "Run cuda-triage inspect on the program or library, and use a build that it says will "
           "run."),
    ADVICE(201, "The thread has no usable CUDA context.",
           "A driver API call on a new thread, or after the context was destroyed.",
           "Select the device on this thread first, with cuvet_init or cudaSetDevice."),
    ADVICE(209, "The program holds no code for this GPU's architecture.",
           "It was built with an -arch for other GPUs, and without PTX that fits.",
           "Run cuda-triage inspect on the program, library or Python environment: it names the "
           "flag to rebuild with, or the build to install."),
    ADVICE(214, "The GPU's memory returned data that ECC could not correct.",
           "A failing memory cell: a fault of the hardware, not of the program.",
           "Distrust this run's results, and have the admin drain the node and reset the GPU."),
    ADVICE(217, "These two GPUs cannot reach each other's memory directly.",
           "GeForce cards, GPUs of different kinds, a virtual machine, or the PCIe layout.",
           "See nvidia-smi topo -p2p r. With NCCL, set NCCL_P2P_DISABLE=1; in your own code, ask "
           "cudaDeviceCanAccessPeer first."),
    ADVICE(218, "The driver could not compile the program's PTX.",
           "Hand-written or generated PTX with a mistake, or for features that this GPU lacks.",
           "Assemble the PTX with ptxas to see the message, or build machine code with -arch."),
    ADVICE(220, "An NVLink between GPUs had an error that could not be corrected.",
           "A failing link or switch, or a fault of the GPU at its other end.",
           "Run cuda-triage, and give the admin its report."),
    ADVICE(221, "The program needs its PTX compiled, and the driver's compiler is missing.",
           "A container or install that has libcuda but not libnvidia-ptxjitcompiler.",
           "Install that library, or build machine code with the -arch that cuda-devinfo shows."),
    ADVICE(222, "Only the program's PTX fits this GPU, and it is too new for the driver.",
           "A toolkit newer than the driver, and no machine code for this GPU.",
           "Rebuild with the -arch that cuda-devinfo shows, or with an older toolkit."),
    ADVICE(
        223, "The program needs its PTX compiled, and that is switched off.",
        "CUDA_DISABLE_PTX_JIT=1 with no machine code for this GPU, or with CUDA_FORCE_PTX_JIT=1.",
        "Unset those variables, or rebuild with the -arch that cuda-devinfo shows."),
    ADVICE(226, "The GPU contained a fault so that it reached only this process." STICKY EARLIER,
           "A bad access to another GPU's memory over NVLink, or a hardware error.",
           "Run cuda-triage; if the machine is sound, run under compute-sanitizer."),
    ADVICE(303, "A library that CUDA needs could not be loaded.",
           "From cuInit, it means that there is no libcuda: a login node, a container started "
           "without its GPUs, or a machine without the driver.",
           TRIAGE),
    ADVICE(304, "A system call failed inside the driver's library.",
           "A tiny ulimit -n, or a sandbox that refuses the call.", TRIAGE),
    ADVICE(400, "A stream, event or other handle is not valid here.",
           "It was destroyed, belongs to another device, or dates from before cudaDeviceReset.",
           "Check which device was current when the handle was made and when it is used."),
    ADVICE(500, "A kernel or variable was not found in the code that was loaded.",
           "A library built for other GPU architectures, or a misspelt or mangled name. From the "
           "first call, a container toolkit that is older than the driver, as under WSL.",
           "Run cuda-triage inspect on the library, and use a build for this GPU. If the first "
           "call fails in a container, update Docker Desktop or the container toolkit."),
    KERNEL_FAULT(700, "A kernel read or wrote an address that it does not own.",
                 "An index past the end of an array, a host pointer passed to a kernel, or memory "
                 "that was already freed."),
    ADVICE(701, "A block needs more registers or shared memory than a multiprocessor has.",
           "Many threads in a block of a kernel with many registers, as in -G builds.",
           "Launch fewer threads in a block, or give the kernel __launch_bounds__."),
    ADVICE(702, "A kernel ran for too long and was stopped." STICKY EARLIER,
           "The watchdog of a GPU that also drives a display, or an endless loop.",
           "Split the work into shorter launches, or use a GPU without a display."),
    ADVICE(709, "The thread's context no longer exists.",
           "Another library or thread reset the device, or the call came during exit.",
           "Remove cudaDeviceReset, and release GPU objects before their context."),
    ADVICE(
        710, "An assert failed inside a kernel." STICKY EARLIER,
        "An index or class label out of range, most often in a framework's own kernel.",
        "Read the assertion printed before this error; CUDA_LAUNCH_BLOCKING=1 finds the launch."),
    ADVICE(712, "The host memory is pinned already.",
           "Two buffers that share a page, or one that was freed without being unregistered.",
           "Unregister before freeing, and register whole pages once."),
    KERNEL_FAULT(714, "A kernel overran or corrupted its call stack.",
                 "Deep recursion, or a write past a local array."),
    KERNEL_FAULT(715, "A kernel ran an instruction that is not valid.",
                 "A bad function pointer, or instructions meant for another architecture."),
    KERNEL_FAULT(716, "A kernel used an address that is not aligned for its type.",
                 "A pointer cast to a wider type, such as float4, at an odd offset."),
    KERNEL_FAULT(717, "A kernel used an instruction on the wrong kind of memory.",
                 "An atomic operation on a local variable, or a mixed-up shared pointer."),
    KERNEL_FAULT(718, "A kernel jumped to an address that holds no code.",
                 "A host function pointer, or a virtual call on an object built on the host."),
    KERNEL_FAULT(719, "A kernel failed in a way that the GPU could not classify.",
                 "A bad pointer, shared memory out of bounds, or a trap instruction."),
    ADVICE(720, "A cooperative launch has more blocks than can be resident at once.",
           "A grid sized for a larger GPU, or a share of one under MIG or MPS.",
           "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor."),
    KERNEL_FAULT(721, "A kernel ended without releasing its tensor memory.",
                 "A path through the kernel that skips tcgen05.dealloc."),
    ADVICE(
        800, "The call is not allowed here.",
        "A CUDA call from a stream's callback, or a feature that the container or sandbox forbids.",
        "Make no CUDA call in a callback; otherwise run cuda-triage in the same place."),
    ADVICE(801, "This GPU, driver or platform lacks the feature.",
           "Managed memory, IPC or peer access under WSL, a virtual GPU or MIG; or pinning one's "
           "own memory under confidential computing or on an old Jetson.",
           "Look for the capability in cuda-devinfo --verbose. For pinned memory, try "
           "cudaMallocHost."),
    ADVICE(802, "The driver is waiting for a service that it needs.",
           "Fabric Manager is stopped, or of another version, on a machine with NVSwitch.",
           "Have the admin check: systemctl status nvidia-fabricmanager"),
    ADVICE(803, "libcuda and the kernel module are of versions that do not work together.",
           "A driver upgrade without a reboot, or an old compat libcuda first on the library path.",
           TRIAGE),
    ADVICE(804, "libcuda is newer than the kernel module, which only data-centre GPUs allow.",
           "A driver upgrade without a reboot, or a container's compat libcuda on a GeForce.",
           "After an upgrade, reboot; otherwise take the compat directory off the library path. "
           "cuda-triage tells which."),
    ADVICE(805, "The process could not reach the MPS control daemon or server.",
           "A stopped daemon's pipe directory, or another user's server.",
           "Check CUDA_MPS_PIPE_DIRECTORY, and have the admin restart nvidia-cuda-mps-control."),
    ADVICE(810, "The MPS server ended this client." STICKY,
           "An admin's terminate_client, or a fault in an earlier kernel of any client.",
           "Run the program again, and read the MPS server's log."),
    ADVICE(900, "The call is not allowed while a CUDA graph is being captured.",
           "Synchronising, allocating, or reading a result on the host, in this thread or another.",
           "Move that call out of the capture and warm up first, or turn graphs off "
           "(--enforce-eager in vLLM)."),
    ADVICE(901, "An earlier call spoilt the capture of a CUDA graph.",
           "A call that synchronises, allocates or uses the default stream, in this thread or "
           "another.",
           "Find the first error, and move that call out of the capture; or turn the program's "
           "graphs off."),
    ADVICE(
        906, "The default stream was used while another was being captured.",
        "A library or a launch that names no stream, which synchronises with all blocking streams.",
        "Give every call the capturing stream, or create that with cudaStreamNonBlocking."),
    ADVICE(911, "A device outside CUDA that shares the GPU's work reported an error." STICKY,
           "A failed external device, or an earlier kernel that gave it bad data.",
           "Read the other device's log, then run the program again."),
    ADVICE(999, "The driver failed without giving a reason.",
           "/dev/nvidia-uvm is missing, not permitted or dead after a suspend; or a GPU fell off "
           "the bus.",
           TRIAGE),
};
const size_t advice_count = COUNT_OF(advice_table);

const struct advice *advice_find(int code)
{
    for (size_t i = 0; i < advice_count; i++)
        if (advice_table[i].code == code)
            return &advice_table[i];
    return NULL;
}
