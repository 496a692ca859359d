#include "secure-boot.h"

#include "diagnose/evidence.h"
#include "diagnose/remedies/kernel-packages.h"
#include "diagnose/remedies/module-build.h"
#include "diagnose/remedies/module-loading.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/rules/list.h"
#include "model/installation.h"
#include "model/kernel-log.h"
#include "model/module.h"

#include <string.h>

static struct strings signs_of_enforcement(const struct machine *m)
{
    const char *lockdown = fact_text(m, FACT_LOCKDOWN);
    struct strings signs = {0};
    /* Arch's kernels, and a shim whose validation is off, load any module under Secure Boot. */
    if (fact_int(m, FACT_SECURE_BOOT) == 1 && !strstr(lockdown, "[none]"))
        strings_add(&signs, "Secure Boot is on");
    if (strstr(lockdown, "[integrity]") || strstr(lockdown, "[confidentiality]"))
        strings_add(&signs, "kernel lockdown: %s", lockdown);
    if (text_equals(fact_text(m, FACT_SIGNATURES_ENFORCED), "Y"))
        strings_add(&signs, "the kernel enforces module signatures");
    return signs;
}

void warn_of_secure_boot(const struct machine *m, struct finding *f)
{
    if (signs_of_enforcement(m).count && f->fix.count < MOST_FIX_LINES)
        finding_fix(f, "Under Secure Boot, a module that is built here loads only once its key is "
                       "enrolled with mokutil --import.");
}

static const struct log_line *logged_refusal(const struct machine *m)
{
    const struct log_line *line = logged(m, KERNEL_SIGNATURE_REJECTED);
    return line ? line : logged(m, KERNEL_UNSIGNED_MODULE_RESTRICTED);
}

/* Nothing says so, but loading was tried, and no other driver was free to come first. */
static bool is_likely_refused(const struct machine *m)
{

    const struct gpu *held = gpu_of_rival(m);
    if (!loading_was_tried(m) || (held && !driver_is_blocked(m, held->driver)))
        return false;
    /* A distribution signs its prebuilt modules with a key that its kernel trusts. */
    struct installation installed = installation_of(m);
    return installed.builder != BUILDER_PREBUILT || installed.distribution->family != FAMILY_UBUNTU;
}

static void advise_enrolling(const struct machine *m, bool is_unsigned, struct finding *f)
{
    struct installation installed = installation_of(m);
    enum family family = installed.distribution->family;
    if (installed.origin != ORIGIN_IMAGE && !may_change_driver(&installed, f))
        return;
    if (installed.builder == BUILDER_AKMODS && installed.origin != ORIGIN_IMAGE) {
        finding_fix(f, "sudo kmodgenca -a");
        advise_rebuilding(m, f);
        finding_fix(f, "sudo mokutil --import /etc/pki/akmods/certs/public_key.der");
    } else if (family == FAMILY_SUSE && installed.builder == BUILDER_PREBUILT) {
        finding_fix(f, "sudo mokutil --import /usr/share/nvidia-pubkeys/*.der");
    } else if (installed.builder == BUILDER_PREBUILT || installed.origin == ORIGIN_RUN_FILE ||
               family == FAMILY_UNKNOWN) {
        finding_fix(f, "Have the module signed, and enrol its key with mokutil --import.");
    } else {
        if (is_unsigned && family == FAMILY_UBUNTU)
            finding_fix(f, "sudo update-secureboot-policy --new-key");
        if (is_unsigned)
            advise_rebuilding(m, f);
        finding_fix(f, "sudo mokutil --import %s", installed.distribution->dkms_key);
    }
    const struct gpu *held = gpu_of_rival(m);
    if (held && !driver_is_blocked(m, held->driver))
        finding_fix(f, "Blacklist %s in /etc/modprobe.d, and rebuild the initramfs.", held->driver);
    advise_reboot(m, f);
    finding_fix(f, "Choose \"Enroll MOK\" at the console as the machine starts. Or else switch "
                   "Secure Boot off in the firmware.");
}

void judge_secure_boot(const struct machine *m, struct findings *findings)
{
    /* A module that has spoken in the log was let in. */
    if (!module_is_wanted(m) || last_driver_line(m) || logged(m, KERNEL_SYMBOL_UNKNOWN))
        return;
    struct strings signs = signs_of_enforcement(m);
    const struct log_line *refusal = logged_refusal(m);
    bool is_unsigned = m->on_disk.is_present && !m->on_disk.is_signed;
    /* The log does not say which module was refused, so it shows only that some are. */
    if (!(refusal || signs.count) || !(is_unsigned || is_likely_refused(m)))
        return;
    struct finding *f = finding_add(findings, CAUSE_SECURE_BOOT, subject_host(),
                                    "the kernel %srefuses the nvidia module's signature",
                                    is_unsigned || refusal ? "" : "likely ");
    FOR_EACH (sign, signs)
        finding_evidence(f, "%s", *sign);
    if (m->on_disk.is_present)
        finding_evidence(f, "%s is %s, and not loaded", m->on_disk.path,
                         is_unsigned ? "unsigned" : "signed");
    add_log_evidence(f, refusal);
    if (gpu_of_rival(m))
        finding_evidence(f, "%s has taken the GPU in its place", gpu_of_rival(m)->driver);
    advise_enrolling(m, is_unsigned, f);
}
