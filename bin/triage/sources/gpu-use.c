#include "gpu-use.h"

#include "common/clock.h"
#include "worker.h"

#include <poll.h>
#include <sys/param.h>
#include <sys/time.h>

enum { READINGS_A_SECOND = 5, MOST_READINGS_OF_USE = 300 };

void gpus_open(struct watched_gpus *gpus)
{
    *gpus = (struct watched_gpus){0};
    if (!nvml_load(&gpus->nvml) || NVML(&gpus->nvml, Init_v2, ) != 0 ||
        NVML(&gpus->nvml, DeviceGetCount_v2, &gpus->count) != 0)
        gpus->count = 0;
    gpus->count = MIN(gpus->count, MOST_GPUS_WATCHED);
    for (unsigned i = 0; i < gpus->count; i++)
        if (NVML(&gpus->nvml, DeviceGetHandleByIndex_v2, i, &gpus->handles[i]) != 0)
            gpus->handles[i] = NULL;
}

struct gpu_reading gpu_read(const struct watched_gpus *gpus, unsigned index)
{
    struct gpu_reading reading = {-1, -1, -1, -1, -1, -1};
    nvml_device gpu = gpus->handles[index];
    struct nvml_use use;
    struct nvml_memory memory;
    unsigned milliwatts;
    unsigned long long value;
    if (!gpu)
        return reading;
    if (NVML(&gpus->nvml, DeviceGetUtilizationRates, gpu, &use) == 0) {
        reading.busy = use.kernels;
        reading.memory_busy = use.memory;
    }
    if (NVML(&gpus->nvml, DeviceGetPowerUsage, gpu, &milliwatts) == 0)
        reading.milliwatts = milliwatts;
    if (NVML(&gpus->nvml, DeviceGetTotalEnergyConsumption, gpu, &value) == 0)
        reading.millijoules = (long long)value;
    if (NVML(&gpus->nvml, DeviceGetMemoryInfo, gpu, &memory) == 0)
        reading.memory_used = (long long)memory.used;
    if (NVML(&gpus->nvml, DeviceGetCurrentClocksThrottleReasons, gpu, &value) == 0)
        reading.clock_reasons = (long long)value;
    return reading;
}

const char *gpu_address(const struct watched_gpus *gpus, unsigned index)
{
    struct nvml_pci pci;
    nvml_device gpu = gpus->handles[index];
    return text_copy(gpu && NVML(&gpus->nvml, DeviceGetPciInfo_v3, gpu, &pci) == 0 ? pci.address
                                                                                   : "");
}

bool gpu_list_processes(const struct watched_gpus *gpus, unsigned index, struct gpu_processes *list)
{
    list->count = MOST_GPU_PROCESSES;
    bool has_answered =
        gpus->handles[index] && NVML(&gpus->nvml, DeviceGetComputeRunningProcesses_v2,
                                     gpus->handles[index], &list->count, list->items) == 0;
    list->count = has_answered ? list->count : 0;
    return has_answered;
}

static void set_known(struct snapshot *snapshot, struct key key, long long value)
{
    if (value >= 0)
        snapshot_set_number(snapshot, key, value);
}

static void record_processes(struct snapshot *snapshot, const struct watched_gpus *gpus,
                             unsigned index, unsigned long long since)
{
    static struct gpu_processes list;
    static struct nvml_process_use uses[MOST_GPU_PROCESSES];
    gpu_list_processes(gpus, index, &list);
    unsigned count = MOST_GPU_PROCESSES;
    int code = list.count ? NVML(&gpus->nvml, DeviceGetProcessUtilization, gpus->handles[index],
                                 uses, &count, since)
                          : 0;
    for (unsigned i = 0; i < list.count; i++) {
        /* NVML has no figures for a process that ran nothing. */
        long long busy = code == 0 || code == NVML_CODE_NOT_FOUND ? 0 : -1;
        for (unsigned j = 0; code == 0 && j < count; j++)
            if (uses[j].pid == list.items[i].pid)
                busy = MAX(busy, uses[j].kernels);
        set_known(snapshot, key_at(key_at(FACT_PS_GPU_N_PROCESS_N_PID, i), index),
                  list.items[i].pid);
        set_known(snapshot, key_at(key_at(FACT_PS_GPU_N_PROCESS_N_MEMORY, i), index),
                  (long long)list.items[i].memory);
        set_known(snapshot, key_at(key_at(FACT_PS_GPU_N_PROCESS_N_BUSY, i), index), busy);
    }
}

struct mean {
    long long sum, count;
};

static void add_to(struct mean *mean, long long value)
{
    mean->sum += MAX(value, 0);
    mean->count += value >= 0;
}

static long long value_of(struct mean mean)
{
    return mean.count ? (mean.sum + mean.count / 2) / mean.count : -1;
}

void observe_gpu_use(struct snapshot *snapshot, double seconds)
{
    struct watched_gpus gpus;
    struct {
        struct mean busy, memory_busy, milliwatts;
    } means[MOST_GPUS_WATCHED] = {0};
    struct timeval start;
    gettimeofday(&start, NULL);
    double end = clock_seconds() + seconds;
    worker_step(snapshot, "asking NVML how busy the GPUs are");
    gpus_open(&gpus);
    int readings = MAX(MIN((int)(seconds * READINGS_A_SECOND), MOST_READINGS_OF_USE), 1);
    for (int left = readings; gpus.count && left > 0; left--) {
        poll(NULL, 0, (int)(1000 * MAX(end - clock_seconds(), 0) / left));
        for (unsigned i = 0; i < gpus.count; i++) {
            struct gpu_reading reading = gpu_read(&gpus, i);
            add_to(&means[i].busy, reading.busy);
            add_to(&means[i].memory_busy, reading.memory_busy);
            add_to(&means[i].milliwatts, reading.milliwatts);
        }
    }
    for (unsigned i = 0; i < gpus.count; i++) {
        unsigned limit;
        snapshot_set_number(snapshot, key_at(FACT_PS_GPU_N_ANSWERS, i), gpus.handles[i] != NULL);
        set_known(snapshot, key_at(FACT_PS_GPU_N_BUSY, i), value_of(means[i].busy));
        set_known(snapshot, key_at(FACT_PS_GPU_N_MEMORY_BUSY, i), value_of(means[i].memory_busy));
        set_known(snapshot, key_at(FACT_PS_GPU_N_POWER_MW, i), value_of(means[i].milliwatts));
        if (gpus.handles[i] &&
            NVML(&gpus.nvml, DeviceGetEnforcedPowerLimit, gpus.handles[i], &limit) == 0)
            set_known(snapshot, key_at(FACT_PS_GPU_N_POWER_LIMIT_MW, i), limit);
        record_processes(snapshot, &gpus, i, start.tv_sec * 1000000ULL + start.tv_usec);
    }
}
