/* Each piece of evidence changes the fix, and without it that advice is not given. */
#include "lib/diagnose/staged.h"

#define OS(id, like, version) "|os.id=" id "|os.id-like=" like "|os.version-id=" version
#define UBUNTU OS("ubuntu", "debian", "\"22.04\"")
#define ROCKY OS("\"rocky\"", "\"rhel centos fedora\"", "\"9.4\"")
#define FEDORA OS("fedora", "", "44")
#define ARCH OS("arch", "", "")
#define SUSE OS("\"opensuse-leap\"", "\"suse opensuse\"", "\"15.6\"")
#define HAS(n, name) "|package." #n ".name=" name "|package." #n ".version=550.90.07-0ubuntu1"
#define TRACE(n, path) "|trace." #n ".path=" path
#define DKMS TRACE(0, "/usr/src/nvidia-550.90.07/dkms.conf")
#define AKMODS FEDORA TRACE(0, "/usr/src/akmods/nvidia-kmod.latest")
#define IDLE UNLOADED ON_DISK("550.90.07")
#define UNBUILT IDLE "|disk.0.kernel=6.1.0-18"
#define FRESH UNLOADED NO_LIBCUDA "|disk.errno=0"
#define BUILD(error)                                                                               \
    UNBUILT DKMS "|build.0.path=/var/lib/dkms/nvidia/550.90.07/build/make.log|build.0.errors=1"    \
                 "|build.0.error.0.text=" error
#define INSTALLER(error)                                                                           \
    "|build.0.path=/var/log/nvidia-installer.log|build.0.errors=1|build.0.error.0.text=" error
#define ARCH_LTS UNBUILT ARCH HAS(0, "nvidia") "|kernel.package=linux-lts"
#define OTHER_KERNELS_LOG "build.0.title=nvidia-550.90.07 for kernel 6.1.0-2 (x86_64)"
#define MODPROBE(file, text) "|modprobe.0.file=" file "|modprobe.0.text=" text
#define SETTING(file, text) "|setting.0.file=" file "|setting.0.text=" text
#define NOUVEAU IDLE "|pci.0.driver=nouveau|pci.1.driver=nouveau"
#define BLOCKED MODPROBE("/proc/cmdline", "modprobe.blacklist=nouveau")
#define NOT_STARTED(text) FAILS(100) "|node.0.errno=5|node.1.errno=5" LOG(0, text)
#define SECOND_FAILS                                                                               \
    "-cuda.gpu.1|-nvml.gpu.1" LOG(0, "NVRM: GPU 0000:86:00.0: RmInitAdapter failed!")
#define GUEST "|virtual-machine=1"
#define CLOUD GUEST "|firmware.vendor=Amazon EC2"
#define AMAZON(version) OS("\"amzn\"", "\"fedora\"", "\"" version "\"")
#define NOT_LOADED(reason)                                                                         \
    FRESH INSTALLER(                                                                               \
        "ERROR: Unable to load the kernel module, built against wrong kernel sources") "|build.0." \
                                                                                       "error.1."  \
                                                                                       "text"      \
                                                                                       "=" reason
#define MEMORY(available) "|memory.total=528000000 kB|memory.available=" #available " kB"
#define NO_UVM FAILS(999) "|-node.3|-major.nvidia-uvm|major.nvidia=195"
#define REBOOT_DUE FAILS(803) UPGRADED("550.127.05") ON_DISK("550.127.05")
#define HALFWAY FAILS(803) UPGRADED("550.127.05") ON_DISK("550.90.07")

#define PASCAL_ON_590 UNLOADED ON_DISK("590.48.01") UPGRADED("590.48.01") IDS(0x1c8d)
#define MAKE_GAVE_UP                                                                               \
    "|build.0.error.1.text=make[4]: *** [scripts/Makefile.modpost:147: Module.symvers] Error 1"
#define ON_570 UNLOADED ON_DISK("570.86.15") UPGRADED("570.86.15") "|disk.0.license=Dual MIT/GPL"
#define LAPTOP "|firmware.chassis=10"
#define LANES(count) "|nvml.gpu.0.pcie-width=" #count "|nvml.gpu.0.pcie-max-width=16"

