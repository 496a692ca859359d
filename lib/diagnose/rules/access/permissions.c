/* Device files that exist, and that this process may not open. */
#include "diagnose/evidence.h"
#include "diagnose/remedies/boot.h"
#include "diagnose/remedies/platform.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/rules/list.h"
#include "model/device-files.h"

#include <errno.h>
#include <string.h>

/* How a user namespace shows an owner or a group that it has no number for. */
enum { UNMAPPED_ID = 65534 };

static const struct device_file *file_refused_with(const struct machine *m, int error)
{
    if (device_files_matter(m))
        return needed_file_with(m, error);
    if (!m->on_jetson || m->init_code == 0)
        return NULL;
    /* Not every release needs the render node, so that counts only once CUDA has failed. */
    FOR_EACH (file, m->jetson_files)
        if (file->error == error &&
            (m->init_code > 0 || !text_starts_with(file->path, "/dev/dri/")))
            return file;
    return NULL;
}

static bool mode_allows(const struct machine *m, const struct device_file *file)
{
    long long uid = fact_number(m, FACT_PROCESS_UID);
    /* Root may open anything but a file of mode 0, or one from outside its user namespace. */
    if (uid == 0 && file->uid != UNMAPPED_ID)
        return file->mode & 0666;
    if (uid == file->uid)
        return (file->mode & 0600) == 0600;
    const char *groups =
        text_format("%s %s", fact_text(m, FACT_PROCESS_GID), fact_text(m, FACT_PROCESS_GROUPS));
    if (strings_have(text_split(groups, " "), text_format("%u", file->gid)))
        return (file->mode & 060) == 060;
    return (file->mode & 06) == 06;
}

static const char *group_of(const struct device_file *file)
{
    return *file->group ? text_shell_word(file->group) : text_format("%u", file->gid);
}

/* A Jetson's files belong to two groups, video and render. */
static const char *groups_to_join(const struct machine *m, const struct device_file *first,
                                  bool by_name, const char *separator)
{
    struct strings groups = {0};
    ARRAY_ADD(groups, by_name ? group_of(first) : text_format("%u", first->gid));
    FOR_EACH (file, m->jetson_files) {
        const char *group = by_name ? group_of(file) : text_format("%u", file->gid);
        if (file->error == EACCES && file->gid != 0 && !strings_have(groups, group))
            ARRAY_ADD(groups, group);
    }
    return text_join(groups, separator);
}

static void advise_joining(const struct machine *m, const struct device_file *file,
                           struct finding *f)
{
    bool is_unmapped = file->gid == UNMAPPED_ID;
    bool keeps_hosts_user = m->runtime == RUNTIME_APPTAINER || m->runtime == RUNTIME_ENROOT;
    if (m->runtime == RUNTIME_PODMAN) {
        finding_fix(f, "Join the file's group on the host. Then start a rootless container with: "
                       "--group-add keep-groups  # which needs crun; with --user, add "
                       "--userns=keep-id");
        if (!is_unmapped)
            finding_fix(f, "For root's containers: --group-add %s",
                        groups_to_join(m, file, false, " --group-add "));
    } else if (keeps_hosts_user) {
        finding_fix(f, "On the host, have the admin add you to the group of %s.", file->path);
    } else if (is_unmapped) {
        finding_fix(f, "The container cannot join the host's group. On the host, open the files to "
                       "all with the module's option NVreg_DeviceFileMode=0666.");
    } else if (m->runtime == RUNTIME_KUBERNETES) {
        finding_fix(f, "Put this in the pod's securityContext: supplementalGroups: [%s]",
                    groups_to_join(m, file, false, ", "));
    } else if (m->in_container && m->runtime != RUNTIME_LXC) {
        finding_fix(f, "Start the container with: --group-add %s",
                    groups_to_join(m, file, false, " --group-add "));
    } else {
        finding_fix(f, "sudo usermod -aG %s \"$(id -nu %lld)\"  # then log in again",
                    groups_to_join(m, file, true, ","),
                    snapshot_number(m->snapshot, FACT_PROCESS_UID, 0));
    }
}

/* The driver sets the files' mode anew from its option, so chmod does not last. */
static void advise_on_mode(const struct machine *m, const struct device_file *file,
                           struct finding *f)
{
    for (int i = 0; file != &m->uvm_file && *fact_text(m, key_at(FACT_MODPROBE_N_FILE, i)); i++) {
        const char *text = fact_text(m, key_at(FACT_MODPROBE_N_TEXT, i));
        if (!strstr(text, "NVreg_DeviceFileMode=") || m->in_container)
            continue;
        finding_evidence(f, "%s: %s", fact_text(m, key_at(FACT_MODPROBE_N_FILE, i)), text);
        finding_fix(f,
                    "In %s, set NVreg_DeviceFileMode=0666, or 0660 with a group in "
                    "NVreg_DeviceFileGID. Without its first 0, the mode is read as decimal.",
                    fact_text(m, key_at(FACT_MODPROBE_N_FILE, i)));
        finding_fix(f, "%s", initramfs_remedy(m));
        advise_reboot(m, f);
        return;
    }
    finding_fix(f,
                "%ssudo chmod 666 /dev/nvidiactl /dev/nvidia[0-9]* /dev/nvidia-uvm*  # and check "
                "udev's rules and NVreg_DeviceFileMode",
                on_the_host(m));
}

