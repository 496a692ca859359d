#include "uvm.h"

#include "boot.h"
#include "diagnose/evidence.h"
#include "driver-packages.h"
#include "model/kernel-log.h"
#include "model/module.h"
#include "module-build.h"
#include "module-loading.h"
#include "reboot.h"

#include <string.h>

static const struct log_line *logged_refusal(const struct machine *m)
{
    return logged_first_of(
        m, (enum kernel[]){KERNEL_UVM_SYMBOL_UNKNOWN, KERNEL_UVM_OF_OTHER_BUILD, NO_KERNEL});
}

static bool is_absent_from_disk(const struct machine *m)
{
    for (int i = 0; *fact_text(m, key_at(FACT_DISK_N_PATH, i)); i++)
        if (text_equals(fact_text(m, key_at(FACT_DISK_N_PATH, i)), m->on_disk.path))
            return fact_int(m, key_at(FACT_DISK_N_HAS_UVM, i)) == 0;
    return false;
}

static void explain_uninstalled_uvm(const struct machine *m, struct finding *f)
{
    f->summary = text_format("%s; the driver was installed without nvidia_uvm", f->summary);
    finding_evidence(f, "modules.dep lists %s, and no nvidia-uvm", m->on_disk.path);
    finding_fix(f, "Install the driver again with that module: without the .run installer's "
                   "--no-unified-memory, or with the package or build option that has it.");
    finding_fix(f, "sudo nvidia-modprobe -u -c 0");
}

bool explain_absent_uvm(const struct machine *m, struct finding *f)
{
    if (is_absent_from_disk(m)) {
        explain_uninstalled_uvm(m, f);
        return true;
    }
    const struct log_line *line = logged_refusal(m);
    if (!line)
        return explain_blocked_module(m, "nvidia_uvm", f);
    add_log_evidence(f, line);
    /* A driver that cannot run the GPU is to be replaced, and not rebuilt. */
    FOR_EACH_GPU (m, gpu)
        if (!module_suits(m, gpu))
            return false;
    /* The symbols that begin with nv are the main module's, and the others the kernel's. */
    if (strstr(line->text, "(err -2)") && !strstr(line->text, "symbol nv")) {
        f->summary = text_format("%s; the kernel is likely too new for nvidia_uvm", f->summary);
        advise_newer_driver(m, f);
        finding_fix(f, "Or go back to an older kernel.");
    } else {
        f->summary = text_format("%s; nvidia_uvm is from another build than the running driver or "
                                 "kernel, so it needs a rebuild or a reinstall",
                                 f->summary);
        advise_rebuilding(m, f);
        finding_fix(f, "%s", initramfs_remedy(m));
    }
    advise_reboot(m, f);
    return true;
}

void advise_reloading_uvm(const struct machine *m, struct finding *f)
{
    finding_fix(
        f, "Stop every CUDA program, then%s: sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm",
        m->in_container ? " on the host" : "");
    if (fact_int(m, FACT_SUSPEND_COUNT) > 0 && !m->in_container)
        finding_fix(
            f, "To prevent it, set the module's option NVreg_PreserveVideoMemoryAllocations=1, "
               "and: sudo systemctl enable nvidia-suspend nvidia-resume");
}