/* The machine has this one error, which says the words. The near miss does not say them. */
static const struct {
    const char *id, *words, *machine, *near_miss;
} cases[] = {
    {"module-not-built", "/usr/bin/gcc-12",
     BUILD(
         "cc: error: unrecognized command-line option") "|kernel.compiler=\"gcc-12 (U 1) 12.3.0\"",
     OTHER_KERNELS_LOG},
    {"module-not-built", "install gcc-14",
     BUILD("cc: error: unrecognized command-line option '-fmin-function-alignment=16'"),
     "kernel.compiler=gcc (U) 15.1"},
    {"module-not-built", "install nvidia-kernel-dkms",
     BUILD("nv.c:5:1: error: too few arguments") UPGRADED(
         "525.147.05") "|os.version-id=12"
                       "|disk.0.version=525.147.05|build.0.path=/525.147.05/make.log" TRACE(
                           0, "/usr/src/nvidia-525.147.05/dkms.conf"),
     "os.version-id=11"},
    {"module-not-built", "pacman -Syu nvidia-open-lts", ARCH_LTS, IDS(0x1c8d)},
    {"module-not-built", "or nvidia-lts", ARCH_LTS IDS(0x1c8d), "kernel.package=linux-zen"},
    {"module-not-built", "dnf upgrade",
     UNBUILT ROCKY "|disk.0.path=/lib/modules/6.1.0-18/extra/drivers/nvidia.ko", IDS(0x1db5)},
    {"module-not-loaded", "linux-modules-extra",
     IDLE UBUNTU LOG(0, "nvidia: Unknown symbol ecc_get_curve (err -2)"),
     "log.0.text=nvidia: Unknown symbol ecc_get_curve (err -22)"},
    {"driver-not-installed", "-cuda && sudo akmods --force", FRESH FEDORA, ROCKY},
    {"driver-not-installed", "comes from the initramfs",
     FRESH BLOCKED "|pci.0.driver=nouveau|pci.1.driver=nouveau", "-modprobe."},
    {"driver-not-installed", "stop display-manager",
     FRESH INSTALLER("ERROR: You appear to be running an X server"), "build.0.completed=1"},
    {"driver-not-installed", "blacklist nouveau",
     FRESH INSTALLER("ERROR: The Nouveau kernel driver is currently in use"),
     "build.0.completed=1"},
    {"libcuda-missing", "package that holds libcuda.so.1, at 550.90.07", NO_LIBCUDA ARCH,
     "module.version=595.58.03|module.banner=NVRM version: Open Kernel Module 595.58.03"},
    {"libcuda-shadowed", "export LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu$",
     FAILS(803) COMPAT("535.54.03") "|copy.1.origin=/etc/ld.so.conf.d/compat.conf",
     "copy.0.size=0"},
    {"libcuda-shadowed", "550.90.07, with --no-kernel-module",
     FAILS(803) UPGRADED("535.54.03") "|container.manager=lxc", "-container."},
    {"libcuda-corrupt", "newer image",
     NO_LIBCUDA CONTAINER "|libcuda.error=/lib/libc.so.6: version `GLIBC_2.34' not found"
                          "|copy.0.path=/x/libcuda.so.1|copy.0.size=9",
     "-exists."},
    {"reboot-needed", "If the old module comes back",
     REBOOT_DUE "|uptime=990|disk.0.changed-ago=90|initramfs.written-ago=90",
     "initramfs.written-ago=70"},
    {"driver-in-container", "blacklist nouveau",
     NOUVEAU "|-disk." NO_LIBCUDA "|exists./run/nvidia/driver=1", "-pci.0.driver|-pci.1.driver"},
    {"module-not-built", "LLVM=1",
     BUILD("gcc: error: unrecognized command-line option") "|build.0.kernel-compiler=clang 17",
     "build.0.kernel-compiler=gcc (GCC) 13.1.0"},
    {"module-not-built", "apt-get install gcc-13",
     BUILD("/bin/sh: 1: x86_64-linux-gnu-gcc-13: not found"),
     "build.0.error.0.text=/bin/sh: 1: ./scripts/pahole-flags.sh: not found"},
    {"module-not-built", "nvidia-driver-580", BUILD("nv.c:5:1: error: too few arguments") UBUNTU,
     IDS(0x102d) UPGRADED("470.57.02")},
    {"module-not-built", "needs a newer driver",
     BUILD("ERROR: modpost: GPL-incompatible module nvidia.ko uses GPL-only symbol 'a'")
         MAKE_GAVE_UP,
     "build.0.error.0.text=ERROR: Kernel configuration is invalid."},
    {"module-not-built", "--reinstall linux-headers",
     BUILD("WARNING: Module.symvers is missing.") MAKE_GAVE_UP,
     "build.0.error.0.text=ERROR: modpost: \"follow_pfn\" [nvidia.ko] undefined!"},
    {"module-not-built", "--reinstall linux-headers",
     BUILD("nv.h:5:1: fatal error: generated/utsrelease.h: No such file or directory"),
     "build.0.error.0.text=nv.h:5:1: fatal error: drm/drm_legacy.h: No such file or directory"},
    {"module-not-built", "compiler crashed", BUILD("nv.c:5:1: internal compiler error: Bus error"),
     "build.0.error.0.text=nv.c:5:1: error: too few arguments"},
    {"module-not-built", "add swap", BUILD("cc: fatal error: Killed signal terminated program cc1"),
     OTHER_KERNELS_LOG},
    {"driver-not-installed",
     "pinning-580 && sudo apt-get install --allow-downgrades nvidia-open-580",
     FRESH IDS(0x2b85) "|os.version-id=12", "os.version-id=13"},
    {"gpu-unsupported-by-driver", "nvidia-kernel-dkms/trixie libcuda1/trixie",
     PASCAL_ON_590 "|os.version-id=13", "os.version-id=12"},
    {"gpu-unsupported-by-driver", "Disable it", PASCAL_ON_590 "|os.version-id=13",
     "os.version-id=11" IDS(0x2684) FAILS(803) ON_DISK("560.35.03")},
    {"gpu-unsupported-by-driver", "Disable it, and use RPM Fusion",
     PASCAL_ON_590 FEDORA TRACE(0, "/etc/yum.repos.d/cuda.repo")
         TRACE(1, "/var/lib/dkms/nvidia/590.48.01"),
     "-trace.0"},
    {"module-not-built", ".run installer of branch 580",
     BUILD("nv.c:5:1: error: too few arguments") IDS(0x1c8d) "|os.version-id=13",
     "os.version-id=12"},
    {"driver-not-installed", "install python3-dnf-plugin-versionlock && sudo dnf versionlock add",
     FRESH ROCKY IDS(0x1db5) "|os.version-id=10.0", IDS(0x20b0)},
    {"gpu-unsupported-by-driver", "needs branch 580", ON_570 IDS(0x3182), IDS(0x2901)},
    {"gpu-unsupported-by-driver", "needs branch 580", ON_570 IDS(0x31c2), IDS(0x2941)},
    {"gpu-unsupported-by-driver", "needs branch 580", ON_570 IDS(0x2e12), IDS(0x2f04)},
    {"", "reseat", LANES(8), LAPTOP},
    {"", "reseat", LANES(8) "|pci.0.aer-fatal=1", "module.gpu.0.name=RTX A2000 Laptop GPU"},
    {"", "reseat", LANES(8) "|pci.0.aer-fatal=1", CLOUD},
    {"", "fewer PCIe lanes", LANES(1), "module.gpu.0.name=NVIDIA GB10"},
    {"", "fewer PCIe lanes", LANES(1) "|module.gpu.0.name=NVIDIA GB200",
     OPEN "|module.gpu.0.name=NVIDIA GH200 480GB"},
    {"gpu-init-failed", "reseat", NOT_STARTED("NVRM: Cannot initialize GSP"),
     "module.gpu.0.name=NVIDIA GB10"},
    {"gpu-count-wrong", "reseat", "option.expect-gpus=3", LAPTOP},
    {"module-not-built", "df -h", BUILD("nv.c:5:1: fatal error: No space left on device"),
     "build.0.path=/var/lib/dkms/nvidia/535.54.03/build/make.log"},
    {"module-not-built", "--reinstall linux-headers", BUILD("The Module.symvers file is missing"),
     OTHER_KERNELS_LOG},
    {"module-not-built", "dnf install gcc-c++\nsudo akmods --force --kernels 6.1.0-28",
     BUILD("2026/02/11 18:46:29 akmodsbuild: \tgcc-c++ is needed by nvidia-kmod") AKMODS,
     "-build."},
    {"module-not-built",
     "install linux-headers-6.1.0-28\nsudo dkms install --force nvidia/550.90.07",
     UNBUILT UBUNTU DKMS "|kernel.has-headers=0", "kernel.has-headers=1"},
    {"module-not-built", "proxmox-headers-6.8.12-4-pve",
     UNBUILT DKMS "|kernel.has-headers=0|kernel.release=6.8.12-4-pve", "kernel.release=5.15.1-pve"},
    {"module-not-built", "linux-lts-headers",
     UNBUILT DKMS ARCH "|kernel.has-headers=0|kernel.release=6.6.1-1-lts",
     "kernel.package=linux66"},
    {"module-not-built",
     "install linux-modules-nvidia-550-server-6.1.0-28 linux-modules-nvidia-550-server-generic",
     UNBUILT UBUNTU HAS(0, "linux-modules-nvidia-550-server-generic"),
     "package.0.status=deinstall ok config-files"},
    {"module-not-built", "--dkms", UNBUILT TRACE(0, "/usr/bin/nvidia-uninstall"), DKMS},
    {"module-not-built", "install dkms", UNBUILT DKMS TRACE(1, "/usr/bin/nvidia-uninstall"),
     TRACE(2, "/usr/sbin/dkms")},
    {"module-not-built", "linux-headers-cloud-amd64",
     UNBUILT DKMS "|kernel.has-headers=0|kernel.release=6.1.0-28-cloud-amd64",
     "kernel.release=6.1.0-liquorix-amd64"},
    {"module-not-built", "gcc-12",
     BUILD("make: *** [modules] Error 2") "|build.0.kernel-compiler=gcc (U) "
                                          "12.3|build.0.compiler=cc (U) 11.4",
     "build.0.compiler=cc (U) 12.1"},
    {"module-not-built", "update the kernel and reboot first",
     UNBUILT ROCKY DKMS "|kernel.has-headers=0", UBUNTU},
    {"module-not-built", "distro-sync",
     BUILD("nothing provides nvidia-kmod-common >= 3:550.120") AKMODS
     "|build.0.path=/var/cache/akmods/nvidia/550.120-1-for-6.1.0-28.failed.log",
     "build.0.path=/var/cache/akmods/nvidia/550.78-1-for-6.1.0-28.failed.log"},
    {"device-nodes-missing", "dnf install nvidia-modprobe",
     FAILS(100) FEDORA "|-node.|node.count=0", "exists./usr/bin/nvidia-modprobe=1"},
    {"device-permission", "In /a.conf, set NVreg_DeviceFileMode=0666",
     FAILS(100) "|node.2.stat=21224 0:44 195:255|node.2.errno=13" MODPROBE(
         "/a.conf", "options nvidia NVreg_DeviceFileMode=660"),
     "-modprobe."},
    {"vgpu-guest-driver", "guest has the vGPU Manager",
     NO_LIBCUDA GUEST "|exists./usr/bin/nvidia-vgpu-mgr=1|module.gpu.0.name=GRID RTX6000-4Q",
     "module.gpu.0.name=Quadro RTX 6000"},
    {"fabric-not-ready", "On the host: sudo modprobe -a mlx5_ib ib_umad",
     FAILS(802) OPEN IDS(0x2901) UPGRADED("570.86.15") CONTAINER
     "|module.banner=NVRM version: Open Kernel Module 570.86.15",
     "exists./sys/module/ib_umad=1"},
    {"", "Its slot has no more",
     "nvml.gpu.0.pcie-width=8|nvml.gpu.0.pcie-max-width=16|pci.0.port-width=8",
     "pci.0.port-width=16"},
    {"module-not-built", "vGPU Manager that supports",
     BUILD("nv.c:5:1: error: too few arguments") NO_LIBCUDA
     "|-disk.0|exists./usr/bin/nvidia-vgpu-mgr=1",
     "-exists."},
    {"module-not-built", "vGPU guest driver",
     BUILD("nv.c:5:1: error: too few arguments") GUEST "|exists./usr/bin/nvidia-gridd=1",
     "-exists."},
    {"driver-not-installed", "apt-get install gcc make",
     FRESH INSTALLER("ERROR: Unable to find the development tool `cc` in your path"),
     "build.0.completed=1"},
    {"libcuda-shadowed", "export LD_PRELOAD=" LIB "libcuda.so.550.90.07",
     FAILS(803) COMPAT("535.54.03") CONTAINER "|copy.1.origin=system", "-exists."},
    {"module-not-built", "depmod", UNBUILT TRACE(0, "/lib/modules/6.1.0-28/extra/nvidia.ko"), DKMS},
    {"module-not-built", "removed all modules",
     UNBUILT ARCH "|disk.0.kernel=6.2.0|kernel.has-modules=0", "kernel.has-modules=1"},
    {"module-not-loaded", "not built for this exact kernel",
     IDLE DKMS LOG(0, "nvidia: disagrees about version of symbol module_layout"), "-log."},
    {"module-not-loaded", "linux-modules-extra-6.1.0-28",
     IDLE UBUNTU LOG(0, "nvidia: Unknown symbol drm_open (err -2)"), ROCKY},

    {"driver-not-installed", "nvidia-driver:580-dkms", FRESH ROCKY IDS(0x1db5), IDS(0x20b0)},
    {"driver-not-installed", "Enable NVIDIA's CUDA", FRESH AMAZON("2023"), ROCKY},
    {"driver-not-installed", "yum install kernel-devel", FRESH AMAZON("2") "|kernel.has-headers=0",
     AMAZON("2023")},
    {"driver-not-installed", "dnf install kernel-modules-extra-6.1.0-28",
     NOT_LOADED("[ 91.1] nvidia: Unknown symbol drm_read (err -2)") AMAZON("2023"),
     "-build.0.error.1"},
    {"driver-not-installed", "linux-image-extra-4.4.0-36",
     NOT_LOADED("nvidia: Unknown symbol drm_read") UBUNTU "|kernel.release=4.4.0-36",
     "kernel.release=4.15.0-36"},
    {"driver-not-installed", "Switch Secure Boot off",
     NOT_LOADED("-> Kernel module load error: Key was rejected by service"), "-build.0.error.1"},
    {"driver-not-installed", "end of the log",
     NOT_LOADED("-> Kernel module load error: No such device"),
     "build.0.error.0.text=ERROR: Unable to find the kernel source tree"},
    {"gpu-unsupported-by-driver", "needs branch 460",
     UNLOADED ON_DISK("450.142.00") UPGRADED("450.142.00") IDS(0x2237), IDS(0x20b0)},
    {"gpu-unsupported-by-driver", "module of branch 367",
     UNLOADED ON_DISK("375.26") UPGRADED("375.26")
         IDS(0x118a) "|-pci.1" LOG(0, "NVRM:  supported through the NVIDIA 367.xx Legacy drivers."),
     "-log."},
    {"driver-half-upgraded", "--fix-broken remove nvidia-dkms-550 libnvidia-compute",
     HALFWAY UBUNTU DKMS HAS(0, "nvidia-dkms-550")
         HAS(1, "libnvidia-compute") "|package.1.maintainer=<cudatools@nvidia.com>",
     "package.1.name=nvidia-settings"},
    {"no-gpu", "hybrid", IDLE "|-pci.0|-pci.1|firmware.chassis=10", "firmware.chassis=3"},
    {"no-gpu", "seating", IDLE "|-pci.0|-pci.1", GUEST},
    {"gpu-off-bus", "another host", FAILS(999) XID("79, pid=1") CLOUD, "firmware.vendor=Microsoft"},
    {"gpu-init-failed", "another host", NOT_STARTED("NVRM: Cannot initialize GSP") CLOUD,
     "firmware.vendor=QEMU"},
    {"gpu-init-failed", "does not answer on the PCIe bus",
     IDLE LOG(0, "NVRM: fallen off the bus and is not responding to commands."), "-pci.1"},
    {"gpu-init-failed", "NVreg_EnableResizableBar=0",
     IDLE LOG(0, "NVRM: Fatal Error while attempting to resize PCIe BARs."), "-log."},
    {"gpu-init-failed", "pci=nomsi", NOT_STARTED("NVRM: No interrupts of any type are available."),
     "-log."},
    {"driver-not-installed", "Enable EPEL", FRESH ROCKY,
     TRACE(0, "/etc/yum.repos.d/cuda-rhel9.repo")},
    {"driver-not-installed", "akmod-nvidia-580xx", FRESH FEDORA IDS(0x1c8d), "os.version-id=42"},
    {"driver-not-installed", "G06-signed", FRESH SUSE, IDS(0x1c8d)},
    {"driver-not-installed", "CUDA repository", FRESH IDS(0x2b85), IDS(0x2684)},
    {"driver-not-installed", "mokutil", FRESH "|secure-boot=1", "secure-boot=0"},
    {"gpu-unsupported-by-driver", "nvidia-580xx-dkms",
     UNLOADED ON_DISK("590.48.01") UPGRADED("590.48.01") ARCH IDS(0x1c8d), IDS(0x102d)},
    {"gpu-unsupported-by-driver", "nvidia-driver-pinning-580",
     UNLOADED ON_DISK("590.48.01") UBUNTU HAS(0, "cuda-drivers") IDS(0x1db4), "-package."},
    {"wrong-module-flavor", "install nvidia-headless-550-server\n",
     FAILS(100) OPEN UBUNTU IDS(0x1db4) HAS(0, "nvidia-headless-550-server-open"), "-package."},
    {"wrong-module-flavor", "_without_kmod_nvidia_detect",
     FAILS(100) OPEN AKMODS IDS(0x1db4) "|os.version-id=42", "-trace."},
    {"wrong-module-flavor", "not the one that is loaded",
     FAILS(100) OPEN IDS(0x1db4) ON_DISK("550.90.07"), "disk.0.license=Dual MIT/GPL"},
    {"libcuda-shadowed", "grep -vxF /opt/compat", FAILS(803) COMPAT("1"), FAILS(999)},
    {"libcuda-shadowed", "grep -vxF /opt/compat",
     CALL(35) FAILS(35) COMPAT("1") "|libcuda.version=11080", "libcuda.version=12040"},
    {"toolkit-too-new", "libcuda of the loaded driver, 550.90.07",
     CALL(35) FAILS(35) COMPAT("1") "|libcuda.version=11080|-copy.0.",
     "module.version=520.61.05|module.banner=NVRM version: Kernel Module 520.61.05"},
    {"driver-half-upgraded", "roll back",
     HALFWAY "|firmware.files=0|node.0.errno=5" TRACE(0, "/run/ostree-booted"), "-trace."},
    {"driver-not-installed", "gcc-12", FRESH INSTALLER("/bin/sh: 1: gcc-12: not found"),
     "build.0.completed=1"},
    {"libcuda-missing", "libnvidia-compute-550-server",
     NO_LIBCUDA UBUNTU HAS(0, "nvidia-dkms-550-server"), "-package."},
    {"libcuda-missing", "--reinstall libcuda1", NO_LIBCUDA HAS(0, "libcuda1"), "-package."},
    {"firmware-missing", "initramfs likely lacks",
     NOT_STARTED("nvidia: Direct firmware load for nvidia/550.90.07/gsp.bin failed with error -2"),
     "firmware.files=0"},

    {"reboot-needed", "came back after a reboot", REBOOT_DUE "|uptime=60|disk.0.changed-ago=900",
     "disk.0.changed-ago=30|disk.0.written-ago=900"},
    {"reboot-needed", "update-initramfs",
     REBOOT_DUE "|uptime=990|disk.0.changed-ago=90|initramfs.written-ago=900",
     "initramfs.written-ago=80"},
    {"reboot-needed", "Drain the node first", REBOOT_DUE "|exists./etc/slurm=1", "-exists."},
    {"driver-half-upgraded", "dpkg --configure -a",
     HALFWAY HAS(0, "nvidia-kernel-dkms") "|package.0.status=install ok half-configured",
     "package.0.status=install ok installed"},
    {"driver-half-upgraded", "dkms install --force nvidia-current/550.127.05",
     HALFWAY DKMS TRACE(1, "/var/lib/dkms/nvidia-current/550.127.05"), "-trace.1"},
    {"driver-half-upgraded", "nvidia-uninstall && sudo apt-get install --reinstall nvidia-dkms-550",
     HALFWAY UBUNTU HAS(0, "nvidia-dkms-550") TRACE(0, "/usr/bin/nvidia-uninstall"), "-package."},

    {"uvm-missing", "dkms build --force",
     NO_UVM DKMS LOG(0, "nvidia_uvm: Unknown symbol nvUvmInterfaceGetGpuInfo (err -22)"), "-log."},
    {"uvm-missing", "older kernel",
     NO_UVM LOG(0, "nvidia_uvm: Unknown symbol set_cpus_allowed_ptr (err -2)"),
     "log.0.text=nvidia_uvm: Unknown symbol nvUvmInterfaceGetGpuInfo (err -2)"},
    {"uvm-missing", "sudoedit /a.conf", NO_UVM MODPROBE("/a.conf", "install nvidia-uvm /bin/false"),
     "modprobe.0.text=blacklist nvidia-uvm"},
    {"uvm-broken", "not survived a suspend", FAILS(999) "|suspend.count=1", "node.3.errno=1"},
    {"unknown", "rmmod nvidia_uvm", FAILS(999), FAILS(100)},
    {"unknown", "rmmod nvidia_uvm", FAILS(3), MEMORY(8100000)},
    {"host-memory-short", "drop_caches", FAILS(3) OPEN MEMORY(8100000), MEMORY(81000000)},
    {"host-memory-short", "drop_caches",
     FAILS(999) "|uptime=9000|log.0.time=8990" LOG(0, "python: page allocation failure: order:4"),
     "log.0.time=90"},
    {"guest-processor-generic", "-cpu host",
     GPU_1_FAILS("context",
                 801) "|-cuda.gpu.0.wrong|cuda.gpu.0.step=context|cuda.gpu.0.code=801" GUEST
                      "|virtual-machine.has-avx=0",
     "virtual-machine.has-avx=1"},
    {"driver-crashed", "-cpu host",
     "-cuda.|worker.cuda.end=signal 4" GUEST "|virtual-machine.has-avx=0",
     "worker.cuda.end=signal 11"},
    {"", "driver in Windows",
     "-nvml.|worker.nvml.end=signal "
     "11|exists./dev/dxg=1|libcuda.file=/usr/lib/wsl/lib/libcuda.so.1" PASSIVE,
     "-exists."},
    {"uvm-missing", "--no-unified-memory", NO_UVM ON_DISK("550.90.07") "|disk.0.has-uvm=0",
     "disk.0.has-uvm=1"},
    {"driver-half-upgraded", "exactly 550.90.07, with --no-kernel-modules",
     FAILS(803) UPGRADED("550.54.14") ON_DISK("550.90.07") TRACE(0, "/usr/bin/nvidia-uninstall"),
     UPGRADED("550.127.05")},
    {"module-not-built", "mv /var/lib/dkms/nvidia/535.98 /var/tmp/",
     UNBUILT DKMS TRACE(1, "/var/lib/dkms/nvidia/535.98/source"),
     TRACE(2, "/var/lib/dkms/nvidia/535.98/source/dkms.conf")},
    {"reboot-needed", "Drain the node first", REBOOT_DUE "|program.kubelet=/usr/bin/kubelet",
     "-program."},
    {"reboot-needed", "Drain the node first", REBOOT_DUE "|set.KUBERNETES_SERVICE_HOST=1", "-set."},
    {"unknown", "--device /dev/nvidia-uvm", FAILS(999) CONTAINER, "-exists."},
    {"gpu-off-bus", "pcie_aspm=off",
     FAILS(999) XID("79, pid=1") "|module.gpu.1.name=GeForce RTX 4090",
     "module.gpu.1.name=NVIDIA A100"},
    {"", "libnvidia-ml.so.550.90.07 is installed",
     "-nvml.gpu|nvml.init=18|nvml.file=" LIB "libnvidia-ml.so.535.54.03",
     "nvml.file=" LIB "libnvidia-ml.so.550.90.07"},

    {"module-blacklisted", "prime-select",
     IDLE UBUNTU MODPROBE("/usr/lib/modprobe.d/blacklist-nvidia.conf", "alias nvidia off"),
     "modprobe.0.file=/etc/modprobe.d/blacklist-nvidia.conf"},
    {"module-blacklisted", "udev rule",
     UNLOADED
     "|-pci.0|-pci.1" SETTING("/a.rules", "ATTR{class}==\"0x03[0-9]*\", ATTR{remove}=\"1\""),
     "setting.0.text=ATTR{class}==\"0x040300\", ATTR{remove}=\"1\""},
    {"other-driver-bound", "echo 'blacklist nouveau'", NOUVEAU, BLOCKED},
    {"other-driver-bound", "module_blacklist=nouveau", NOUVEAU BLOCKED, "-modprobe."},
    {"other-driver-bound", "sudoedit /etc/modules",
     NOUVEAU BLOCKED SETTING("/etc/modules", "nouveau"), "-setting."},
    {"other-driver-bound", "does not end in .conf",
     NOUVEAU SETTING("/etc/modprobe.d/nouveau", "blacklist nouveau"), "-setting."},
    {"other-driver-bound", "take 10de:20b0 out of /etc/v.conf",
     UNLOADED "|pci.0.driver=vfio-pci|pci.1.driver=vfio-pci" MODPROBE(
         "/etc/v.conf", "options vfio-pci ids=10DE:20B0"),
     "-modprobe."},
    {"secure-boot", "akmods/certs", NOUVEAU BLOCKED AKMODS "|secure-boot=1|disk.0.signature=PKCS#7",
     "-modprobe."},
    {"secure-boot", "mokutil", IDLE "|secure-boot=1", "lockdown=[none] integrity"},
    {"secure-boot", "MOK.der", IDLE UBUNTU DKMS "|secure-boot=1|disk.0.signature=PKCS#7",
     "-trace.|disk.0.path=/lib/modules/6.1.0-28/kernel/nvidia-550/nvidia.ko"},

    {"gpu-init-failed", "pci=realloc=on", NOT_STARTED("NVRM: BAR1 is 0M @ 0x0"),
     MODPROBE("/proc/cmdline", "pci=realloc")},
    {"gpu-init-failed", "use64bitMMIO", NOT_STARTED("NVRM: BAR1 is 0M @ 0x0") "|virtual-machine=1",
     "-virtual-machine"},
    {"gpu-init-failed", "CSM off",
     "-cuda.gpu.1|-nvml.gpu.1|-module.gpu.1|-node.1.|-pci.1.driver|pci.1.bars=f0000000 0 0",
     "pci.1.bars=f0000000 0 e0000000"},
    {"gpu-init-failed", "no address range", IDLE "|pci.0.bars=0 0 0", "-pci.0.bars"},
    {"gpu-init-failed", "NVreg_EnableGpuFirmware=0",
     NOT_STARTED("NVRM: RmInitAdapter: Cannot initialize GSP firmware RM"), IDS(0x2330)},
    {"gpu-init-failed", "NVreg_OpenRmEnableUnsupportedGpus=1",
     NOT_STARTED("NVRM: Open nvidia.ko is only ready for use on Data Center GPUs."), "-log."},
    {"gpu-init-failed", "pcie_port_pm=off",
     NOT_STARTED("nvidia 0000:3b:00.0: Unable to change power state from D3cold to D0"),
     MODPROBE("/proc/cmdline", "pcie_port_pm=off")},
    {"driver-bug", "uvm_disable_hmm=1", FAILS(3) OPEN, "parameter.uvm_disable_hmm=Y"},
    {"driver-bug", "nokaslr",
     FAILS(999) LOG(0, "nvidia-uvm: devmem_alloc_pagemap request_free_mem_region() err -34"),
     "cuda.init=0"},
    {"gpu-init-failed", "memhp_default_state=online_movable",
     NOT_STARTED("NVRM: Failing GPU memory onlining as the onlining zone is not movable."),
     "-log."},
    {"gpu-init-failed", "memhp_default_state=online_movable",
     FAILS(3) OPEN "|module.gpu.0.name=NVIDIA GH200 480GB|kernel.memory-onlining=offline",
     "kernel.memory-onlining=online_movable"},
    {"gpu-init-failed", "kvm=off",
     NOT_STARTED("NVRM: RmInitAdapter failed! (0x23:0x56:515)") "|virtual-machine=1",
     "-virtual-machine"},
    {"gpu-init-failed", "refuses a GeForce",
     NOT_STARTED("")
         GUEST UPGRADED("430.50") "|module.banner=NVRM version: Kernel Module 430.50" IDS(
             0x1c81) "|module.gpu.0.name=GeForce GTX 1050",
     "module.gpu.0.name=Tesla P4"},
    {"gpu-init-failed", "power-cycle the laptop",
     NOT_STARTED("NVRM: Cannot initialize GSP firmware RM") "|firmware.chassis=10",
     "firmware.chassis=23"},
    {"gpu-init-failed", "NVreg_EnableMSI=0",
     NOT_STARTED("NVRM: RmInitAdapter failed! (0x11:0x45:9)"),
     "log.0.text=NVRM: RmInitAdapter failed! (0x45:0x11:9)"},
    {"gpu-init-failed", "drop_caches", NOT_STARTED("NVRM: RmInitAdapter failed! (0x25:0x51:9)"),
     "log.0.text=NVRM: RmInitAdapter failed! (0x25:0x40:9)"},
    {"gpu-init-failed", "another slot", SECOND_FAILS "|node.1.errno=5", "pci.0.device=0x1eb8"},
    {"gpu-init-failed", "could not be initialised", SECOND_FAILS "|-nvml.|nvml.init=3",
     VISIBLE "0"},
    {"gpu-init-failed", "could not be initialised", SECOND_FAILS PASSIVE "|-nvml.|node.1.errno=19",
     "node.1.errno=0"},
    {"gpu-init-failed", "when the driver last tried", SECOND_FAILS "|-node.1.", CONTAINER},
    {"gpu-init-failed", "not claimed",
     IDLE LOG(0, "NVRM: The NVIDIA probe routine failed for 2 device(s)."),
     "log.0.text=NVRM: The NVIDIA probe routine was not called for 2 device(s)."},
    {"driver-hung", "hung while starting NVML",
     STALLED(19000) "|-libcuda.|worker.cuda.step=loading libcuda|-nvml.|worker.nvml.end=timeout"
                    "|worker.nvml.step=starting NVML|worker.nvml.silent-ms=19000" LOG(
                        0, "INFO: task nvidia-smi:7 blocked for more than 120 seconds."),
     "log.0.text=INFO: task cuda-triage:7 blocked for more than 120 seconds."},
    {"driver-bug", "ibt=off", IDLE LOG(0, "traps: Missing ENDBR: _nv011430rm+0x0/0x10 [nvidia]"),
     "-log."},
};

static const char *all_words(const struct report *report)
{
    struct strings lines = {0};
    FOR_EACH (f, report->findings)
        strings_add(&lines, "%s\n%s\n%s\n", f->summary, text_join(f->evidence, "\n"),
                    text_join(f->fix, "\n"));
    return text_join(lines, "");
}

START_TEST(follows_the_evidence)
{
    const struct report *report = diagnose_staged(cases[_i].machine);
    ck_assert_str_eq(ids_at_least(report, SEVERITY_ERROR), cases[_i].id);
    ck_assert_msg(strstr(all_words(report), cases[_i].words), "no \"%s\" in:\n%s", cases[_i].words,
                  all_words(report));
}
END_TEST

START_TEST(spares_the_near_miss)
{
    const char *words =
        all_words(diagnose_staged(text_format("%s|%s", cases[_i].machine, cases[_i].near_miss)));
    ck_assert_msg(!strstr(words, cases[_i].words), "\"%s\" in:\n%s", cases[_i].words, words);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, follows_the_evidence, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, spares_the_near_miss, 0, COUNT_OF(cases));
}
