/* WSL, Jetson, virtual GPUs and Slurm's jobs. */
#include "lib/diagnose/staged.h"

#define NO_PCI UNLOADED "|-pci.|pci.errno=0"
#define WSL                                                                                        \
    NO_PCI "|kernel.release=5.15.1-microsoft-standard-WSL2|libcuda.file=/usr/lib/wsl/lib/"         \
           "libcuda.so.1|-copy."
#define DXG "|exists./dev/dxg=1"
#define JETSON                                                                                     \
    NO_PCI "|kernel.release=5.15.148-tegra|limit.locked-memory=65536|-copy.|libcuda.file=" LIB     \
           "nvidia/libcuda.so.1.1"
#define TEGRA_FILE(n, path, gid) "|node." #n ".path=" path "|node." #n ".stat=20660 0:" #gid " 10:1"
#define TEGRA_FILES TEGRA_FILE(0, "/dev/nvmap", 44) TEGRA_FILE(1, "/dev/nvhost-gpu", 44)
#define ONE_GPU "|-pci.1|-module.gpu.1|-nvml.gpu.1|-cuda.gpu.1|node.1.stat=20666 0:0 195:9"
#define GUEST UNLOADED "|-pci.1|virtual-machine=1|pci.0.device=0x1eb8"
#define REFUSED(release)                                                                           \
    LOG(0, "NVRM: The NVIDIA GPU 0000:3b:00.0 (PCI ID: 10de:1eb8) installed in this system is "    \
           "not supported by the NVIDIA " release " driver release.")
#define PROFILE(name) ONE_GPU "|module.gpu.0.name=" name
#define JOB "|env.SLURM_JOB_ID=7"

static const struct rule_case cases[] = {
    {"wsl-without-gpu", ERROR, "wsl --update", WSL, DXG "|cuda.init=0"},
    {"wsl-without-gpu", ERROR, "--set-version",
     WSL NO_LIBCUDA "|kernel.release=4.4.0-19041-Microsoft", CONTAINER},
    {"wsl-without-gpu", ERROR, "WDDM", WSL DXG, VISIBLE "-1"},
    {"wsl-without-gpu", ERROR, "the driver before it", WSL DXG "|-cuda.|worker.cuda.end=signal 11",
     "worker.cuda.end=done"},
    {"wsl-too-many-gpus", ERROR, "CUDA_VISIBLE_DEVICES=0", WSL DXG FAILS(2),
     "limit.address-space=4294967296"},
    {"wsl-container-toolkit-old", ERROR, "1.14.4", WSL DXG CONTAINER FAILS(500), "cuda.init=100"},

    {"device-permission", ERROR, "usermod -aG 44,104",
     JETSON TEGRA_FILES TEGRA_FILE(2, "/dev/dri/renderD128", 104)
         FAILS(801) "|node.0.errno=13|node.2.errno=13",
     PASSIVE "|node.0.errno=0"},
    {"container-without-gpu", ERROR, "--runtime nvidia", JETSON CONTAINER, TEGRA_FILES},
    {"device-nodes-missing", ERROR, "modprobe nvgpu", JETSON TEGRA_FILE(0, "/dev/nvmap", 44),
     TEGRA_FILES},
    {"jetson-wrong-driver", ERROR, "nvidia-l4t-cuda",
     JETSON TEGRA_FILES "|libcuda.file=" LIB "libcuda.so.535.183.01",
     "libcuda.file=" LIB "nvidia/libcuda.so.540.4.0"},

    {"vgpu-guest-driver", ERROR, "grid.run", GUEST ON_DISK("550.90.07") REFUSED("550.90.07"),
     REFUSED("390.157")},
    {"vgpu-guest-driver", ERROR, "the provider",
     GUEST NO_LIBCUDA "|pci.0.device=0x2236|firmware.vendor=Microsoft Corporation",
     "firmware.vendor=Amazon EC2"},
    {"vgpu-guest-driver", ERROR, "typical of a vGPU", GUEST "|pci.0.class=0x030000",
     "exists./usr/bin/nvidia-gridd=1"},
    {"vgpu-guest-driver", ERROR, "does not accept",
     FAILS(100) XID("78, pid=1, Guest driver is incompatible with host driver"), "cuda.init=0"},
    {"vgpu-unlicensed", WARNING, "nvidia-gridd", "nvml.gpu.0.licensed=0", "nvml.gpu.0.licensed=1"},
    {"vgpu-unlicensed", WARNING, "ClientConfigToken",
     PROFILE("GRID T4-8Q") "|vgpu.licence-sources=0", "firmware.vendor=Google"},
    {"vgpu-unlicensed", ERROR, "absent or expired",
     PROFILE("GRID V100D-8C") "|-cuda.gpu.0.wrong|cuda.gpu.0.step=context|cuda.gpu.0.code=46",
     "module.gpu.0.name=Tesla V100-PCIE-16GB"},
    {"vgpu-without-cuda", ERROR, "B series", PROFILE("NVIDIA A16-1B") FAILS(100),
     "module.gpu.0.name=NVIDIA A16-1Q"},
    {"vgpu-host", ERROR, "in a guest", NO_LIBCUDA "|vgpu.host-module=57344 0", "-vgpu."},
    {"vgpu-host", ERROR, "in a guest", NO_LIBCUDA "|exists./sys/module/nvidia_vgpu_vfio=1",
     "-exists."},

    {"job-without-gpu", ERROR, "belong to other jobs",
     PASSIVE JOB "|slurm.errno=0|slurm.gres-types=mps,gpu", "-slurm.gres-types"},
    {"job-without-gpu", ERROR, "SLURM_CONF", PASSIVE JOB "|slurm.errno=13", "slurm.errno=0"},
    {"job-unconstrained", NOTE, "ConstrainDevices=yes", PASSIVE JOB "|env.SLURM_GPUS_ON_NODE=1",
     "node.0.errno=1"},
    {"no-gpu", ERROR, "srun -p", NO_PCI NO_LIBCUDA "|slurm.errno=0", DXG},
    {"no-gpu", ERROR, "Docker Engine", NO_PCI NO_LIBCUDA CONTAINER "|kernel.release=6.6.1-linuxkit",
     DXG},
};

void add_tests(TCase *tests)
{
    add_rule_tests(tests, cases, COUNT_OF(cases));
}
