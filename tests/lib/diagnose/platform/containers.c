/* Containers, from inside and from their host. */
#include "lib/diagnose/staged.h"

#include "model/machine.h"
#include "model/read.h"

#include <string.h>

#define BARE NO_LIBCUDA "|-node.|node.count=0"
#define POD "|set.KUBERNETES_SERVICE_HOST=1"
#define PODMAN "|exists./run/.containerenv=1"
#define LXC "|container.manager=lxc"
#define UNMARKED "|absent./lib/modules=1"
#define JOB "|env.SLURM_JOB_ID=7|env.SLURM_STEP_GPUS=1"
#define DENIED FAILS(100) "|node.0.errno=1|node.1.errno=1|node.2.errno=1"
#define FOR_GROUP(ids) FAILS(100) "|node.2.stat=20660 " ids " 195:255|node.2.errno=13"
#define DOCKER "|program.docker=/usr/bin/dockerd|docker.names-nvidia=1"
#define TOOLKIT "|program.container-toolkit=/usr/bin/nvidia-ctk|container-toolkit.file=/c.toml"
#define KUBELET "|program.kubelet=/usr/bin/kubelet|containerd.file=/etc/containerd/config.toml"
#define SPEC(n, file) "|cdi." #n ".file=" file "|cdi." #n ".has-control=1|cdi." #n ".has-uvm=1"
#define ETC_SPEC SPEC(0, "/etc/cdi/nvidia.yaml")
#define OPERATOR NO_LIBCUDA "|exists./run/nvidia/driver=1|exists./run/nvidia/driver/usr=1"

