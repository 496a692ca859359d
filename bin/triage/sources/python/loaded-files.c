#include "loaded-files.h"

#include "distributions.h"
#include "triage/sources/elf/elsewhere.h"
#include "triage/sources/elf/program.h"

#include <fnmatch.h>
#include <sys/param.h>

/* A library's GPU code takes thousands of reads to list, so each thread lists it only once. */
static const char *describe_once(struct job_binary *binary, const struct job *job,
                                 const struct loaded *loaded)
{
    FOR_EACH (earlier, job->binaries)
        if (text_equals(earlier->path, loaded->copy.path)) {
            *binary = *earlier;
            return NULL;
        }
    return describe_binary(binary, loaded->copy.path, loaded->file);
}

int add_package_binary(struct job *job, struct process *process, const struct loaded *loaded,
                       const char *package, bool is_needed)
{
    struct job_binary binary;
    const char *problem = describe_once(&binary, job, loaded);
    if (problem) {
        ARRAY_ADD(process->faults, (struct job_fault){FAULT_DAMAGED, .library = loaded_name(loaded),
                                                      .loaded = loaded->copy, .detail = problem});
        return 0;
    }
    binary.package = package;
    binary.is_needed = is_needed;
    if (fatbins_have_kernels(binary.fatbins))
        ARRAY_ADD(job->binaries, binary);
    return binary_runtime(&binary);
}

void take_faults(struct job *job, const struct environment *environment, struct process *process,
                 const char *package)
{
    locate_faults(process);
    FOR_EACH (fault, process->faults) {
        struct holder holder = {0};
        /* The loader may have picked another copy because the package's own file is missing. */
        if (fault->library)
            holder = holder_of_lost_file(environment, fault->library);
        fault->is_lost = holder.name;
        if (!holder.name && fault->loaded.path)
            holder = holder_of_file(environment, fault->loaded.path);
        fault->package = package;
        fault->holder = holder.name;
        fault->holder_version = holder.version;
        fault->holder_installer = holder.installer;
        ARRAY_ADD(job->faults, *fault);
    }
    process->faults.count = 0;
}
