/* What a job runs, and what it is compared with. */
#ifndef TRIAGE_MODEL_JOB_CHECK_H
#define TRIAGE_MODEL_JOB_CHECK_H

#include "catalog/builds.h"
#include "diagnose/finding.h"
#include "model/machine.h"
#include "snapshot/job.h"

struct job_check {
    struct job job;
    struct targets targets;
    bool targets_were_named; /* and are not simply all that the machine has */
    bool met_cuda;           /* it ran, and CUDA had a part in how it went */
    struct findings *findings;
    bool *needs_new_build; /* for each package: it gets a finding whose fix is another build */
    bool skips_builds;     /* the findings are only counted, while a build is chosen */
};

/* What the facts under "target" name, or else the machine's GPUs and driver. */
struct targets job_targets(const struct machine *m);
/* Whether it has kernels, or a framework that is built for CUDA. */
bool job_needs_gpu(const struct job *job);
/* For the report's line: why no environment was checked, or "" and then what it holds. */
const char *why_python_is_unchecked(const struct machine *m);
const char *python_description(const struct machine *m);
/* "torch 2.11.0 (CUDA 13.0)", with whatever of that is known. */
const char *package_description(const struct job_package *package);

/* Whether a framework gets a finding whose fix is another build of it. */
bool package_needs_new_build(const struct job_check *check, const struct job_package *package);

struct subject job_subject(const struct job_check *check, const struct job_package *package);
/* "torch 2.11.0", or the name of the file. */
const char *job_label(const struct job_check *check, const struct job_package *package);
/* The last part of a path, and the rest of it. */
const char *file_name(const char *path);
const char *file_directory(const char *path);

#endif
