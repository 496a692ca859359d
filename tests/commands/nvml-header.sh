#!/bin/bash
# Our declarations of NVML against NVIDIA's header, where the toolkit has it.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require_cuda
[ -f "$CUDA_INCLUDEDIR/nvml.h" ] || skip 'this toolkit has no nvml.h'

cat >"$scratch/compare.c" <<'END'
#include <stddef.h>
#include <nvml.h>
#include "common/nvml-calls.h"
#define SAME(a, b) _Static_assert((long)(a) == (long)(b), #a)
#define FIELD(ours, a, theirs, b) \
    SAME(offsetof(struct ours, a), offsetof(theirs, b)); SAME(sizeof(struct ours), sizeof(theirs))
FIELD(nvml_pci, address, nvmlPciInfo_t, busId);
FIELD(nvml_memory, free, nvmlMemory_t, free);
FIELD(nvml_process, memory, nvmlProcessInfo_v2_t, usedGpuMemory);
FIELD(nvml_use, memory, nvmlUtilization_t, memory);
FIELD(nvml_process_use, memory, nvmlProcessUtilizationSample_t, memUtil);
FIELD(nvml_licences, features, nvmlGridLicensableFeatures_t, gridLicensableFeatures);
FIELD(nvml_licence, is_held, nvmlGridLicensableFeature_t, featureState);
FIELD(nvml_field, scope, nvmlFieldValue_t, scopeId);
FIELD(nvml_field, value_type, nvmlFieldValue_t, valueType);
FIELD(nvml_field, code, nvmlFieldValue_t, nvmlReturn);
FIELD(nvml_field, value, nvmlFieldValue_t, value);
SAME(NVML_CODE_NO_FUNCTION, NVML_ERROR_FUNCTION_NOT_FOUND);
SAME(NVML_CODE_INVALID_ARGUMENT, NVML_ERROR_INVALID_ARGUMENT);
SAME(NVML_CODE_NOT_SUPPORTED, NVML_ERROR_NOT_SUPPORTED);
SAME(NVML_CODE_NO_PERMISSION, NVML_ERROR_NO_PERMISSION);
SAME(NVML_CODE_NOT_FOUND, NVML_ERROR_NOT_FOUND);
SAME(NVML_CODE_TOO_SMALL, NVML_ERROR_INSUFFICIENT_SIZE);
SAME(NVML_CODE_GPU_LOST, NVML_ERROR_GPU_IS_LOST);
SAME(NVML_CODE_RESET_REQUIRED, NVML_ERROR_RESET_REQUIRED);
SAME(NVML_CODE_NO_DATA, NVML_ERROR_NO_DATA);
SAME(NVML_FIELD_LINK_COUNT, NVML_FI_DEV_NVLINK_LINK_COUNT);
SAME(NVML_FIELD_PCIE_REPLAYS, NVML_FI_DEV_PCIE_REPLAY_COUNTER);
SAME(NVML_FIELD_LINKS_TO_SWITCH, NVML_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT);
SAME(NVML_TYPE_UNSIGNED_LONG, NVML_VALUE_TYPE_UNSIGNED_LONG);
SAME(NVML_TYPE_LONG_LONG, NVML_VALUE_TYPE_SIGNED_LONG_LONG);
SAME(NVML_MOST_LINKS >= NVML_NVLINK_MAX_LINKS, 1);
SAME(NVML_UNCORRECTED_ERRORS, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
SAME(NVML_SINCE_RESET, NVML_VOLATILE_ECC);
SAME(NVML_CORRECTED_ERRORS, NVML_MEMORY_ERROR_TYPE_CORRECTED);
SAME(NVML_IN_LIFETIME, NVML_AGGREGATE_ECC);
SAME(NVML_CHIP_SENSOR, NVML_TEMPERATURE_GPU);
SAME(NVML_SLOWDOWN_TEMPERATURE, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN);
SAME(NVML_SM_CLOCK, NVML_CLOCK_SM);
SAME(NVML_VIRTUAL_GPU, NVML_GPU_VIRTUALIZATION_MODE_VGPU);
SAME(NVML_EVENT_XID, nvmlEventTypeXidCriticalError);
FIELD(nvml_event, data, nvmlEventData_t, eventData);
SAME(NVML_FIELD_PAGES_RETIRED_CORRECTED, NVML_FI_DEV_RETIRED_SBE);
SAME(NVML_FIELD_PAGES_RETIRED_UNCORRECTED, NVML_FI_DEV_RETIRED_DBE);
SAME(NVML_FIELD_ALL_LINK_CRC_ERRORS, NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL);
SAME(NVML_FIELD_ALL_LINK_REPLAYS, NVML_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL);
SAME(NVML_FIELD_ALL_LINK_RECOVERIES, NVML_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL);
SAME(NVML_FIELD_MEMORY_TEMPERATURE, NVML_FI_DEV_MEMORY_TEMP);
SAME(NVML_FIELD_COMMON_LINK_SPEED, NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON);
SAME(NVML_TEXT_SIZE, NVML_DEVICE_UUID_V2_BUFFER_SIZE);
#ifdef NVML_FI_DEV_GET_GPU_RECOVERY_ACTION
SAME(NVML_FIELD_RECOVERY_ACTION, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION);
#endif
#ifdef NVML_GPU_FABRIC_STATE_COMPLETED
FIELD(nvml_fabric, status, nvmlGpuFabricInfo_t, status);
FIELD(nvml_fabric, state, nvmlGpuFabricInfo_t, state);
#endif
#ifdef NVML_FI_DEV_NVLINK_GET_STATE
SAME(NVML_FIELD_LINK_STATE, NVML_FI_DEV_NVLINK_GET_STATE);
SAME(NVML_FIELD_LINK_REPLAYS, NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY);
SAME(NVML_FIELD_LINK_RECOVERIES, NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY);
SAME(NVML_FIELD_LINK_CRC_ERRORS, NVML_FI_DEV_NVLINK_ERROR_DL_CRC);
SAME(NVML_FIELD_LINK_SPEED, NVML_FI_DEV_NVLINK_GET_SPEED);
#endif
#ifdef NVML_FI_DEV_NVLINK_COUNT_EFFECTIVE_ERRORS
SAME(NVML_FIELD_LINK_RECOVERY_EVENTS, NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS);
SAME(NVML_FIELD_LINK_EFFECTIVE_ERRORS, NVML_FI_DEV_NVLINK_COUNT_EFFECTIVE_ERRORS);
#endif
#ifdef nvmlGpuFabricInfo_v2
SAME(NVML_CODE_WRONG_VERSION, NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
SAME(NVML_CODE_DEPRECATED, NVML_ERROR_DEPRECATED);
SAME(NVML_FABRIC_V2, nvmlGpuFabricInfo_v2);
SAME(offsetof(struct nvml_fabric_health, mask), offsetof(nvmlGpuFabricInfo_v2_t, healthMask));
#endif
#ifdef nvmlGpuFabricInfo_v3
SAME(NVML_FABRIC_V3, nvmlGpuFabricInfo_v3);
FIELD(nvml_fabric_health, status, nvmlGpuFabricInfo_v3_t, status);
FIELD(nvml_fabric_health, state, nvmlGpuFabricInfo_v3_t, state);
FIELD(nvml_fabric_health, summary, nvmlGpuFabricInfo_v3_t, healthSummary);
#endif
#ifdef nvmlEccSramErrorStatus_v1
SAME(NVML_SRAM_V1, nvmlEccSramErrorStatus_v1);
FIELD(nvml_sram, is_over_threshold, nvmlEccSramErrorStatus_v1_t, bThresholdExceeded);
#endif
#ifdef nvmlRepairStatus_v1
SAME(NVML_REPAIR_V1, nvmlRepairStatus_v1);
FIELD(nvml_repair, channel_pending, nvmlRepairStatus_v1_t, bChannelRepairPending);
FIELD(nvml_repair, tpc_pending, nvmlRepairStatus_v1_t, bTpcRepairPending);
#endif
#ifdef HAS_UNREPAIRABLE
SAME(sizeof(unsigned), sizeof(nvmlUnrepairableMemoryStatus_v1_t));
#endif
END
newer=()
grep -q nvmlUnrepairableMemoryStatus_v1_t "$CUDA_INCLUDEDIR/nvml.h" && newer=(-DHAS_UNREPAIRABLE)
run $CC -fsyntax-only "${newer[@]}" -isystem "$CUDA_INCLUDEDIR" -I"$top_srcdir/bin" "$scratch/compare.c"
expect_status 0

# Each call exists under that name, with as many arguments.
header=$(tr -d '\n' <"$CUDA_INCLUDEDIR/nvml.h")
while IFS=, read -r name arguments; do
    theirs=$(grep -oE "DECLDIR +nvml$name *\([^)]*" <<<"$header" | head -n 1)
    [[ -z $theirs && $name =~ FabricInfo|SramEcc|RepairStatus|Unrepairable|NumaNodeId ]] && continue # from CUDA 12 or 13
    expect_equal "$name ${theirs:+found} ${theirs//[^,]/}" "$name found ${arguments//[^,]/}"
done < <(sed -n 's/^ *X(\(.*\)).*/\1/p' "$top_srcdir/bin/common/nvml-calls.h")
finish
