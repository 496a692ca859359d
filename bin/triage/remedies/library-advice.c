#include "library-advice.h"

#include "build-advice.h"
#include "build-choice.h"
#include "installing.h"

#include <string.h>

static void advise_searching(struct finding *f, const struct job_copy *better, const char *opening)
{
    if (*better->module)
        finding_fix(f, "%smodule load %s", opening, text_shell_word(better->module));
    else
        finding_fix(f, "%sexport LD_LIBRARY_PATH=%s${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}", opening,
                    text_shell_word(file_directory(better->path)));
}

/* Returns false if the user's variables are not what put the library first. */
static bool advise_unsetting(struct finding *f, const struct job_fault *fault)
{
    const struct job_copy *loaded = &fault->loaded;
    bool is_preloaded = strcasestr(loaded->origin, "preload");
    if (!is_preloaded && !text_equals(loaded->origin, "LD_LIBRARY_PATH"))
        return false;
    if (*loaded->module)
        finding_fix(f, "module unload %s", text_shell_word(loaded->module));
    else
        finding_fix(f, "Take %s out of %s.",
                    is_preloaded ? loaded->path : file_directory(loaded->path), loaded->origin);
    /* The system's own directory would hide much else if it came first. */
    bool is_systems = text_equals(fault->better.origin, ORIGIN_CACHE) ||
                      text_equals(fault->better.origin, ORIGIN_SYSTEM);
    if (!is_preloaded && !is_systems)
        advise_searching(f, &fault->better, "Or put the right one first: ");
    return true;
}

static void advise_reordering(struct finding *f, const struct job_fault *fault)
{
    if (*fault->loaded.path && advise_unsetting(f, fault))
        return;
    bool beats_the_variable = text_equals(fault->loaded.origin, ORIGIN_RPATH) ||
                              text_equals(fault->loaded.origin, ORIGIN_PACKAGE);
    if (beats_the_variable)
        finding_fix(f, "export LD_PRELOAD=%s${LD_PRELOAD:+:$LD_PRELOAD}",
                    text_shell_word(fault->better.path));
    else
        advise_searching(f, &fault->better, "");
}

static void advise_obtaining(const struct library_problem *problem, struct finding *f)
{
    const char *name = problem->fault->library;
    const struct cuda_library *library = cuda_library_find(name);
    int major = cuda_library_major(name);
    FOR_EACH (binary, problem->check->job.binaries)
        major = major ? major : cuda_major(binary_runtime(binary));
    const char *which = fault_is(problem->fault, FAULT_MISSING) ? "" : "a later release of ";
    if (!*name) {
        finding_fix(f,
                    "Use the versions of its libraries that it was built with, or build it again.");
    } else if (text_starts_with(name, "libc.so") || text_starts_with(name, "libm.so")) {
        finding_fix(f, "Build it on this system, or run it in a container with a newer C library.");
    } else if (!library) {
        finding_fix(f, "Install %s%s, or add its directory to LD_LIBRARY_PATH.", which, name);
    } else if (library->is_separate || !conda_cuda_version(major)) {
        finding_fix(f, "Load or install %s%s, which holds %s. conda-forge calls it %s.", which,
                    library->title, name, library->conda);
    } else {
        finding_fix(f, "Load or install %sCUDA %d, which holds %s.", which, major, name);
        finding_fix(f,
                    "NVIDIA's package for just that library is %s-%s, conda-forge's is %s, and the "
                    "wheel is %s.",
                    library->package,
                    text_replace(cuda_version_text(conda_cuda_version(major)), ".", "-"),
                    library->conda, cuda_library_wheel(library, major));
    }
}

/* Whether the package that holds the library is of the right version, and only its files are not.
 */
static bool needs_reinstalling(const struct job_fault *fault)
{
    if (fault->is_lost || fault_is(fault, FAULT_DAMAGED) || fault_is(fault, FAULT_MIXED))
        return true;
    /* The loader passed over the file, which it could not open. */
    if (fault_is(fault, FAULT_MISSING) && *fault->loaded.path)
        return true;
    return text_ends_with(fault->requirement, text_format("=%s", fault->holder_version));
}

/* The newest cuDNN may be of another major version than the package opens, or too new for a GPU. */
static const char *requirement_for(const struct library_problem *problem,
                                   const struct cuda_library *library)
{
    const char *requirement = problem->fault->requirement,
               *number = strstr(problem->fault->library, ".so.");
    int major = cuda_major(problem->package->cuda);
    if (!text_equals(library->name, "libcudnn") || strstr(requirement, "==") || !number ||
        major < OLDEST_KNOWN_CUDA)
        return requirement;
    int cudnn = release_branch(number + strlen(".so."));
    if (!*requirement)
        requirement = text_format("%s>=%d", cuda_library_wheel(library, major), cudnn);
    if (cudnn >= 9 && major == 12 && targets_need_old_cudnn(&problem->check->targets))
        return text_format("%s," OLD_CUDNN_BOUND, requirement);
    return text_format("%s,<%d", requirement, cudnn + 1);
}

