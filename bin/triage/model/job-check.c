#include "job-check.h"

#include "catalog/gpu-names.h"
#include "model/workers.h"

#include <stdlib.h>
#include <string.h>

struct targets job_targets(const struct machine *m)
{
    int driver = fact_int(m, FACT_TARGET_DRIVER_CUDA);
    struct targets targets = {driver > 0 ? driver : m->libcuda_version, {0}};
    struct strings named = text_split(fact_text(m, FACT_TARGET_ARCHS), ",");
    FOR_EACH (arch, named)
        targets_add_arch(&targets, strtol(*arch, NULL, 10));
    if (named.count)
        return targets;
    FOR_EACH (device, m->devices)
        targets_add_arch(&targets, device->capability);
    /* Until CUDA starts, only a GPU's name tells its architecture. */
    FOR_EACH_GPU (m, gpu)
        if (!m->devices.count && (gpu->is_usable || !m->usable_gpus))
            targets_add_arch(&targets, gpu_name_arch(gpu->name));
    return targets;
}

bool job_needs_gpu(const struct job *job)
{
    FOR_EACH (binary, job->binaries)
        if (fatbins_have_kernels(binary->fatbins))
            return true;
    FOR_EACH (package, job->packages)
        if (job->python.was_read && text_equals(package->build, "cuda"))
            return true;
    return false;
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *file_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? text_format("%.*s", (int)(slash - path), path) : ".";
}

struct subject job_subject(const struct job_check *check, const struct job_package *package)
{
    return package ? subject_package(package->name) : subject_file(check->job.path);
}

static const char *package_label(const struct job_package *package)
{
    return text_format("%s%s%s", package->name, *package->version ? " " : "", package->version);
}

const char *job_label(const struct job_check *check, const struct job_package *package)
{
    return package ? package_label(package) : file_name(check->job.path);
}

const char *package_description(const struct job_package *package)
{
    const char *label = package_label(package);
    if (package->cuda % 1000)
        return text_format("%s (CUDA %s)", label, cuda_version_text(package->cuda));
    if (package->cuda)
        return text_format("%s (CUDA %d)", label, cuda_major(package->cuda));
    if (!*package->build)
        return text_format("%s (of an unknown build)", label);
    return text_equals(package->build, "cuda") ? label : text_format("%s (no CUDA)", label);
}

const char *why_python_is_unchecked(const struct machine *m)
{
    const char *prefix = fact_text(m, FACT_PYTHON_PREFIX),
               *problem = fact_text(m, FACT_JOB_PROBLEM);
    if (*prefix && *problem)
        return text_format("%s %s", prefix, problem);
    if (fact_int(m, FACT_PYTHON_READ) == 1 && *fact_text(m, key_at(FACT_PYTHON_PACKAGE_N_NAME, 0)))
        return "";
    if (fact_int(m, FACT_PYTHON_READ) == 1 &&
        !text_equals(fact_text(m, FACT_PYTHON_KIND), "system"))
        return text_format("%s holds none of the GPU frameworks", prefix);
    if (*fact_text(m, FACT_JOB_PATH))
        return "the job is not run by a Python with a GPU framework";
    if (*prefix && fact_int(m, FACT_PYTHON_READ) != 1)
        return text_format(worker_timed_out(worker_named(m, "program"))
                               ? "%s was not read in time"
                               : "%s could not be read to the end",
                           prefix);
    if (fact_int(m, FACT_PYTHON_FOUND) != NOT_KNOWN)
        return "no environment is active";
    if (*worker_named(m, "program")->end)
        return "the process that reads it gave no answer";
    return m->judges_node_only ? "--node does not check it" : "it is not in this input";
}

const char *python_description(const struct machine *m)
{
    struct job job = job_read(m->snapshot);
    struct strings frameworks = {0};
    FOR_EACH (package, job.packages)
        if (!package->is_extension)
            ARRAY_ADD(frameworks, package_description(package));
    return text_format("%s%s%s", text_join(frameworks, ", "), *job.python.prefix ? " in " : "",
                       job.python.prefix);
}

bool package_needs_new_build(const struct job_check *check, const struct job_package *package)
{
    return check->needs_new_build[package - check->job.packages.items];
}
