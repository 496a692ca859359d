#include "extensions.h"

#include "extension-modules.h"
#include "loading.h"

#include "catalog/builds.h"
#include "catalog/versions.h"
#include "loaded-files.h"
#include "triage/sources/elf/binding.h"

#include <string.h>
#include <sys/param.h>

/* A package may hold a module for each version of FFmpeg, say, and use the one that loads. */
static void keep_faults_of_cuda(struct process *process)
{
    size_t kept = 0;
    FOR_EACH (fault, process->faults)
        if (!text_equals(fault->kind, FAULT_MISSING) || !fault->needed_by ||
            is_torch_library(fault->library) || cuda_library_find(fault->library))
            process->faults.items[kept++] = *fault;
    process->faults.count = kept;
}

static struct job_package describe(const struct environment *environment,
                                   const struct python_distribution *distribution,
                                   const struct job_package *torch)
{
    struct job_package package = {distribution->name, distribution->name, distribution->version,
                                  .is_extension = true};
    if (text_equals(package.name, "torchaudio"))
        package.version = version_with_build(environment, distribution);
    package.installer = distribution_installer(environment, distribution);
    package.is_from_source = distribution_is_from_source(environment, distribution);
    note_unread_metadata(&package, environment, distribution);
    const struct requirement *pin =
        requirement_find(distribution_requirements(environment, distribution), "torch");
    bool is_pinned = pin && pin->is_exact && !pin->is_optional && torch->version;
    if (is_pinned && release_compare(pin->version, torch->version) != 0) {
        package.partner = torch->name;
        package.partner_wanted = pin->version;
        package.partner_version = torch->version;
    }
    return package;
}

static void load_extension(struct job *job, const struct environment *environment,
                           struct process *process, const struct python_distribution *distribution,
                           const struct job_package *torch)
{
    struct job_package package = describe(environment, distribution, torch);
    struct extension_modules modules = extension_modules_of(environment, distribution);
    if (!package.problem)
        package.problem = modules.problem;
    FOR_EACH (path, modules.paths) {
        package.directory = package.directory ? package.directory : path_parent(*path);
        if (!strings_have(process->last_directories, path_parent(*path)))
            ARRAY_ADD(process->last_directories, path_parent(*path));
        const struct loaded *module = process_open(process, *path, NULL);
        int cuda = module ? add_package_binary(job, process, module, package.name, false) : 0;
        package.cuda = MAX(package.cuda, cuda);
    }
    /* The module that could not be read may be the one that holds the GPU code. */
    bool is_whole = !package.problem;
    FOR_EACH (fault, process->faults)
        is_whole &= fault->needed_by != NULL;
    if (package.cuda || is_whole)
        package.build = package.cuda ? "cuda" : "cpu";
    process_bind(process, BIND_WHAT_HAS_AN_OWNER);
    keep_faults_of_cuda(process);
    ARRAY_ADD(job->packages, package);
    take_faults(job, environment, process, package.name);
}

/* One that comes later on sys.path than another of its name is never imported. */
static bool is_hidden(const struct environment *environment,
                      const struct python_distribution *distribution)
{
    for (const struct python_distribution *earlier = environment->distributions.items;
         earlier < distribution; earlier++)
        if (text_equals(earlier->name, distribution->name))
            return true;
    return false;
}

static bool may_be_extension(const struct environment *environment,
                             const struct python_distribution *distribution)
{
    POOL_SCOPE;
    if (framework_builds_find(distribution->name) ||
        text_starts_with(distribution->name, "nvidia-cu") || is_hidden(environment, distribution))
        return false;
    struct extension_modules modules = extension_modules_of(environment, distribution);
    return modules.paths.count || modules.problem;
}

static void find_extensions(void *argument)
{
    const struct extension_search *search = argument;
    const struct environment *environment = search->environment;
    for (size_t i = 0; i < environment->distributions.count; i++)
        search->is_extension[i] =
            may_be_extension(environment, &environment->distributions.items[i]);
}

void extension_search_start(struct extension_search *search, const struct environment *environment)
{
    search->environment = environment;
    search->is_extension = pool_alloc(environment->distributions.count * sizeof(bool));
    background_start(&search->background, find_extensions, search);
}

void load_extensions(struct job *job, const struct extension_search *search,
                     struct process *process, const struct job_package *torch)
{
    const struct environment *environment = search->environment;
    for (size_t i = 0; i < environment->distributions.count; i++)
        if (search->is_extension[i])
            load_extension(job, environment, process, &environment->distributions.items[i], torch);
}
