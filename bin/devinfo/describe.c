#include "describe.h"

#include "catalog/versions.h"
#include "common/cli.h"
#include "common/json.h"

#include <cuda_runtime_api.h>
#include <string.h>

#define ATTR(name) cudaDevAttr##name

const struct detail details[] = {
    {"multiprocessors", NULL, UNIT_NONE, {ATTR(MultiProcessorCount)}},
    {"max_threads_per_block", NULL, UNIT_NONE, {ATTR(MaxThreadsPerBlock)}},
    {"max_block", NULL, UNIT_NONE, {ATTR(MaxBlockDimX), ATTR(MaxBlockDimY), ATTR(MaxBlockDimZ)}},
    {"max_grid", NULL, UNIT_NONE, {ATTR(MaxGridDimX), ATTR(MaxGridDimY), ATTR(MaxGridDimZ)}},
    {"ecc", NULL, UNIT_FLAG, {ATTR(EccEnabled)}},
    {"clock_khz", "GPU clock, at most", UNIT_KHZ, {ATTR(ClockRate)}},
    {"memory_clock_khz", "Memory clock", UNIT_KHZ, {ATTR(MemoryClockRate)}},
    {"memory_bus_bits", "Memory bus", UNIT_BITS, {ATTR(GlobalMemoryBusWidth)}},
    {"l2_bytes", "L2 cache", UNIT_BYTES, {ATTR(L2CacheSize)}},
    {"constant_bytes", "Constant memory", UNIT_BYTES, {ATTR(TotalConstantMemory)}},
    {"shared_bytes_per_block",
     "Shared memory per block",
     UNIT_BYTES,
     {ATTR(MaxSharedMemoryPerBlock)}},
    {"shared_bytes_per_block_optin",
     "  when opted in",
     UNIT_BYTES,
     {ATTR(MaxSharedMemoryPerBlockOptin)}},
    {"shared_bytes_per_sm",
     "Shared memory per SM",
     UNIT_BYTES,
     {ATTR(MaxSharedMemoryPerMultiprocessor)}},
    {"registers_per_block", "Registers per block", UNIT_NONE, {ATTR(MaxRegistersPerBlock)}},
    {"registers_per_sm", "Registers per SM", UNIT_NONE, {ATTR(MaxRegistersPerMultiprocessor)}},
    {"warp_size", "Warp size", UNIT_NONE, {ATTR(WarpSize)}},
    {"max_threads_per_sm", "Threads per SM", UNIT_NONE, {ATTR(MaxThreadsPerMultiProcessor)}},
    {"max_blocks_per_sm", "Blocks per SM", UNIT_NONE, {ATTR(MaxBlocksPerMultiprocessor)}},
    {"max_texture_1d", "1D texture", UNIT_NONE, {ATTR(MaxTexture1DWidth)}},
    {"max_texture_2d",
     "2D texture",
     UNIT_NONE,
     {ATTR(MaxTexture2DWidth), ATTR(MaxTexture2DHeight)}},
    {"max_texture_3d",
     "3D texture",
     UNIT_NONE,
     {ATTR(MaxTexture3DWidth), ATTR(MaxTexture3DHeight), ATTR(MaxTexture3DDepth)}},
    {"max_texture_1d_layered",
     "1D texture x layers",
     UNIT_NONE,
     {ATTR(MaxTexture1DLayeredWidth), ATTR(MaxTexture1DLayeredLayers)}},
    {"max_texture_2d_layered",
     "2D texture x layers",
     UNIT_NONE,
     {ATTR(MaxTexture2DLayeredWidth), ATTR(MaxTexture2DLayeredHeight),
      ATTR(MaxTexture2DLayeredLayers)}},
    {"texture_alignment_bytes", "Texture alignment", UNIT_BYTES, {ATTR(TextureAlignment)}},
    {"surface_alignment_bytes", "Surface alignment", UNIT_BYTES, {ATTR(SurfaceAlignment)}},
    {"max_pitch_bytes", "Largest pitch", UNIT_BYTES, {ATTR(MaxPitch)}},
    {"copy_engines", "Copy engines", UNIT_NONE, {ATTR(AsyncEngineCount)}},
    {"concurrent_kernels", "Concurrent kernels", UNIT_FLAG, {ATTR(ConcurrentKernels)}},
    {"kernel_time_limit", "Time limit on kernels", UNIT_FLAG, {ATTR(KernelExecTimeout)}},
    {"integrated", "Shares host memory", UNIT_FLAG, {ATTR(Integrated)}},
    {"maps_host_memory", "Maps pinned memory", UNIT_FLAG, {ATTR(CanMapHostMemory)}},
    {"unified_addressing", "Unified addressing", UNIT_FLAG, {ATTR(UnifiedAddressing)}},
    {"managed_memory", "Managed memory", UNIT_FLAG, {ATTR(ManagedMemory)}},
    {"pageable_memory_access", "Reads pageable memory", UNIT_FLAG, {ATTR(PageableMemoryAccess)}},
    {"compute_preemption", "Compute preemption", UNIT_FLAG, {ATTR(ComputePreemptionSupported)}},
    {"cooperative_launch", "Cooperative launch", UNIT_FLAG, {ATTR(CooperativeLaunch)}},
    {NULL, NULL, UNIT_NONE, {0}},
};