static const struct rule_case cases[] = {
    {"container-without-gpu", ERROR, "nvidia.com/gpu: 1", BARE POD, "exists./run/systemd/system=1"},
    {"container-without-gpu", ERROR, "granted a GPU", BARE POD "|env.NVIDIA_VISIBLE_DEVICES=GPU-0a",
     "-set."},
    {"container-without-gpu", ERROR, "enroot start", NO_LIBCUDA UNMARKED JOB,
     "exists./run/booted-system=1"},
    {"container-without-gpu", ERROR, "550.90.07.run --no-kernel-module", NO_LIBCUDA LXC,
     "container.manager=wsl"},
    {"container-without-gpu", ERROR, "and not device files, at /dev/nvidia0",
     FAILS(100) LXC "|node.0.stat=100000 0:0 0:0|node.1.stat=100000 0:0 0:0|node.2.stat=100000",
     "-container."},
    {"container-without-gpu", ERROR, "without the driver's libraries",
     NO_LIBCUDA CONTAINER "|env.NVIDIA_DRIVER_CAPABILITIES=compute,utility",
     "env.NVIDIA_DRIVER_CAPABILITIES=video"},
    {"container-without-compute", ERROR, "The host likely lacks libcuda",
     NO_LIBCUDA CONTAINER "|nvml.path=/x|env.NVIDIA_DRIVER_CAPABILITIES=all", "-nvml."},
    {"container-without-compute", ERROR, "--bind", NO_LIBCUDA "|env.APPTAINER_NAME=a|nvml.path=/x",
     "-nvml."},
    {"sandbox-blocked", ERROR, "seccomp=unconfined", FAILS(304) CONTAINER, "node.2.errno=13"},
    {"device-nodes-missing", ERROR, "PrivateDevices=no",
     FAILS(100) "|-node.|node.count=0|set.INVOCATION_ID=1|os.id=fedora", CONTAINER},
    {"device-permission", ERROR, "keep-groups", FOR_GROUP("65534:65534") PODMAN "|process.uid=0",
     "node.2.stat=20666 65534:65534 195:255"},
    {"device-permission", ERROR, "supplementalGroups: [44]", FOR_GROUP("0:44") POD,
     "process.groups=44"},
    {"security-policy", ERROR, "label=disable", FAILS(100) PODMAN "|node.2.errno=13",
     "node.2.errno=0"},
    {"cgroup-denied", ERROR, "no-cgroups = false", DENIED CONTAINER, "cuda.init=0"},
    {"cgroup-denied", ERROR, "devices.allow: c 508:*", FAILS(999) LXC "|node.3.errno=1",
     "node.3.errno=0"},
    {"cgroup-denied", ERROR, "gres.conf", DENIED JOB "|env.APPTAINER_NAME=a", "cuda.init=0"},
    {"uvm-missing", ERROR, "ls /var/run/cdi/nvidia.yaml", FAILS(999) PODMAN "|-node.3",
     "cuda.init=100"},
    {"uvm-missing", ERROR, "an ordinary file", FAILS(999) LXC "|node.3.stat=100000 0:0 0:0",
     "node.3.stat=20666 0:0 508:0"},
    {"visible-devices-invalid", ERROR, "ConstrainDevices=yes",
     FAILS(100) UNMARKED JOB VISIBLE "1|node.0.path=/dev/nvidia7|node.0.stat=20666 0:0 195:7",
     VISIBLE "0"},

    {"container-toolkit-missing", WARNING, "apt-get install nvidia-container-toolkit", DOCKER,
     TOOLKIT},
    {"container-toolkit-missing", NOTE, "cdi generate", "program.podman=/usr/bin/podman",
     CONTAINER},
    {"container-runtime-setup", NOTE, "--runtime=docker", DOCKER TOOLKIT "|docker.names-nvidia=0",
     "-docker.names"},
    {"container-runtime-setup", WARNING, "--runtime=containerd",
     KUBELET TOOLKIT "|containerd.names-nvidia=0", ETC_SPEC},
    {"container-runtime-setup", NOTE, "runtimeClassName",
     KUBELET TOOLKIT "|containerd.names-nvidia=1", "containerd.default-runtime=nvidia"},
    {"container-runtime-setup", WARNING, "no CDI spec", TOOLKIT "|program.podman=/usr/bin/podman",
     ETC_SPEC},
    {"container-runtime-setup", WARNING, "no-cgroups=false",
     DOCKER TOOLKIT "|container-toolkit.no-cgroups=true", "docker.rootless=1"},
    {"container-runtime-setup", WARNING, "no-cgroups=true",
     DOCKER TOOLKIT LXC "|process.uid-map=0 100000 65536", "container-toolkit.no-cgroups=true"},
    {"container-runtime-setup", WARNING, "root is /run/nvidia/driver",
     TOOLKIT "|container-toolkit.root=/run/nvidia/driver|container-toolkit.root-exists=0",
     "container-toolkit.root-exists=1"},
    {"container-runtime-setup", WARNING, "ldconfig=@/sbin/ldconfig",
     TOOLKIT "|container-toolkit.ldconfig=@/sbin/ldconfig.real|container-toolkit.ldconfig-exists=0",
     "container-toolkit.ldconfig-exists=1"},
    {"container-runtime-setup", WARNING, "user=root:44", TOOLKIT "|node.2.stat=20660 0:44 195:255",
     "container-toolkit.user=root:video"},
    {"container-runtime-setup", NOTE, "snap", TOOLKIT "|program.snap-docker=/snap/bin/docker",
     DOCKER},
    {"container-runtime-setup", WARNING, "likely conflict",
     ETC_SPEC SPEC(1, "/etc/cdi/nvidia.json"), "cdi.1.file=/var/run/cdi/nvidia.yaml"},

    {"container-runtime-setup", WARNING, "--runtime=docker --set-as-default",
     DOCKER TOOLKIT "|program.kubelet=/usr/bin/kubelet|docker.sets-default=0",
     "docker.sets-default=1"},

    {"container-runtime-setup", WARNING, "chmod a+r /etc/cdi/nvidia.yaml",
     ETC_SPEC "|cdi.0.is-private=1|program.podman=/usr/bin/podman", "-program."},
    {"container-runtime-setup", NOTE, "is a snap",
     TOOLKIT "|program.docker=/run/docker.sock|program.snap-docker=/snap/bin/docker", DOCKER},
    {"cdi-spec-stale", WARNING, "--output=/etc/cdi/nvidia.yaml",
     ETC_SPEC "|cdi.0.missing.0.path=/dev/dri/card1", SPEC(1, "/var/run/cdi/nvidia.yaml")},
    {"cdi-spec-stale", WARNING, "--output=/var/run/cdi/nvidia.yaml",
     ETC_SPEC SPEC(1, "/var/run/cdi/nvidia.yaml") "|cdi.1.libcuda=/lib/libcuda.so.535.54.03",
     "cdi.1.libcuda=/lib/libcuda.so.550.90.07"},
    {"cdi-spec-stale", WARNING, "nvidia-persistenced",
     ETC_SPEC "|cdi.0.missing.0.path=/run/nvidia-persistenced/socket",
     FAILS(803) UPGRADED("550.127.05")},
    {"cdi-spec-stale", WARNING, "/dev/nvidia2", ETC_SPEC "|cdi.0.missing.0.path=/dev/nvidia2",
     "cdi.0.missing.0.path=/dev/nvidia1"},
    {"cdi-spec-stale", WARNING, "which is now 508", ETC_SPEC "|cdi.0.uvm-major=511",
     "cdi.0.uvm-major=508"},
    {"cdi-spec-stale", WARNING, "nvidia-modprobe -u", ETC_SPEC "|cdi.0.has-uvm=0", CONTAINER},

    {"driver-in-container", ERROR, "in a pod", OPERATOR, "-exists."},
    {"driver-in-container", ERROR, "kubectl logs", UNLOADED OPERATOR "|-exists./run/nvidia/driver/",
     "copy.0.path=/usr/lib/libcuda.so.1"},
};

