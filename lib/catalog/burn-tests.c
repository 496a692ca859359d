#include "burn-tests.h"

#include "base/text.h"

const char *const burn_test_names[] = {"memory", "compute", "links", NULL};

/*
 * Under a power cap, healthy chips differ by a tenth or more. A copy from the host's other socket
 * may take twice as long.
 */
const struct unit_entry units[] = {
    [UNIT_TENSOR] = {"tensor", "tensor cores", TEST_COMPUTE, "TFLOP/s", 1e12, 0.8},
    [UNIT_FP32] = {"fp32", "FP32", TEST_COMPUTE, "TFLOP/s", 1e12, 0.8},
    [UNIT_FP64] = {"fp64", "FP64", TEST_COMPUTE, "TFLOP/s", 1e12, 0.8},
    [UNIT_INTEGER] = {"integer", "integers", TEST_COMPUTE, "TOP/s", 1e12, 0.8},
    [UNIT_SHARED] = {"shared", "shared memory", TEST_COMPUTE, "GB/s", 1e9, 0.8},
    [UNIT_MEMORY] = {"memory", "memory", TEST_MEMORY, "GB/s", 1e9, 0.8},
    [UNIT_UPLOAD] = {"upload", "copies from the host", TEST_LINKS, "GB/s", 1e9, 0.4},
    [UNIT_DOWNLOAD] = {"download", "copies to the host", TEST_LINKS, "GB/s", 1e9, 0.4},
};

const char *unit_rate_text(enum unit unit, double rate)
{
    double scaled = rate / units[unit].rate_scale;
    return text_format(scaled < 100 ? "%.3g %s" : "%.0f %s", scaled, units[unit].rate_name);
}

/* The limits for links are those of NVIDIA's DCGM. */
const struct counter_entry counters[] = {
    [COUNTER_UNCORRECTED_ECC] = {"uncorrected-ecc", "uncorrected ECC errors", 0},
    [COUNTER_CORRECTED_ECC] = {"corrected-ecc", "corrected ECC errors", 10},
    [COUNTER_REMAPPED_ROWS] = {"remapped-rows", "remapped rows", 0},
    [COUNTER_RETIRED_PAGES] = {"retired-pages", "retired pages", 0},
    [COUNTER_PCIE_REPLAYS] = {"pcie-replays", "PCIe replays", 80},
    [COUNTER_NVLINK_ERRORS] = {"nvlink-errors", "NVLink errors", 6000},
    [COUNTER_NVLINK_REPLAYS] = {"nvlink-replays", "NVLink replays", 6000},
    [COUNTER_NVLINK_RECOVERIES] = {"nvlink-recoveries", "NVLink recoveries", 0},
    [COUNTER_LIFETIME_UNCORRECTED_ECC] = {"lifetime-uncorrected-ecc",
                                          "uncorrected ECC errors in its lifetime", 0},
    [COUNTER_LIFETIME_CORRECTED_ECC] = {"lifetime-corrected-ecc",
                                        "corrected ECC errors in its lifetime", 0},
};

const struct slowdown_entry slowdowns[] = {
    [SLOWDOWN_POWER_CAP] = {"power-cap", "the power cap", 0x4},
    [SLOWDOWN_SOFTWARE_HEAT] = {"software-heat", "the driver's thermal slowdown", 0x20},
    [SLOWDOWN_HARDWARE_HEAT] = {"hardware-heat", "the hardware's thermal slowdown", 0x40},
    [SLOWDOWN_POWER_BRAKE] = {"power-brake", "the power supply's power brake", 0x80},
    [SLOWDOWN_HARDWARE] = {"hardware", "a hardware slowdown", 0x8},
};