static void judge_permission(const struct machine *m, struct findings *findings,
                             const struct device_file *file)
{
    bool group_may = (file->mode & 060) == 060 && file->gid != 0;
    struct finding *f = finding_add(findings, CAUSE_DEVICE_PERMISSION, subject_host(),
                                    "you may not open %s%s", file->path,
                                    group_may && file->gid != UNMAPPED_ID
                                        ? text_format(", which is for the group %s", group_of(file))
                                        : "");
    finding_evidence(f, "%s", device_file_label(file));
    finding_evidence(f, "you are user %s, in groups %s %s", fact_text(m, FACT_PROCESS_UID),
                     fact_text(m, FACT_PROCESS_GID), fact_text(m, FACT_PROCESS_GROUPS));
    if (group_may)
        advise_joining(m, file, f);
    else if (m->on_jetson)
        finding_fix(f,
                    "%ssudo udevadm trigger  # JetPack's rules give these files to the group video",
                    on_the_host(m));
    else
        advise_on_mode(m, file, f);
}

static void judge_policy(const struct machine *m, struct findings *findings,
                         const struct device_file *file)
{
    bool has_selinux = fact_int(m, FACT_SELINUX_ENFORCE) == 1;
    struct finding *f =
        finding_add(findings, CAUSE_SECURITY_POLICY, subject_host(),
                    "%s refuses %s, although its mode allows you",
                    has_selinux ? "SELinux likely" : "a security policy", file->path);
    finding_evidence(f, "%s", device_file_label(file));
    /* A container is seldom shown whether its host has SELinux. */
    if (m->in_container) {
        finding_fix(f, "On %s: sudo setsebool -P container_use_devices on",
                    has_selinux ? "the host" : "a host with SELinux");
        finding_fix(f, "Or, for this container alone: --security-opt label=disable");
    }
    if (!has_selinux)
        finding_fix(
            f, "Look for AppArmor's denial (sudo dmesg | grep DENIED), an ACL, or a nodev mount.");
    else if (!m->in_container)
        finding_fix(f, "Find the denial: sudo ausearch -m avc -ts recent");
}

/* From inside, a container that never had its GPUs looks just like one that lost them. */
static void advise_container_cgroup(const struct machine *m, const struct device_file *file,
                                    struct finding *f)
{
    if (m->runtime == RUNTIME_LXC) {
        finding_fix(f, "In the container's configuration: lxc.cgroup2.devices.allow: c %u:* rwm",
                    file->major);
        finding_fix(f, "The major number of /dev/nvidia-uvm can change at a boot. Proxmox's dev0 "
                       "entries follow such a change.");
        return;
    }
    if (file == &m->uvm_file) {
        finding_fix(f,
                    "Have the host run this at boot, before its containers and the device plugin "
                    "start: nvidia-modprobe -u -c 0");
        if (m->runtime != RUNTIME_KUBERNETES)
            advise_renewing_cdi(f);
        finding_fix(f, "Then start a new container; give Docker --device /dev/nvidia-uvm too.");
        return;
    }
    finding_fix(f, "If the container had its GPUs before, it likely lost them at a systemctl "
                   "daemon-reload. Restart it.");
    if (m->runtime == RUNTIME_KUBERNETES)
        finding_fix(f, "To prevent that, have the device plugin use CDI or PASS_DEVICE_SPECS=true, "
                       "and on the node:");
    else
        finding_fix(
            f, "To prevent that, use CDI (--device nvidia.com/gpu=all), add a --device for "
               "each /dev/nvidia* file, or give Docker the cgroupfs driver. On the host, also:");
    finding_fix(f, "sudo nvidia-ctk system create-dev-char-symlinks --create-all");
    finding_fix(f, "If it never had them, set no-cgroups = false in the host's "
                   "/etc/nvidia-container-runtime/config.toml.");
}

static void judge_cgroup(const struct machine *m, struct findings *findings,
                         const struct device_file *file)
{
    struct finding *f = finding_add(findings, CAUSE_CGROUP_DENIED, subject_host(),
                                    "this process's cgroup may not use %s", file->path);
    finding_evidence(f, "%s", device_file_label(file));
    /* These runtimes make no cgroup, so theirs is Slurm's. */
    bool shares_cgroup = m->runtime == RUNTIME_APPTAINER || m->runtime == RUNTIME_ENROOT;
    if (m->in_container && !shares_cgroup)
        advise_container_cgroup(m, file, f);
    else if (m->in_job)
        finding_fix(f, "Check that File= in Slurm's gres.conf names this node's GPUs.");
    else if (m->has_slurm)
        finding_fix(f, "Use the GPUs from inside a job: srun --gres=gpu:1");
    else
        finding_fix(f,
                    "Allow /dev/nvidia* in the unit's DeviceAllow=, or the cgroup's device rules.");
}

void judge_permissions(const struct machine *m, struct findings *findings)
{
    const struct device_file *file = file_refused_with(m, EACCES);
    if (file && mode_allows(m, file))
        judge_policy(m, findings, file);
    else if (file)
        judge_permission(m, findings, file);
    file = file_refused_with(m, EPERM);
    if (file)
        judge_cgroup(m, findings, file);
}
