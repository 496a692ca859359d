#include "python.h"

#include "background.h"
#include "loading.h"

#include "catalog/torch-builds.h"
#include "catalog/versions.h"
#include "loaded-files.h"
#include "observe/observe.h"
#include "observe/toolkit.h"
#include "triage/sources/elf/program.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static int toolkit_version_at(const struct system *system, const char *root)
{
    char *const variables[] = {text_format("CUDA_HOME=%s", root), text_copy("PATH="), NULL};
    struct snapshot facts = {0};
    observe_toolkit(&facts, &(struct system){system->root, variables});
    int version = (int)snapshot_number(&facts, FACT_TOOLKIT_VERSION, 0);
    snapshot_clear(&facts);
    return version;
}

/* In the order of torch.utils.cpp_extension. Activating an environment puts its bin on PATH. */
static const char *find_nvcc(const struct environment *environment, const char **variable)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *root = system_variable(environment->system, variables[i]);
        if (root && *root) {
            *variable = variables[i];
            return text_format("%s/bin/nvcc", root);
        }
    }
    const char *own = text_format("%s/bin/nvcc", environment->facts.prefix);
    if (environment->facts.conda && path_exists(environment->system, own))
        return own;
    const char *on_path = system_program(environment->system, "nvcc");
    return on_path ? on_path : "/usr/local/cuda/bin/nvcc";
}

static void read_nvcc(struct job_python *facts, const struct environment *environment)
{
    const char *variable = NULL, *nvcc = find_nvcc(environment, &variable);
    const char *real = system_resolve(environment->system, nvcc);
    if (!real)
        return;
    facts->nvcc = nvcc;
    facts->nvcc_variable = variable;
    facts->nvcc_cuda = toolkit_version_at(environment->system, path_parent(path_parent(real)));
    if (!facts->nvcc_cuda)
        facts->nvcc_cuda = toolkit_version_at(environment->system, path_parent(path_parent(nvcc)));
}

static const char *interpreter_problem(const struct environment *environment)
{
    struct stat status;
    const char *interpreter = environment->facts.interpreter;
    const char *path = system_path(environment->system, interpreter);
    if (lstat(path, &status) != 0 || stat(path, &status) == 0)
        return NULL;
    return text_format("%s is a link that cannot be followed: %s", interpreter, strerror(errno));
}

/* Numba's own GPU target works with whichever toolkit it finds NVVM in. */
static void adopt_toolkit(const struct environment *environment, struct job_package *numba)
{
    const char *roots[] = {environment->facts.prefix,
                           system_variable(environment->system, "CUDA_HOME"),
                           system_variable(environment->system, "CUDA_PATH"), "/usr/local/cuda"};
    const char *condas = conda_package_version(environment, "cuda-version");
    for (size_t i = 0; i < COUNT_OF(roots) && !numba->cuda; i++) {
        if (!roots[i] ||
            !paths_under(environment->system, roots[i], "{nvvm/lib64,lib}/libnvvm.so*").count)
            continue;
        numba->build = "cuda";
        numba->cuda = i == 0 && condas ? cuda_version_parse(condas)
                                       : toolkit_version_at(environment->system, roots[i]);
    }
}

static bool is_built_for(const struct installation *installation, const char *build)
{
    return installation->package.build && text_equals(installation->package.build, build);
}

static void read_framework(struct job *job, const struct environment *environment,
                           struct installation *installation, bool is_only_one)
{
    const char *name = installation->package.name;
    bool has_cuda = is_built_for(installation, "cuda");
    if (text_equals(name, "numba") && (has_cuda || is_only_one))
        adopt_toolkit(environment, &installation->package);
    /* Extensions need PyTorch's libraries, whatever it was built for. */
    if (has_cuda || (text_equals(name, "torch") && is_built_for(installation, "cpu")))
        load_framework(job, environment, installation);
    else
        ARRAY_ADD(job->packages, installation->package);
    if (text_equals(name, "torch") && has_cuda)
        read_nvcc(&job->python, environment);
}

struct later_frameworks {
    const struct environment *environment;
    struct installations found;
    struct job job;
};

static void read_later_frameworks(void *argument)
{
    struct later_frameworks *later = argument;
    for (size_t i = 1; i < later->found.count; i++)
        read_framework(&later->job, later->environment, &later->found.items[i], false);
}

/* PyTorch comes first, and takes longer than all the others together. */
static void read_frameworks(struct job *job, const struct environment *environment)
{
    struct later_frameworks later = {environment, .found = find_frameworks(environment)};
    if (later.found.count == 1)
        read_framework(job, environment, later.found.items, true);
    if (later.found.count <= 1)
        return;
    struct background background;
    background_start(&background, read_later_frameworks, &later);
    read_framework(job, environment, later.found.items, false);
    background_finish(&background);
    FOR_EACH (package, later.job.packages)
        ARRAY_ADD(job->packages, *package);
    FOR_EACH (binary, later.job.binaries)
        ARRAY_ADD(job->binaries, *binary);
    FOR_EACH (fault, later.job.faults)
        ARRAY_ADD(job->faults, *fault);
}

void read_environment(struct job *job, const struct environment *environment)
{
    job->python = environment->facts;
    job->problem = environment->problem;
    if (job->problem)
        return;
    job->python.problem = interpreter_problem(environment);
    read_frameworks(job, environment);
    job->python.was_read = true;
}

/* The framework that the file is a part of, or else its holder. The name is NULL for neither. */
static struct job_package package_of(const struct environment *environment,
                                     struct installations found, const char *path)
{
    const char *directory = system_resolve(environment->system, path_parent(path));
    path = text_format("%s/%s", directory ? directory : "", path_name(path));
    FOR_EACH (installation, found)
        if (text_starts_with(path, text_format("%s/", installation->package.directory)))
            return installation->package;
    struct holder holder = holder_of_file(environment, path);
    const struct framework_builds *builds = holder.name ? framework_builds_find(holder.name) : NULL;
    FOR_EACH (installation, found)
        if (builds && text_equals(builds->name, installation->package.name))
            return installation->package;
    return (struct job_package){holder.name, holder.name, holder.version,
                                .installer = holder.installer};
}

/* Another build of PyTorch needs other builds of these. */
static void add_torchs_companions(struct job *job, const struct environment *environment)
{
    FOR_EACH (wheel, environment->distributions)
        if (is_torchs_companion(wheel->name))
            ARRAY_ADD(job->packages,
                      {wheel->name, wheel->name, wheel->version, .is_extension = true});
}

void read_installed_file(struct job *job, const struct environment *environment)
{
    struct process process = {.system = environment->system};
    struct installations found = find_frameworks(environment);
    /* What a module needs may have been loaded by the package before it. */
    if (strstr(path_name(job->path), ".so")) {
        process.last_directories = wheel_directories(environment, 0);
        FOR_EACH (installation, found)
            strings_add(&process.last_directories, "%s/lib", installation->package.directory);
        strings_add(&process.last_directories, "%s/lib", environment->facts.prefix);
        ARRAY_ADD(process.last_directories, path_parent(job->path));
    }
    read_program(job, &process);
    if (job->problem)
        return;
    struct job_package package = package_of(environment, found, job->path);
    if (package.name) {
        job->python = environment->facts;
        ARRAY_ADD(job->packages, package);
        if (text_equals(package.name, "torch"))
            add_torchs_companions(job, environment);
    }
    FOR_EACH (binary, job->binaries)
        binary->package = package.name;
    take_faults(job, environment, &process, package.name);
}
