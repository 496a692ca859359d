#include "program.h"

#include "binding.h"
#include "search.h"

#include "catalog/libraries.h"

#include <string.h>

/* Another of the toolkit's libraries tells the version where the runtime is static. */
static const char *runtime_library_of(const struct elf_file *file)
{
    struct strings names = {0};
    if (file->soname)
        ARRAY_ADD(names, file->soname);
    strings_append(&names, file->needed);
    const char *found = NULL;
    FOR_EACH (name, names) {
        if (text_starts_with(*name, "libcudart") && cuda_library_major(*name))
            return *name;
        if (!found && cuda_library_major(*name))
            found = *name;
    }
    return found;
}

const char *describe_binary(struct job_binary *binary, const char *path,
                            const struct elf_file *file)
{
    struct gpu_code code = {0};
    const char *problem = elf_file_read_code(file, &code);
    *binary = (struct job_binary){path, .is_program = file->is_program};
    binary->runtime_library = runtime_library_of(file);
    binary->compiler_cuda = code.compiler_cuda;
    binary->fatbins = code.fatbins;
    return problem;
}

static bool needs_libcuda(const struct elf_file *file)
{
    FOR_EACH (name, file->needed)
        if (text_starts_with(*name, "libcuda.so"))
            return true;
    return false;
}

/* The toolkit ships only libcuda.so in stubs, but many sites and images add libcuda.so.1. */
static struct job_search_path search_path_of(const struct system *system, const char *path,
                                             const struct elf_file *file)
{
    const char *list = file->runpath ? file->runpath : file->rpath;
    const char *real = system_resolve(system, path);
    struct strings entries = text_split(list, ":"), stubs = {0}, with_libcuda = {0};
    FOR_EACH (entry, entries) {
        const char *directory = search_expand(*entry, path_parent(real ? real : path));
        const char *libcuda = text_format("%s/libcuda.so.1", directory);
        if (!text_equals(path_name(path_parent(libcuda)), "stubs"))
            continue;
        if (path_is_directory(system, directory))
            ARRAY_ADD(stubs, *entry);
        if (path_exists(system, libcuda))
            ARRAY_ADD(with_libcuda, *entry);
    }
    if (!list)
        return (struct job_search_path){0};
    return (struct job_search_path){file->runpath ? ORIGIN_RUNPATH : ORIGIN_RPATH, list,
                                    text_join(stubs, ":"), text_join(with_libcuda, ":"),
                                    needs_libcuda(file)};
}

static bool is_for_this_processor(const struct elf_file *file)
{
    struct elf_file *own = elf_file_open("/proc/self/exe");
    bool is_same = own->problem || (own->machine == file->machine && own->class == file->class);
    elf_file_close(own);
    return is_same;
}

static void add_needed(struct job *job, const struct loaded *loaded)
{
    ARRAY_ADD(job->libraries, (struct job_library){loaded->name, loaded->copy.path});
    if (is_driver_library(loaded->name))
        return;
    /* The loader does not read GPU code, so damage there is not known to stop the program. */
    struct job_binary binary;
    if (describe_binary(&binary, loaded->copy.path, loaded->file))
        return;
    binary.is_needed = true;
    if (fatbins_have_kernels(binary.fatbins) || binary.runtime_library)
        ARRAY_ADD(job->binaries, binary);
}

static void follow_libraries(struct job *job, struct process *process, struct elf_file *file)
{
    const struct loaded *first = process_start(process, job->path, file);
    process_bind(process, file->is_program ? BIND_EVERYTHING : BIND_WHAT_HAS_AN_OWNER);
    FOR_EACH (item, process->loaded)
        if (*item != first)
            add_needed(job, *item);
    process_end(process);
}

void read_program(struct job *job, struct process *process)
{
    struct job_binary binary;
    struct elf_file *file = elf_file_open(system_path(process->system, job->path));
    job->problem = file->problem ? file->problem : describe_binary(&binary, job->path, file);
    if (!job->problem) {
        ARRAY_ADD(job->binaries, binary);
        job->search_path = search_path_of(process->system, job->path, file);
        if (file->needed.count && !is_for_this_processor(file))
            job->not_followed = "it is for another kind of processor";
        else if (file->is_dynamic)
            follow_libraries(job, process, file);
    }
    elf_file_close(file);
}