static const struct {
    const char *machine;
    enum container_runtime runtime;
} runtimes[] = {
    {"", RUNTIME_NONE},
    {JOB "|env.NVIDIA_VISIBLE_DEVICES=1", RUNTIME_NONE},
    {UNMARKED "|-module.", RUNTIME_NONE},
    {"exists./etc/rc=1", RUNTIME_NONE},
    {UNMARKED, RUNTIME_UNKNOWN},
    {"env.container=systemd-nspawn", RUNTIME_UNKNOWN},
    {CONTAINER POD, RUNTIME_KUBERNETES},
    {CONTAINER "|exists./.singularity.d=1", RUNTIME_APPTAINER},
    {"exists./.singularity.d=1|exists./.lock=1|exists./etc/rc=1", RUNTIME_ENROOT},
    {"exists./dev/incus=1|exists./run/systemd/system=1", RUNTIME_LXC},
};

START_TEST(the_runtime_is_known_by_its_marks)
{
    struct snapshot snapshot = {0};
    stage(&snapshot, runtimes[_i].machine);
    ck_assert_int_eq(machine_read(&snapshot)->runtime, runtimes[_i].runtime);
    snapshot_clear(&snapshot);
}

START_TEST(a_host_that_is_set_up_for_containers_raises_nothing)
{
    ck_assert_str_eq(ids_at_least(diagnose_staged(DOCKER TOOLKIT ETC_SPEC), SEVERITY_NOTE), "");
}

START_TEST(no_fix_is_long_or_installs_a_driver_in_the_wrong_place)
{
    FOR_EACH (finding, diagnose_staged(cases[_i].machine)->findings) {
        ck_assert_uint_le(finding->fix.count, 6);
        if (finding->cause != CAUSE_CONTAINER_TOOLKIT_MISSING)
            ck_assert_ptr_null(strstr(text_join(finding->fix, "\n"), "apt-get"));
    }
}

void add_tests(TCase *tests)
{
    add_rule_tests(tests, cases, COUNT_OF(cases));
    tcase_add_loop_test(tests, the_runtime_is_known_by_its_marks, 0, COUNT_OF(runtimes));
    tcase_add_test(tests, a_host_that_is_set_up_for_containers_raises_nothing);
    tcase_add_loop_test(tests, no_fix_is_long_or_installs_a_driver_in_the_wrong_place, 0,
                        COUNT_OF(cases));
}
