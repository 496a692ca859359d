#include "loading.h"

#include "extensions.h"
#include "nvidia.h"

#include "catalog/libraries.h"
#include "catalog/versions.h"
#include "loaded-files.h"
#include "triage/sources/elf/binding.h"
#include "triage/sources/elf/elsewhere.h"
#include "triage/sources/elf/program.h"

#include <fnmatch.h>
#include <sys/param.h>

struct loading {
    struct job *job;
    const struct environment *environment;
    struct installation *installation;
    struct process process;
    const struct loaded *first_module; /* it opens the libraries that are asked for by name */
};

struct strings wheel_directories(const struct environment *environment, int cuda)
{
    /* From CUDA 13 they share one directory, and some have the names that CUDA 12's have. */
    const char *shared = cuda ? text_format("cu%d", cuda_major(cuda)) : "cu[0-9]*";
    const char *pattern = text_format(
        "{nvidia/{%s,cu[!0-9]*,[!c]*,cuda_nvcc/nvvm},cusparselt,cutensor}/lib{,64}", shared);
    struct strings directories = {0};
    FOR_EACH (site, environment->sites)
        strings_append(&directories, paths_under(environment->system, *site, pattern));
    return directories;
}

static struct strings toolkit_directories(const struct environment *environment)
{
    struct strings directories = {0};
    const char *roots[] = {environment->facts.prefix,
                           system_variable(environment->system, "CUDA_PATH"),
                           system_variable(environment->system, "CUDA_HOME")};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (roots[i] && *roots[i])
            strings_append(&directories,
                           paths_under(environment->system, roots[i], "{,nvvm/}lib{,64}"));
    ARRAY_ADD(directories, "/usr/local/cuda/nvvm/lib64");
    return directories;
}

/* Python's own RPATH serves every module, which is how conda's packages find their libraries. */
static void start_python(struct loading *loading)
{
    const struct environment *environment = loading->environment;
    const struct installation *installation = loading->installation;
    struct process *process = &loading->process;
    struct elf_file *python =
        elf_file_open(system_path(environment->system, environment->facts.interpreter));
    if (!python->problem && python->is_program)
        process_start(process, environment->facts.interpreter, python);
    else
        elf_file_close(python);
    /* Whether Python itself starts is no question of CUDA. */
    process->faults.count = 0;
    process->bound = process->loaded.count;

    process->last_directories = wheel_directories(environment, installation->package.cuda);
    if (installation->wheel_use == WHEELS_FIRST)
        process->first_directories = process->last_directories;
    if (installation->framework->searches_toolkits)
        strings_append(&process->last_directories, toolkit_directories(environment));
}

/* A file that is absent is a fault only if it was installed, since releases differ. */
static struct strings listed_files(const struct loading *loading, const char *pattern)
{
    const struct installation *installation = loading->installation;
    struct strings paths = {0}, listed = {0};
    if (installation->distribution)
        listed = libraries_in_record(
            distribution_file(loading->environment, installation->distribution, "RECORD").text);
    FOR_EACH (file, listed)
        if (fnmatch(pattern, *file, FNM_PATHNAME) == 0)
            strings_add(&paths, "%s/%s", installation->site, *file);
    return paths;
}

/* Of several that match, as the plugins for two CUDAs do, the last is the one that is used. */
static const struct loaded *open_module(struct loading *loading, const char *pattern)
{
    struct process *process = &loading->process;
    struct strings paths = paths_under(process->system, loading->installation->site, pattern);
    if (!paths.count)
        paths = listed_files(loading, pattern);
    if (!paths.count)
        return NULL;
    const char *path = paths.items[paths.count - 1];
    ARRAY_ADD(process->last_directories, path_parent(path));
    const struct loaded *module = process_open(process, path, NULL);
    if (!loading->first_module)
        loading->first_module = module;
    return module;
}

static void open_modules(struct loading *loading, const char *patterns)
{
    struct strings list = text_split(patterns, " ");
    FOR_EACH (pattern, list)
        open_module(loading, *pattern);
}

static void open_kernels(struct loading *loading)
{
    struct job_package *package = &loading->installation->package;
    struct strings patterns = text_split(loading->installation->framework->kernels, " ");
    int cuda = 0;
    FOR_EACH (pattern, patterns) {
        const struct loaded *module = open_module(loading, *pattern);
        int needed = 0;
        if (module)
            needed =
                add_package_binary(loading->job, &loading->process, module, package->name, false);
        cuda = MAX(cuda, needed);
    }
    if (!package->cuda)
        package->cuda = cuda;
}

static void open_by_name(struct loading *loading)
{
    const struct installation *installation = loading->installation;
    struct strings stems = text_split(installation->framework->opens, " "), names = {0};
    FOR_EACH (stem, stems)
        ARRAY_ADD(names, cuda_library_name(*stem, cuda_major(installation->package.cuda)));
    if (installation->cudnn_major)
        strings_add(&names, "libcudnn.so.%d", installation->cudnn_major);
    FOR_EACH (name, names)
        if (**name)
            process_open(&loading->process, *name, loading->first_module);
}

/* Other libraries of NVIDIA's serve some GPUs only, and frameworks do without them on the rest. */
static void add_essential_libraries(struct loading *loading)
{
    FOR_EACH (item, loading->process.loaded)
        if (fnmatch("lib@(cublas|cudnn_ops|cudnn_ops_infer).so.*", (*item)->name, FNM_EXTMATCH) ==
            0)
            add_package_binary(loading->job, &loading->process, *item,
                               loading->installation->package.name, true);
}

static void load_required(struct loading *loading)
{
    struct installation *installation = loading->installation;
    struct process *process = &loading->process;
    bool is_torch = text_equals(installation->package.name, "torch");
    open_modules(loading, installation->framework->modules);
    if (text_equals(installation->package.build, "cuda"))
        open_kernels(loading);
    open_by_name(loading);
    open_companions(process, true);
    /* Only for PyTorch is it known that nothing else is loaded first to define a symbol. */
    process_bind(process, is_torch && process->program ? BIND_EVERYTHING : BIND_WHAT_HAS_AN_OWNER);
}

static void load_optional(struct loading *loading)
{
    struct process *process = &loading->process;
    size_t first = process->faults.count;
    open_modules(loading, loading->installation->framework->optional_modules);
    open_companions(process, false);
    process_bind(process, BIND_WHAT_HAS_AN_OWNER);
    for (size_t i = first; i < process->faults.count; i++)
        process->faults.items[i].is_optional = true;
}

void load_framework(struct job *job, const struct environment *environment,
                    struct installation *installation)
{
    struct loading loading = {job, environment, installation,
                              .process = {.system = environment->system}};
    struct process *process = &loading.process;
    bool is_torch = text_equals(installation->package.name, "torch");
    struct extension_search extensions;
    start_python(&loading);
    if (is_torch)
        extension_search_start(&extensions, environment);
    load_required(&loading);
    bool imports = process->faults.count == 0;
    load_optional(&loading);
    add_essential_libraries(&loading);
    compare_nvidia_libraries(process, environment, installation);
    ARRAY_ADD(job->packages, installation->package);
    take_faults(job, environment, process, installation->package.name);
    if (is_torch)
        background_finish(&extensions.background);
    if (is_torch && imports)
        load_extensions(job, &extensions, process, &installation->package);
    process_end(process);
}
