/* Machines, containers, jobs and device files. */
#include "lib/diagnose/staged.h"

static const struct rule_case cases[] = {
    {"no-gpu", ERROR, "srun --gres=gpu:1",
     UNLOADED NO_LIBCUDA "|-pci.|pci.errno=0|exists./etc/slurm=1",
     "exists./etc/nv_tegra_release=1"},
    {"container-without-gpu", ERROR, "--gpus all", NO_LIBCUDA CONTAINER "|-node.|node.count=0",
     "-exists."},
    {"container-without-gpu", ERROR, "--nv", NO_LIBCUDA "|env.APPTAINER_NAME=a.sif",
     "nvml.path=/x"},
    {"wsl-linux-driver", ERROR, "/usr/lib/wsl/lib", UNLOADED "|-pci.|exists./dev/dxg=1",
     "libcuda.file=" LIB "libcuda.so.1"},
    {"container-without-compute", ERROR, "compute,utility", NO_LIBCUDA CONTAINER "|nvml.path=/x",
     "-exists."},
    {"job-without-gpu", ERROR, "--gres",
     FAILS(100) VISIBLE "0|env.SLURM_JOB_ID=7|node.0.errno=1|node.1.errno=1",
     "env.SLURM_STEP_GPUS=0"},
    {"device-nodes-missing", ERROR, "nvidia-modprobe -c 0 -c 1", FAILS(100) "|-node.|node.count=0",
     CONTAINER},
    {"device-nodes-missing", WARNING, "may still create", PASSIVE "|-node.|node.count=0",
     "exists./dev/dxg=1"},
    {"uvm-stale-node", ERROR, "gives nvidia-uvm 511", FAILS(999) "|major.nvidia-uvm=511",
     "-major."},
    {"device-permission", ERROR, "usermod -aG video",
     FAILS(100) "|node.2.stat=20660 0:44 195:255|node.2.errno=13|node.2.group=video",
     "process.groups=4 44"},
    {"security-policy", ERROR, "SELinux", FAILS(100) "|node.2.errno=13|selinux.enforce=1",
     "node.2.stat=20600 0:0 195:255"},
    {"cgroup-denied", ERROR, "/dev/nvidia0", FAILS(100) "|node.0.errno=1|node.1.errno=1",
     "node.1.errno=0"},
    {"uvm-missing", ERROR, "nvidia-modprobe -u -c 0", FAILS(999) "|-node.3", "cuda.init=100"},
    {"uvm-broken", ERROR, "rmmod nvidia_uvm", FAILS(999) "|node.3.errno=5", "node.3.errno=0"},
};

void add_tests(TCase *tests)
{
    add_rule_tests(tests, cases, COUNT_OF(cases));
}
