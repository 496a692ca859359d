/* The GPUs and driver that a job is compared with. */
#ifndef INSPECT_TARGETS_H
#define INSPECT_TARGETS_H

#include "catalog/builds.h"
#include "snapshot/snapshot.h"

/* These read an option's value, or refuse it. Each GPU that was given by name is added to names. */
void targets_add_archs(struct targets *targets, struct strings *names, const char *list);
void targets_set_driver(struct targets *targets, const char *version);

/* Adds this machine's GPUs, and its driver unless one was set. */
void targets_observe(struct targets *targets);
/* Sets the facts under "target", but none that is not known. */
void targets_set_facts(const struct targets *targets, struct snapshot *snapshot);

#endif
