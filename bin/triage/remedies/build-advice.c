#include "build-advice.h"

#include "build-choice.h"
#include "catalog/torch-builds.h"
#include "extension-advice.h"
#include "installing.h"
#include "wheel-advice.h"

#include <string.h>
#include <sys/param.h>

enum { OLDEST_PYTHON_TO_ADVISE = 10, NEWEST_PYTHON_TO_ADVISE = 13 };

static void advise_in_words(const struct job_check *check, struct finding *f,
                            const struct job_package *package, int major)
{
    struct strings archs = {0};
    FOR_EACH (arch, check->targets.archs)
        strings_add(&archs, "sm_%d", *arch);
    int first = targets_first_cuda(&check->targets);
    const char *cuda = first > 1000 * major ? cuda_version_text(first) : text_format("%d", major);
    finding_fix(f, "Install a build of %s for CUDA %s%s%s.", package->name, cuda,
                archs.count ? " that has code for " : "", text_join(archs, " and "));
}

static void advise_conda(const struct job_check *check, struct finding *f,
                         const struct job_package *package, const struct build *build)
{
    const char *version = build->version ? patch_releases_of(build->version) : "*";
    const char *numpy = check->job.python.numpy;
    int major = cuda_major(build->cuda);
    struct strings specifications =
        text_split(text_replace(build->series->requirement, "VERSION", version), " ");
    strings_add(&specifications, "cuda-version=%s", cuda_version_text(conda_cuda_version(major)));
    if (major == 12 && framework_builds_find(package->name)->uses_cudnn &&
        targets_need_old_cudnn(&check->targets))
        ARRAY_ADD(specifications, "cudnn" OLD_CUDNN_BOUND);
    if (is_final_release(numpy))
        strings_add(&specifications, "numpy=%s", patch_releases_of(numpy));
    conda_install(check, f, "-c conda-forge", specifications);
}

static void advise_own_environment(struct finding *f, const struct job_package *package,
                                   const char *conflict)
{
    finding_fix(f,
                "No build of %s that suits this machine can share an environment with %s. "
                "Install it in an environment of its own.",
                package->name, conflict);
}

/* Drops one need after another, to name the one that stands in the way. */
static bool advise_new_environment(struct finding *f, const struct job_package *package,
                                   const struct build_choice *choice)
{
    struct build_needs needs = choice->needs;
    needs.required_major = 0;
    if (choice->neighbour && build_for(package, &needs).cuda) {
        advise_own_environment(
            f, package,
            text_format("%s for CUDA %d", choice->neighbour->name, choice->needs.required_major));
        return true;
    }
    needs.numpy = "";
    if (build_for(package, &needs).cuda) {
        advise_own_environment(f, package, text_format("NumPy %s", choice->needs.numpy));
        return true;
    }
    needs.is_free_threaded = false;
    needs.version = "";
    for (needs.python = NEWEST_PYTHON_TO_ADVISE; needs.python >= OLDEST_PYTHON_TO_ADVISE;
         needs.python--) {
        int cuda = build_for(package, &needs).cuda;
        if (!cuda)
            continue;
        finding_fix(f,
                    "No build of %s for Python 3.%d%s is known to suit this machine. Make an "
                    "environment with Python 3.%d, and install a build for CUDA %d there.",
                    package->name, choice->needs.python, choice->needs.is_free_threaded ? "t" : "",
                    needs.python, cuda_major(cuda));
        return true;
    }
    return false;
}

static void advise_without_build(const struct job_check *check, struct finding *f,
                                 const struct job_package *package,
                                 const struct build_choice *choice)
{
    if (advise_new_environment(f, package, choice))
        return;
    struct build_needs needs = choice->needs;
    int newest = framework_newest_major(package->name, needs.is_conda);
    advise_in_words(check, f, package, MIN(needs.preferred_major, newest));
    needs.targets.driver_cuda = 0;
    int cuda = build_for(package, &needs).cuda;
    /* That finding names a driver by itself. */
    if (cuda && f->cause != CAUSE_PACKAGE_TOO_NEW)
        advise_driver_for_cuda(check, f, cuda);
}

