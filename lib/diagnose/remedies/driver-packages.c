/* Chooses a driver for the machine, and names its packages. */
#include "driver-packages.h"

#include "catalog/distributions.h"
#include "catalog/versions.h"
#include "kernel-packages.h"
#include "model/gpus.h"

#include <string.h>

struct choice {
    const struct packaging *packaging; /* NULL if none is known */
    int branch;
    bool is_open;
};

static bool runs_now(const struct installation *installed, struct driver_range range)
{
    if (!*installed->release)
        return range.last_branch >= USUAL_BRANCH;
    return range_has_branch(range, release_branch(installed->release)) &&
           (range.allows_open || !installed->is_open);
}

struct driver_range drivers_for_machine(const struct machine *m)
{
    struct installation installed = installation_of(m);
    const struct gpu *newest = NULL;
    FOR_EACH_GPU (m, gpu)
        if (!gpu_is_for_a_guest(gpu) && generation_find(gpu->pci_id) &&
            (!newest || gpu->pci_id > newest->pci_id))
            newest = gpu;
    if (!newest)
        return (struct driver_range){0, NO_LAST_BRANCH, true, true};
    struct driver_range range = generation_drivers(generation_find(newest->pci_id));
    FOR_EACH_GPU (m, gpu) {
        const struct generation *generation = generation_find(gpu->pci_id);
        if (!generation || gpu_is_for_a_guest(gpu))
            continue;
        struct driver_range shared = range_shared(range, generation_drivers(generation));
        bool is_needed = generation->first_branch > range.first_branch;
        if (!range_is_empty(shared) &&
            (is_needed || runs_now(&installed, generation_drivers(generation))))
            range = shared;
    }
    return range;
}

static int nearest_branch(const struct installation *installed, struct driver_range range)
{
    if (*installed->release && range_has_branch(range, release_branch(installed->release)))
        return release_branch(installed->release);
    if (range.last_branch < USUAL_BRANCH)
        return range.last_branch;
    return range.first_branch > USUAL_BRANCH ? range.first_branch : USUAL_BRANCH;
}

static struct choice choose_within(const struct installation *installed, struct driver_range range)
{
    int branch = nearest_branch(installed, range);
    bool prefers_open = installed->is_open || (!installed->is_proprietary && branch >= 560);
    return (struct choice){
        .branch = branch,
        .is_open = range.allows_open && (prefers_open || !range.allows_proprietary),
    };
}

/* The drivers that this row can be relied on to install, of those that would do. */
static struct driver_range offered(const struct packaging *row, struct driver_range range)
{
    struct driver_range offer = {row->first_branch, row->last_branch, row->open, row->proprietary};
    bool picks_branch = row->hold || strstr(row->open ? row->open : row->proprietary, "{branch}");
    /* Where the row has no last branch, it installs the newest, which is never too old. */
    bool may_be_too_old =
        row->first_branch < range.first_branch && row->last_branch != NO_LAST_BRANCH;
    if (!picks_branch && (may_be_too_old || row->last_branch > range.last_branch))
        return (struct driver_range){0};
    return range_shared(offer, range);
}

/* Of the rows that fit, the first that has the installed branch, or else the first. */
static struct choice choose_from(const struct installation *installed, enum origin origin,
                                 struct driver_range range)
{
    struct choice choice = choose_within(installed, range);
    FOR_EACH (row, packaging_table) {
        struct driver_range offer = offered(row, range);
        if (row->family != installed->distribution->family || row->origin != origin ||
            !packaging_fits_version(row, installed->version) || range_is_empty(offer))
            continue;
        bool is_installed = range_has_branch(offer, release_branch(installed->release));
        if (!choice.packaging || is_installed) {
            choice = choose_within(installed, offer);
            choice.packaging = row;
        }
        if (is_installed)
            break;
    }
    return choice;
}

const char *fill_in(const struct installation *installed, const char *text, int branch)
{
    bool is_headless =
        package_like(installed, "nvidia-headless-*") && !package_like(installed, "nvidia-driver-*");
    const char *suite =
        installed->origin == ORIGIN_NVIDIA ? debian_codename(installed->version) : NULL;
    text = text_replace(text, "{suite}", suite ? text_format("/%s", suite) : "");
    text = text_replace(text, "{kind}", is_headless ? "headless" : "driver");
    text = text_replace(text, "{server}", installed->is_server ? "-server" : "");
    text = text_replace(text, "{release}", installed->release);
    return text_replace(text, "{branch}", text_format("%d", branch));
}

