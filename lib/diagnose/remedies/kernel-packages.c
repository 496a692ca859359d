#include "kernel-packages.h"

#include <fnmatch.h>
#include <string.h>

const char *kernel_word(const struct installation *installed)
{
    return *installed->kernel ? text_shell_word(installed->kernel) : "\"$(uname -r)\"";
}

const char *arch_kernel(const struct machine *m, const char *kernel)
{
    static const char *const kinds[] = {"-lts", "-zen", "-hardened"};
    if (*fact_text(m, FACT_KERNEL_PACKAGE))
        return text_shell_word(fact_text(m, FACT_KERNEL_PACKAGE));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_ends_with(kernel, kinds[i]))
            return text_format("linux%s", kinds[i]);
    return "linux";
}

/* "-cloud-amd64": the end of the name of the package that brings each later kernel's headers. */
static const char *debian_flavor(const char *kernel)
{
    FOR_EACH (flavor, text_split("-amd64 -arm64 -cloud-amd64 -cloud-arm64 -rt-amd64", " "))
        if (fnmatch(text_format("*[0-9]%s", *flavor), kernel, 0) == 0)
            return *flavor;
    return NULL;
}

/* NULL if it is not known. */
static const char *headers_package(const struct machine *m, const struct installation *installed)
{
    const char *kernel = installed->kernel, *package = installed->distribution->headers;
    if (!package)
        return NULL;
    if (installed->distribution->family == FAMILY_ARCH)
        return text_format("%s-headers", arch_kernel(m, kernel));
    if (text_ends_with(kernel, "-pve"))
        package =
            strverscmp(kernel, "6.2") < 0 ? "pve-headers-{kernel}" : "proxmox-headers-{kernel}";
    else if (installed->distribution->family == FAMILY_DEBIAN && debian_flavor(kernel))
        package = text_format("%s linux-headers%s", package, debian_flavor(kernel));
    else if (strstr(kernel, "uek"))
        package = "kernel-uek-devel-{kernel}";
    else if (strstr(kernel, ".elrepo."))
        return NULL;
    return text_replace(package, "{kernel}", kernel_word(installed));
}

static void add_headers(const struct machine *m, const struct installation *installed,
                        bool is_damaged, struct finding *f)
{
    const struct distribution *distribution = installed->distribution;
    const char *package = headers_package(m, installed);
    bool may_be_gone = distribution->family == FAMILY_DEBIAN ||
                       distribution->family == FAMILY_RHEL || distribution->family == FAMILY_FEDORA;
    if (package)
        finding_fix(
            f, "%s %s%s", is_damaged ? distribution->reinstall : distribution->install, package,
            may_be_gone ? "  # if that package no longer exists, update the kernel and reboot first"
                        : "");
    else
        finding_fix(f, "%s the running kernel's headers.", is_damaged ? "Reinstall" : "Install");
}

bool lacks_headers(const struct machine *m)
{
    /* A bug report does not show them, and installing them again does no harm. */
    return fact_int(m, FACT_KERNEL_HAS_HEADERS) == 0 || (m->is_imported && !m->loaded.is_present);
}

void advise_headers(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    if (lacks_headers(m))
        add_headers(m, &installed, false, f);
}

void advise_extra_modules(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    const char *stem = NULL;
    if (installed.distribution->family == FAMILY_UBUNTU)
        stem =
            strverscmp(installed.kernel, "4.15") < 0 ? "linux-image-extra" : "linux-modules-extra";
    else if (installed.distribution->family == FAMILY_RHEL && installed.version > 7)
        stem = "kernel-modules-extra";
    if (!may_change_driver(&installed, f))
        return;
    if (stem)
        finding_fix(f, "%s %s-%s", installed.distribution->install, stem, kernel_word(&installed));
    else
        finding_fix(f, "Install the package that holds the kernel's extra modules.");
}

void advise_fresh_headers(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    if (installed.builder != BUILDER_PREBUILT && may_change_driver(&installed, f))
        add_headers(m, &installed, !lacks_headers(m), f);
}

bool may_change_driver(const struct installation *installed, struct finding *f)
{
    if (installed->origin == ORIGIN_HOST)
        finding_fix(
            f, "The driver must be fixed on the host. Run cuda-triage there for the commands.");
    else if (installed->origin == ORIGIN_OPERATOR)
        finding_fix(f, "The GPU Operator brings this node's driver, so change it in the "
                       "ClusterPolicy, and see the log of the node's driver pod.");
    else if (installed->origin == ORIGIN_IMAGE)
        finding_fix(f, "The driver is part of the system's image, so change or update that "
                       "(rpm-ostree, nixos-rebuild), or roll back to one that worked.");
    else
        return true;
    return false;
}
