#include "boot.h"

#include "model/installation.h"
#include "reboot.h"

#include <string.h>

const char *initramfs_remedy(const struct machine *m)
{
    const struct distribution *distribution = installation_of(m).distribution;
    if (!distribution->rebuild_initramfs)
        return m->in_container ? "Rebuild the host's initramfs." : "Rebuild the initramfs.";
    bool has_only_dracut = trace_like(m, "*/dracut") && !trace_like(m, "*/mkinitcpio");
    if (distribution->family == FAMILY_ARCH && has_only_dracut)
        return "Rebuild the initramfs with dracut.";
    return distribution->rebuild_initramfs;
}

static void advise_module_option(const struct machine *m, const char *module, const char *option,
                                 struct finding *f)
{
    if (m->has_operator_driver) {
        finding_fix(f, "Give %s the option %s in the GPU Operator's driver.kernelModuleConfig.",
                    module, option);
        return;
    }
    if (!is_already_set(m, option))
        finding_fix(f, "%secho 'options %s %s' | sudo tee -a /etc/modprobe.d/%s-options.conf",
                    m->in_container ? "On the host: " : "", module, option, module);
    finding_fix(f, "%s", initramfs_remedy(m));
}

bool advise_boot_option(const struct machine *m, const char *option, struct finding *f)
{
    if (is_already_set(m, option))
        return false;
    enum family family = installation_of(m).distribution->family;
    if (family == FAMILY_RHEL || family == FAMILY_FEDORA)
        finding_fix(f, "sudo grubby --update-kernel=ALL --args=%s", option);
    else
        finding_fix(f, "Add %s to the kernel's command line, in the %sboot loader's settings.",
                    option, m->in_container ? "host's " : "");
    return true;
}

void advise_kernel_options(const struct machine *m, const struct message_entry *entry,
                           struct finding *f)
{
    bool needs_reboot = entry->boot_option && advise_boot_option(m, entry->boot_option, f);
    if (entry->module)
        advise_module_option(m, entry->module, entry->module_option, f);
    if (needs_reboot || entry->module)
        advise_reboot(m, f);
    if (entry->fix)
        finding_fix(f, "%s", entry->fix);
}