static bool lacks_repository(const struct machine *m, const struct installation *installed,
                             const struct packaging *row)
{
    if (!row->repository || *installed->release)
        return false;
    if (row->origin == ORIGIN_NVIDIA)
        return !trace_like(m, "/etc/*/cuda*");
    return !trace_like(m, "/etc/*/rpmfusion-nonfree*") && !trace_like(m, "/etc/zypp/*");
}

/* Amazon Linux has DKMS itself, and no EPEL. */
static const char *repository_name(const struct machine *m, const struct packaging *row)
{
    bool is_amazons = strstr(fact_text(m, FACT_OS_ID), "amzn");
    return is_amazons ? text_replace(row->repository, "EPEL and ", "") : row->repository;
}

/* The start of a command, since apt changes no package that is on hold; or "". */
static const char *unholding(const struct installation *installed)
{
    struct strings held = {0};
    FOR_EACH (package, installed->packages)
        if (package->is_held)
            ARRAY_ADD(held, text_shell_word(package->name));
    return held.count ? text_format("sudo apt-mark unhold %s && ", text_join(held, " ")) : "";
}

static void advise_repository(const struct machine *m, const struct installation *installed,
                              const struct packaging *row, struct finding *f)
{
    bool changes_origin = row->origin != installed->origin && *installed->release;
    if (changes_origin && row->origin == ORIGIN_NVIDIA)
        finding_fix(f, "The distribution has no such driver, so use %s in place of its packages.",
                    row->repository);
    else if (changes_origin)
        finding_fix(f,
                    "NVIDIA's repository has no such driver for this system. Disable it, and "
                    "use %s.",
                    row->repository ? row->repository : "the distribution's packages");
    else if (lacks_repository(m, installed, row))
        finding_fix(f, "Enable %s.", repository_name(m, row));
}

static bool needs_hold(struct choice choice, struct driver_range range)
{
    const struct packaging *row = choice.packaging;
    if (!row->hold)
        return false;
    if (range.last_branch != NO_LAST_BRANCH)
        return true;
    /* Where the libraries' names lack the branch, the newest are taken, and fit no older driver. */
    if (row->last_branch != NO_LAST_BRANCH)
        return !strstr(row->libcuda, "{branch}");
    /* The newest branches have no proprietary module. */
    return !choice.is_open;
}

static const char *packages_command(const struct installation *installed, struct choice choice,
                                    struct driver_range range)
{
    const struct packaging *row = choice.packaging;
    const char *command = choice.is_open ? row->open : row->proprietary;
    /* Debian lets both flavors be installed at once, and a "-" has apt remove the other. */
    const char *rival = choice.is_open ? "nvidia-kernel-dkms" : "nvidia-open-kernel-dkms";
    if (row->family == FAMILY_DEBIAN && package_like(installed, rival))
        command =
            text_replace(command, "apt-get install ", text_format("apt-get install %s- ", rival));
    if (needs_hold(choice, range))
        command = text_format("%s && %s", row->hold, command);
    if (row->family == FAMILY_UBUNTU && installed->builder == BUILDER_PREBUILT &&
        *installed->kernel)
        command = text_format("%s linux-modules-nvidia-{branch}{server}%s-%s", command,
                              choice.is_open ? "-open" : "", text_shell_word(installed->kernel));
    return text_format("%s%s", unholding(installed), fill_in(installed, command, choice.branch));
}

/* The driver stays with its origin, unless only the other of the two repositories has one. */
static struct choice choose(const struct installation *installed, struct driver_range range)
{
    struct choice choice = choose_from(installed, installed->origin, range);
    if (choice.packaging)
        return choice;
    if (installed->origin == ORIGIN_DISTRIBUTION)
        return choose_from(installed, ORIGIN_NVIDIA, range);
    /* NVIDIA's repository for a new system starts with a branch that has dropped the older GPUs. */
    bool is_too_new = release_branch(installed->release) > range.last_branch;
    if (installed->origin == ORIGIN_NVIDIA && is_too_new)
        return choose_from(installed, ORIGIN_DISTRIBUTION, range);
    return choice;
}

static const char *run_file_label(struct choice choice)
{
    const char *flavor = text_format(" -m=kernel%s", choice.is_open ? "-open" : "");
    return text_format("NVIDIA's newest .run installer of branch %d, with --dkms%s", choice.branch,
                       choice.branch < FIRST_OPEN_BRANCH ? "" : flavor);
}

