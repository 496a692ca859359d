#include "observe.h"

#include "common/cli.h"
#include "cuda.h"
#include "disk.h"
#include "gpu-use.h"
#include "groups.h"
#include "job.h"
#include "look.h"
#include "nvml.h"
#include "observe/cdi.h"
#include "observe/device-files.h"
#include "observe/libcuda.h"
#include "observe/log.h"
#include "observe/module.h"
#include "observe/network.h"
#include "observe/pci.h"
#include "observe/process.h"
#include "observe/runtimes.h"
#include "observe/services.h"
#include "observe/slurm.h"
#include "observe/toolkit.h"
#include "observe/virtual-machine.h"
#include "process/owners.h"
#include "vendor.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void observe_system(struct snapshot *snapshot)
{
    worker_step(snapshot, "reading the environment");
    observe_process(snapshot, system_here());
    observe_virtual_machine(snapshot, system_here());
    observe_module_settings(snapshot, system_here());
    worker_step(snapshot, "searching PATH and the library path");
    observe_libcuda_copies(snapshot, system_here());
    observe_toolkit(snapshot, system_here());
    worker_step(snapshot, "reading the settings of Slurm and the container runtimes");
    observe_slurm(snapshot, system_here());
    observe_container_runtimes(snapshot, system_here());
    observe_cdi_specs(snapshot, system_here());
    worker_step(snapshot, "reading the network's state");
    observe_network(snapshot, system_here());
}

/* job is a path, or "" for the active Python. */
static void observe_program(struct snapshot *snapshot, const char *job)
{
    if (*job) {
        worker_step(snapshot, "reading %s and what it needs", job);
        observe_job(snapshot, system_here(), job);
    } else {
        worker_step(snapshot, "reading the Python environment");
        observe_active_python(snapshot, system_here());
    }
}

/* From least to most likely to hang, so that a hang loses little. */
static void observe_driver(struct snapshot *snapshot)
{
    worker_step(snapshot, "reading the kernel log");
    observe_kernel_log(snapshot, system_here());
    worker_step(snapshot, "reading the PCI bus");
    observe_pci(snapshot, system_here());
    observe_services(snapshot, system_here());
    worker_step(snapshot, "reading /proc/driver/nvidia");
    observe_loaded_module(snapshot, system_here());
    worker_step(snapshot, "opening the device files");
    observe_device_files(snapshot, system_here(), true);
    observe_device_groups(snapshot);
}

static int number(const char *argument)
{
    return (int)cli_count("observe", argument, 0, INT_MAX);
}

static void observe(struct snapshot *snapshot, const char *name, int count, char **arguments)
{
    if (text_equals(name, "system"))
        observe_system(snapshot);
    else if (text_equals(name, "program") && count == 1)
        observe_program(snapshot, arguments[0]);
    else if (text_equals(name, "cuda") && count == 1)
        observe_cuda(snapshot, number(arguments[0]));
    else if (text_starts_with(name, "cuda-") && count >= 2)
        observe_one_device(snapshot, number(arguments[0]), number(arguments[1]), arguments[2]);
    else if (text_equals(name, "nvml"))
        observe_nvml(snapshot, system_here());
    else if (text_equals(name, "driver"))
        observe_driver(snapshot);
    else if (text_equals(name, "jobs") && count == LOOK_ARGUMENTS)
        look_as_worker(snapshot, arguments);
    else if (text_equals(name, "use") && count == 1)
        observe_gpu_use(snapshot, strtod(arguments[0], NULL));
    else if (text_equals(name, "release") && count == 2)
        observe_release(snapshot, arguments[0], strtod(arguments[1], NULL));
    else if (text_equals(name, "owners") && count == 2)
        observe_owners(snapshot, arguments[0], pids_from(arguments[1]));
    else if (text_equals(name, "vendor"))
        observe_for_vendor(snapshot);
    else if (text_equals(name, "disk"))
        observe_disk(snapshot, system_here());
    else
        cli_refuse("observe has no worker \"%s\"", name);
}

int observe_main(int argc, char **argv)
{
    worker_run(argc, argv, observe);
}