static json_t *read_detail(int device, const struct detail *detail)
{
    int value;
    if (cuvet_device_attribute(device, detail->attributes[0], &value) != 0)
        return json_null();
    if (!detail->attributes[1])
        return detail->unit == UNIT_FLAG ? json_boolean(value) : json_integer(value);
    json_t *axes = json_array();
    for (int i = 0; i < 3 && detail->attributes[i]; i++)
        json_array_append_new(axes, json_integer(gpu_attribute(device, detail->attributes[i])));
    return axes;
}

/* FP32 cores, which no API reports. 0 for an architecture that is not known. */
static int cores_per_sm(int major, int minor)
{
    if (major == 3)
        return 192;
    if (major == 7 || ((major == 6 || major == 8) && minor == 0))
        return 64;
    return major >= 5 && major <= 12 ? 128 : 0;
}

static json_t *describe_with_cuda(int device)
{
    static const char *const modes[] = {"default", "exclusive thread", "prohibited",
                                        "exclusive process"};
    int major = gpu_attribute(device, CUVET_ATTR_CAPABILITY_MAJOR);
    int minor = gpu_attribute(device, CUVET_ATTR_CAPABILITY_MINOR);
    int cores = cores_per_sm(major, minor) * gpu_attribute(device, CUVET_ATTR_MULTIPROCESSORS);
    unsigned mode = gpu_attribute(device, CUVET_ATTR_COMPUTE_MODE);
    double peak = gpu_peak_bandwidth(device);
    size_t memory;
    int driver_cuda;
    cuvet_device_total_memory(device, &memory);
    cuvet_driver_version(&driver_cuda);
    return json_pack("{ss ss ss so so ss? so}", "driver_cuda", cuda_version_text(driver_cuda),
                     "compute_capability", text_format("%d.%d", major, minor), "arch",
                     text_format("sm_%d%d", major, minor), "cores", json_positive_or_null(cores),
                     "peak_gb_per_s", peak > 0 ? json_real(peak / 1e9) : json_null(),
                     "compute_mode", mode < COUNT_OF(modes) ? modes[mode] : NULL,
                     "memory_total_bytes", json_positive_or_null((long long)memory));
}

static json_t *describe_with_nvml(const struct gpu_identity *gpu, const struct nvml *nvml)
{
    char driver[NVML_TEXT_SIZE] = "";
    NVML(nvml, SystemGetDriverVersion, driver, sizeof driver);
    unsigned generation = 0, width = 0, max_generation = 0, max_width = 0, mig = 0, pending;
    struct nvml_memory memory;
    const char *uuid = gpu->uuid;
    nvml_device card, memory_owner;
    bool has_card = NVML(nvml, DeviceGetHandleByPciBusId_v2, gpu->pci_address, &card) == 0;
    bool has_memory = false;
    if (has_card) {
        NVML(nvml, DeviceGetCurrPcieLinkGeneration, card, &generation);
        NVML(nvml, DeviceGetCurrPcieLinkWidth, card, &width);
        NVML(nvml, DeviceGetMaxPcieLinkGeneration, card, &max_generation);
        NVML(nvml, DeviceGetMaxPcieLinkWidth, card, &max_width);
        NVML(nvml, DeviceGetMigMode, card, &mig, &pending);
        /* Under MIG, CUDA's UUID and memory are those of the instance. */
        char *instance = text_format("MIG%s", gpu->uuid + strlen("GPU"));
        if (mig && NVML(nvml, DeviceGetHandleByUUID, instance, &memory_owner) == 0)
            uuid = instance;
        else
            memory_owner = mig ? NULL : card;
        has_memory = memory_owner && NVML(nvml, DeviceGetMemoryInfo, memory_owner, &memory) == 0;
    }
    return json_pack("{ss so so so so so so so}", "uuid", uuid, "memory_free_bytes",
                     has_memory ? json_integer((json_int_t)memory.free) : json_null(), "driver",
                     json_text_or_null(driver), "pcie_generation",
                     json_positive_or_null(generation), "pcie_width", json_positive_or_null(width),
                     "pcie_max_generation", json_positive_or_null(max_generation), "pcie_max_width",
                     json_positive_or_null(max_width), "mig",
                     has_card ? json_boolean(mig) : json_null());
}

json_t *describe_gpu(const struct gpu_identity *gpu, int gpu_count, const struct nvml *nvml)
{
    json_t *description = cli_allocated(gpu_identity_to_json(gpu));
    json_merge(description, describe_with_cuda(gpu->index));
    json_merge(description, describe_with_nvml(gpu, nvml));
    for (const struct detail *detail = details; detail->key; detail++)
        json_object_set_new(description, detail->key, read_detail(gpu->index, detail));

    json_t *peers = json_array();
    for (int peer = 0, can_access; peer < gpu_count; peer++)
        if (peer != gpu->index &&
            cuvet_device_can_access_peer(gpu->index, peer, &can_access) == 0 && can_access)
            json_array_append_new(peers, json_integer(peer));
    json_object_set_new(description, "peers", peers);
    return description;
}