static void mention_age_of_tables(struct finding *f, const struct job_package *package,
                                  const struct build_needs *needs)
{
    const char *name = NULL, *date = series_table.date;
    if (text_equals(package->name, "torch") && !needs->is_conda) {
        date = torch_table.date;
        if (torch_is_newer_than_known(needs->version))
            name = text_format("torch %s", public_version(needs->version));
    }
    if (needs->python > newest_known_python())
        name = text_format("Python 3.%d", needs->python);
    if (name)
        finding_fix(
            f,
            "%s, so there may be builds that it does not know. cuvet-data(5) says how to add them.",
            not_in_table(name, "builds", date));
}

/* The installed build has just been found to lack code, whatever the tables say of it. */
static bool is_refuted(const struct finding *f, const struct job_package *package,
                       const struct build *build)
{
    bool is_about_code = f->cause == CAUSE_NO_KERNEL_IMAGE || f->cause == CAUSE_PTX_TOO_NEW ||
                         f->cause == CAUSE_COMPRESSION_TOO_NEW;
    if (!is_about_code || !build->version)
        return false;
    if (!build->series)
        return text_equals(package->version,
                           text_format("%s+%s", build->version, torch_index(build->cuda)));
    return !build->series->is_conda && cuda_major(build->cuda) == cuda_major(package->cuda);
}

static void advise_framework(const struct job_check *check, struct finding *f,
                             const struct job_package *package)
{
    struct build_choice choice = choose_build(check, package);
    const struct build *build = &choice.build;
    if (!build->cuda)
        advise_without_build(check, f, package, &choice);
    else if ((!build->series && !build->version) || is_refuted(f, package, build))
        advise_in_words(check, f, package, cuda_major(build->cuda));
    else if (choice.clash)
        advise_own_environment(f, package,
                               text_format("%s, which needs other versions of NVIDIA's libraries",
                                           job_label(check, choice.clash)));
    else if (build->series && build->series->is_conda)
        advise_conda(check, f, package, build);
    else
        advise_wheels(check, f, package, &choice);
    mention_age_of_tables(f, package, &choice.needs);
}

static bool is_outside_environment(const struct job_python *python, const char *directory)
{
    if (!*directory || text_equals(python->kind, "system"))
        return false;
    if (*python->user_site && text_starts_with(directory, python->user_site))
        return false;
    return !text_starts_with(directory, text_format("%s/", python->prefix));
}

static void mention_limits(const struct job_check *check, struct finding *f,
                           const struct job_package *package)
{
    if (is_outside_environment(&check->job.python, package->directory))
        finding_fix(f, "If PYTHONPATH has %s, take it out, or it will hide the new build.",
                    file_directory(package->directory));
    if (!check->targets.archs.count)
        finding_fix(f, "No GPU is known here. For a build that is sure to suit, name yours with "
                       "cuda-triage inspect --arch.");
}

void advise_build(const struct job_check *check, struct finding *f,
                  const struct job_package *package)
{
    const struct job_package *torch = job_package(&check->job, "torch");
    if (check->skips_builds)
        return;
    f->who = WHO_USER;
    if (package->is_extension && torch)
        advise_extension(check, f, package, torch);
    else if (cuda_major_for(&check->targets, 0))
        advise_framework(check, f, package);
    else
        finding_fix(f, "No current CUDA suits this driver and every one of these GPUs, so the job "
                       "needs a newer driver or other GPUs.");
    if (!package->is_extension)
        mention_limits(check, f, package);
}

void advise_driver_for_cuda(const struct job_check *check, struct finding *f, int cuda)
{
    struct targets any_driver = check->targets;
    any_driver.driver_cuda = 0;
    int branch = cuda_oldest_branch(cuda), major = cuda_major(cuda);
    if (!branch || cuda_major_for(&any_driver, major) != major)
        return;
    /* The driver must know the GPUs too. */
    FOR_EACH (arch, check->targets.archs)
        while (cuda_of_branch(branch) < cuda_first_for_arch(*arch))
            branch++;
    /* Where no build suits, advise_build has already asked for a newer driver. */
    if (f->subject.kind == SUBJECT_PACKAGE && !cuda_major_for(&check->targets, 0))
        finding_fix(f, "This build needs driver %d or later.", branch);
    else
        finding_fix(f, "Or have the admin upgrade the driver to %d or later.", branch);
}