/* RPM Fusion's one package holds both flavors, and a macro says which is built. */
static void advise_akmod_flavor(struct choice choice, struct finding *f)
{
    finding_fix(
        f, "echo '%s 1' | sudo tee /etc/rpm/macros.nvidia-kmod && sudo akmods --force --rebuild",
        choice.is_open ? "%_with_kmod_nvidia_open" : "%_without_kmod_nvidia_detect");
}

/* The ordinary driver would end a host's vGPUs, and does not run in their guests. */
static bool advise_vgpu_driver(const struct machine *m, struct finding *f)
{
    bool is_guest = m->is_virtual && !m->in_container && fact_exists(m, "/usr/bin/nvidia-gridd");
    if (!m->is_vgpu_host && !is_guest)
        return false;
    advise_headers(m, f);
    finding_fix(f, "Install a release of NVIDIA's vGPU %s that supports this kernel and GPU.",
                m->is_vgpu_host ? "Manager" : "guest driver (GRID)");
    return true;
}

void advise_driver(const struct machine *m, struct driver_range range, struct finding *f)
{
    if (advise_vgpu_driver(m, f))
        return;
    struct installation installed = installation_of(m);
    struct choice choice = choose(&installed, range);
    const char *flavor = choice.is_open ? "open" : "proprietary";
    if (!may_change_driver(&installed, f)) {
        finding_fix(f, "Driver branch %d with its %s module would work.", choice.branch, flavor);
        return;
    }
    bool changes_flavor = choice.is_open ? installed.is_proprietary : installed.is_open;
    if (installed.builder == BUILDER_AKMODS && changes_flavor &&
        choice.branch == release_branch(installed.release)) {
        advise_akmod_flavor(choice, f);
        return;
    }
    if (installed.builder != BUILDER_PREBUILT)
        advise_headers(m, f);
    if (choice.packaging) {
        advise_repository(m, &installed, choice.packaging, f);
        finding_fix(f, "%s", packages_command(&installed, choice, range));
    } else if (installed.origin == ORIGIN_RUN_FILE) {
        finding_fix(f, "Run %s.", run_file_label(choice));
    } else if (installed.distribution->family == FAMILY_DEBIAN && installed.version >= 13) {
        finding_fix(f,
                    "No package of that driver is known for this release of Debian. Use %s. "
                    "Download it before you remove the driver's packages.",
                    run_file_label(choice));
    } else {
        finding_fix(f, "Install NVIDIA's driver of branch %d, with its %s module.", choice.branch,
                    flavor);
    }
}

bool has_ubuntus_desktop_driver(const struct machine *m)
{
    struct installation installed = installation_of(m);
    const struct package *package = package_like(&installed, "nvidia-driver-[0-9]*");
    if (!package)
        package = package_like(&installed, "libnvidia-compute-[0-9]*");
    return installed.distribution->family == FAMILY_UBUNTU &&
           installed.origin == ORIGIN_DISTRIBUTION && !installed.is_server && package &&
           package->is_from_ubuntu;
}

void advise_ubuntus_server_driver(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    struct driver_range range = drivers_for_machine(m);
    /* Some short-lived branches have had no server packages. */
    const char *branch = text_format("%d", release_branch(installed.release));
    bool is_long_lived = strings_have(text_split("470 535 550 570", " "), branch);
    if (!is_long_lived && range.first_branch < USUAL_BRANCH)
        range.first_branch = USUAL_BRANCH;
    installed.is_server = true;
    struct choice choice = choose_from(&installed, ORIGIN_DISTRIBUTION, range);
    if (choice.packaging)
        finding_fix(f, "%s nvidia-fabricmanager-%d", packages_command(&installed, choice, range),
                    choice.branch);
    else
        finding_fix(f, "Install a -server driver, and the nvidia-fabricmanager of its branch.");
}

void advise_newer_driver(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    struct driver_range range = drivers_for_machine(m);
    int branch = release_branch(installed.release);
    if (branch < USUAL_BRANCH && range.last_branch >= USUAL_BRANCH) {
        if (range.first_branch <= branch)
            range.first_branch = branch + 1;
        advise_driver(m, range, f);
    } else if (!may_change_driver(&installed, f)) {
        return;
    } else if (range.last_branch != NO_LAST_BRANCH) {
        finding_fix(
            f,
            "Update to the newest release of branch %d, which is the last that supports this GPU.",
            range.last_branch);
    } else {
        finding_fix(f, "Update to a newer driver than %s.", installed.release);
    }
}
