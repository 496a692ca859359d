/* Fixes that take effect at the next boot. */
#ifndef DIAGNOSE_REMEDIES_BOOT_H
#define DIAGNOSE_REMEDIES_BOOT_H

#include "diagnose/finding.h"
#include "model/machine.h"

/* A command, or else a sentence. */
const char *initramfs_remedy(const struct machine *m);
/* False, without a fix, if the kernel was booted with it. */
bool advise_boot_option(const struct machine *m, const char *option, struct finding *f);
/* The options and the fix of a kernel line's entry. */
void advise_kernel_options(const struct machine *m, const struct message_entry *entry,
                           struct finding *f);

#endif