/* PyTorch, if the fault is another framework's, and PyTorch has its libraries from wheels. */
static const struct job_package *torch_beside(const struct library_problem *problem)
{
    const struct job_package *torch = job_package(&problem->check->job, "torch");
    bool is_beside = torch && torch != problem->package && !problem->package->is_extension &&
                     torch->cuda && !installer_is_conda(torch->installer);
    return is_beside ? torch : NULL;
}

/* One wheel holds one major version of cuDNN, so this package's would take PyTorch's away. */
static bool would_replace_torchs_cudnn(const struct library_problem *problem,
                                       const struct cuda_library *library)
{
    const struct job_package *torch = torch_beside(problem);
    if (!torch || !fault_is(problem->fault, FAULT_MISSING) ||
        !text_equals(library->name, "libcudnn"))
        return false;
    const char *wheel = cuda_library_wheel(library, cuda_major(torch->cuda));
    return *python_wheel_version(&problem->check->job.python, wheel) &&
           cuda_major(torch->cuda) == cuda_major(problem->package->cuda);
}

/* An egg, or a wheel without its RECORD, is not known to hold its own modules. */
static bool is_own_module(const struct library_problem *problem)
{
    bool cannot_be_opened =
        fault_is(problem->fault, FAULT_DAMAGED) || fault_is(problem->fault, FAULT_MISSING);
    if (!cannot_be_opened || cuda_library_find(problem->fault->library) ||
        !*problem->package->directory)
        return false;
    return !*problem->fault->needed_by ||
           text_starts_with(problem->fault->loaded.path,
                            text_format("%s/", problem->package->directory));
}

static void advise_package(const struct library_problem *problem, struct finding *f)
{
    const struct job_fault *fault = problem->fault;
    const struct cuda_library *library = cuda_library_find(fault->library);
    if (*fault->holder && needs_reinstalling(fault))
        advise_reinstalling(problem->check, f, fault->holder_installer, fault->holder,
                            fault->holder_version);
    else if (is_own_module(problem))
        advise_reinstalling_package(problem->check, f, problem->package);
    else if (library && would_replace_torchs_cudnn(problem, library))
        finding_fix(f,
                    "A wheel with %s would replace the cuDNN that torch needs. Install %s in an "
                    "environment of its own.",
                    fault->library, problem->package->name);
    else if (library)
        advise_library(problem->check, f, problem->package, library,
                       requirement_for(problem, library), (struct strings){0});
    else if (is_torch_library(fault->library))
        advise_build(problem->check, f, problem->package);
    else if (*fault->holder)
        advise_updating(problem->check, f, fault->holder_installer, fault->holder);
    else if (*fault->better.path)
        advise_reordering(f, fault);
    else
        advise_obtaining(problem, f);
}

static bool is_torchs_fault_too(const struct library_problem *problem)
{
    const struct job_package *torch = torch_beside(problem);
    FOR_EACH (fault, problem->check->job.faults)
        if (torch && text_equals(fault->package, torch->name) &&
            fault_is(fault, problem->fault->kind) &&
            text_equals(fault->library, problem->fault->library))
            return true;
    return false;
}

static void advise_one_wheel(const struct library_problem *problem, struct finding *f)
{
    const struct cuda_library *library = cuda_library_find(problem->fault->library);
    const struct job_package *other = neighbour_of_other_cuda(problem->check, problem->package);
    if (!library || package_needs_new_build(problem->check, problem->package))
        advise_build(problem->check, f, problem->package);
    else if (other)
        finding_fix(f,
                    "%s needs one of those wheels, and %s the other. Install builds of both for "
                    "one CUDA, or give each an environment of its own.",
                    package_description(problem->package), package_description(other));
    else if (is_torchs_fault_too(problem))
        finding_fix(f, "Follow the fix for torch, which uses the same file.");
    else
        advise_library(problem->check, f, problem->package, library,
                       requirement_for(problem, library), text_split(problem->fault->detail, " "));
}

void advise_on_fault(const struct library_problem *problem, struct finding *f)
{
    const struct job_fault *fault = problem->fault;
    if (fault_hides_a_better_copy(fault) && advise_unsetting(f, fault))
        return;
    if (!problem->package && *fault->better.path)
        advise_reordering(f, fault);
    else if (!problem->package)
        advise_obtaining(problem, f);
    else if (f->cause == CAUSE_EXTENSION_MISMATCH)
        advise_build(problem->check, f, problem->package);
    else if (fault_is(fault, FAULT_OVERWRITTEN))
        advise_one_wheel(problem, f);
    else if (!fault_is(fault, FAULT_UNSEARCHED))
        advise_package(problem, f);
    else if (text_equals(problem->package->name, "onnxruntime"))
        finding_fix(f,
                    "Call onnxruntime.preload_dlls(), or import torch, before making a session.");
    else
        advise_searching(f, &(struct job_copy){fault->loaded.path, .module = ""}, "");
}

bool is_packages_own(const struct job_fault *fault)
{
    return *fault->package && *fault->holder && !text_starts_with(fault->loaded.origin, "LD_");
}

bool fault_hides_a_better_copy(const struct job_fault *fault)
{
    if (is_packages_own(fault))
        return false;
    return *fault->loaded.path && *fault->better.path &&
           !text_equals(fault->better.origin, ORIGIN_NONE);
}
