#include "nvidia.h"

#include "catalog/libraries.h"
#include "catalog/versions.h"
#include "triage/sources/elf/elsewhere.h"

#include <fnmatch.h>
#include <string.h>

/* A site-packages directory is slow to list, and each library would list it several times. */
static struct strings nvidia_wheels_in(struct process *process, const char *site)
{
    if (!process->wheel_site || !text_equals(process->wheel_site, site)) {
        process->wheel_site = site;
        process->nvidia_wheels = paths_under(process->system, site, "nvidia_*.dist-info");
    }
    return process->nvidia_wheels;
}

/* The metadata of the wheels, for any CUDA, that install a library where this file is. */
static struct strings wheels_beside(struct process *process, const char *path)
{
    const struct cuda_library *library = cuda_library_find(path_name(path));
    char *site = text_copy(path), *end = NULL;
    for (char *at = site; (at = strstr(at, "/nvidia/")); at++)
        end = at;
    if (!library || !end)
        return (struct strings){0};
    bool is_shared = text_starts_with(end, "/nvidia/cu1");
    *end = '\0';
    const char *pattern =
        text_format("%s%s-*", text_replace(library->wheel, "-", "_"), is_shared ? "" : "_cu[0-9]*");
    struct strings wheels = {0};
    FOR_EACH (wheel, nvidia_wheels_in(process, site))
        if (fnmatch(pattern, path_name(*wheel), 0) == 0)
            ARRAY_ADD(wheels, *wheel);
    return wheels;
}

static const char *version_of_wheel(const char *metadata)
{
    return text_replace(strchr(path_name(metadata), '-') + 1, ".dist-info", "");
}

/* From the name of the file that the links lead to, or else from its wheel; or NULL. */
static const char *version_of(struct process *process, const char *path)
{
    const char *real = system_resolve(process->system, path);
    const char *suffix = real ? strstr(path_name(real), ".so.") : NULL;
    struct strings parts = text_split(suffix ? suffix + strlen(".so.") : NULL, ".");
    if (parts.count >= 3)
        return text_join(parts, ".");
    struct strings wheels = wheels_beside(process, path);
    return wheels.count == 1 ? version_of_wheel(wheels.items[0]) : NULL;
}

/* "9.10" is the first two parts of "9.10.2". */
static const char *first_parts(const char *version, size_t count)
{
    struct strings parts = text_split(version, ".");
    parts.count = count < parts.count ? count : parts.count;
    return text_join(parts, ".");
}

static bool can_be_found(struct process *process, const char *name, const struct loaded *caller)
{
    struct copies candidates = search_candidates(process, name, caller);
    FOR_EACH (copy, candidates)
        if (path_exists(process->system, copy->path))
            return true;
    return false;
}

/* cuDNN 9 asks for a part by its own full version first, and then by less and less of that. */
static void open_cudnn_part(struct process *process, const struct loaded *cudnn, const char *part)
{
    const char *version = version_of(process, cudnn->copy.path);
    const char *name = text_replace(cudnn->name, "cudnn.", text_format("cudnn_%s.", part));
    for (size_t count = 2; version && count <= 3; count++) {
        const char *longer = text_format("libcudnn_%s.so.%s", part, first_parts(version, count));
        if (release_branch(version) >= 9 && can_be_found(process, longer, cudnn))
            name = longer;
    }
    process_open(process, name, cudnn);
}

static void open_cudnn_parts(struct process *process, const char *name, const char *parts)
{
    const struct loaded *cudnn = process_find(process, name);
    if (!cudnn)
        return;
    FOR_EACH (part, text_split(parts, " "))
        open_cudnn_part(process, cudnn, *part);
}

static void open_nvrtc_builtins(struct process *process)
{
    const struct loaded *nvrtc = process_find_by_prefix(process, "libnvrtc.so.");
    const char *version = nvrtc ? version_of(process, nvrtc->copy.path) : NULL;
    if (!version)
        return;
    const char *name = text_format("libnvrtc-builtins.so.%s", first_parts(version, 2));
    const char *real = system_resolve(process->system, nvrtc->copy.path);
    ARRAY_ADD(process->last_directories, path_parent(real ? real : nvrtc->copy.path));
    process_open(process, name, nvrtc);
}

void open_companions(struct process *process, bool essential)
{
    /* Frameworks that load the wheels' libraries first leave these to the loader. */
    struct strings first_directories = process->first_directories;
    process->first_directories.count = 0;
    /* Frameworks still convolve when an engine is lacking. */
    open_cudnn_parts(
        process, "libcudnn.so.9",
        essential ? "graph" : "ops cnn adv heuristic engines_precompiled engines_runtime_compiled");
    open_cudnn_parts(process, "libcudnn.so.8",
                     essential ? "ops_infer cnn_infer" : "ops_train cnn_train adv_infer adv_train");
    process->first_directories = first_directories;
    open_nvrtc_builtins(process);
}

static struct job_fault fault_of(const char *kind, const struct loaded *loaded)
{
    return (struct job_fault){kind, .library = loaded_name(loaded), .loaded = loaded->copy};
}

/* A copy of at least that version, or of exactly that one. */
static struct job_copy better_copy(struct process *process, const struct loaded *loaded,
                                   const char *wanted, bool exactly)
{
    struct copies copies = other_copies(process, loaded_name(loaded), loaded->loader);
    FOR_EACH (copy, copies) {
        const char *version = version_of(process, copy->path);
        int order = version ? release_compare(first_parts(version, 2), first_parts(wanted, 2)) : -1;
        if (order == 0 || (order > 0 && !exactly))
            return *copy;
    }
    return (struct job_copy){0};
}

static struct job_fault version_fault(struct process *process, const char *kind,
                                      const struct loaded *loaded, const char *wanted)
{
    struct job_fault fault = fault_of(kind, loaded);
    fault.detail = version_of(process, loaded->copy.path);
    fault.wanted = wanted;
    fault.better = better_copy(process, loaded, wanted, text_equals(kind, FAULT_MIXED));
    return fault;
}

static void compare_with_requirement(struct process *process, const struct loaded *loaded,
                                     const struct requirement *requirement)
{
    const char *version = requirement ? version_of(process, loaded->copy.path) : NULL;
    /* The numbers of some files, such as NVTX's, have nothing to do with their wheels'. */
    if (!version || release_branch(version) != release_branch(requirement->version))
        return;
    if (release_compare(first_parts(version, 2), first_parts(requirement->version, 2)) < 0)
        ARRAY_ADD(process->faults,
                  version_fault(process, FAULT_OLDER, loaded, requirement->version));
}

/* From cuDNN 9, libcudnn only passes calls on, and the version is that of this part. */
static const char *cudnn_core(const struct process *process)
{
    return process_find_by_prefix(process, "libcudnn_graph.") ? "libcudnn_graph." : "libcudnn.so.";
}

static bool are_of_other_releases(struct process *process, const struct loaded *one,
                                  const struct loaded *other)
{
    const char *first = version_of(process, one->copy.path);
    const char *second = version_of(process, other->copy.path);
    return first && second && release_compare(first_parts(first, 2), first_parts(second, 2)) != 0;
}

/* They merely follow from the mixture. */
static void drop_cudnn_symbols(struct process *process)
{
    size_t kept = 0;
    FOR_EACH (fault, process->faults) {
        bool is_cudnns =
            fault->needed_by && text_starts_with(path_name(fault->needed_by), "libcudnn");
        if (!is_cudnns || !text_equals(fault->kind, FAULT_SYMBOL))
            process->faults.items[kept++] = *fault;
    }
    process->faults.count = kept;
}

/* Of two parts that differ, the fault lies with the one that is not of libcudnn's release. */
static void compare_cudnn_parts(struct process *process)
{
    const struct loaded *core = process_find_by_prefix(process, cudnn_core(process));
    const struct loaded *front = process_find_by_prefix(process, "libcudnn.so.");
    if (!core || !front)
        return;
    FOR_EACH (item, process->loaded) {
        if (!text_starts_with(loaded_name(*item), "libcudnn_") ||
            !are_of_other_releases(process, *item, core))
            continue;
        bool blames_core = are_of_other_releases(process, core, front);
        const struct loaded *misfit = blames_core ? core : *item,
                            *rest = blames_core ? *item : core;
        drop_cudnn_symbols(process);
        struct job_fault fault =
            version_fault(process, FAULT_MIXED, misfit, version_of(process, rest->copy.path));
        fault.is_optional = !blames_core && !strstr(loaded_name(misfit), "_infer");
        ARRAY_ADD(process->faults, fault);
        return;
    }
}

static void note_overwriting(struct process *process, const struct loaded *loaded)
{
    struct strings wheels = wheels_beside(process, loaded->copy.path), rivals = {0};
    const char *number = strstr(loaded->name, ".so.");
    FOR_EACH (wheel, wheels) {
        const char *version = version_of_wheel(*wheel), *name = path_name(*wheel);
        if (number && release_branch(version) == release_branch(number + strlen(".so.")))
            strings_add(&rivals, "%s==%s",
                        text_replace(text_format("%.*s", (int)strcspn(name, "-"), name), "_", "-"),
                        version);
    }
    struct job_fault fault = fault_of(FAULT_OVERWRITTEN, loaded);
    fault.detail = text_join(rivals, " ");
    if (rivals.count > 1)
        ARRAY_ADD(process->faults, fault);
}

static bool is_unsearched(const struct installation *installation, const struct loaded *loaded)
{
    const char *origin = loaded->copy.origin;
    return installation->wheel_use == WHEELS_IF_ASKED && origin &&
           text_equals(origin, ORIGIN_PACKAGE) && strstr(loaded->copy.path, "/nvidia/");
}

/* From CUDA 13, PyTorch names the toolkit's wheels through cuda-toolkit, which pins each. */
static struct requirements all_requirements(const struct environment *environment,
                                            const struct installation *installation)
{
    struct requirements all = {0}, pins = {0};
    const struct requirement *named = requirement_find(installation->requirements, "cuda-toolkit");
    const struct python_distribution *toolkit =
        distribution_find(environment, "cuda-toolkit", NULL);
    if (named && toolkit && text_equals(named->version, toolkit->version))
        pins = distribution_requirements(environment, toolkit);
    FOR_EACH (requirement, installation->requirements)
        ARRAY_ADD(all, *requirement);
    FOR_EACH (pin, pins)
        ARRAY_ADD(all, *pin);
    return all;
}

static const struct requirement *requirement_for(struct requirements requirements, const char *name,
                                                 int cuda)
{
    const struct cuda_library *library = cuda_library_find(name);
    const char *wheel = library ? cuda_library_wheel(library, cuda_major(cuda)) : "";
    return *wheel ? requirement_find(requirements, wheel) : NULL;
}

void compare_nvidia_libraries(struct process *process, const struct environment *environment,
                              const struct installation *installation)
{
    struct requirements requirements = all_requirements(environment, installation);
    int cuda = installation->package.cuda;
    FOR_EACH (item, process->loaded) {
        const char *name = loaded_name(*item);
        if (!cuda_library_find(name))
            continue;
        if (!text_starts_with(name, "libcudnn") || text_starts_with(name, cudnn_core(process)))
            compare_with_requirement(process, *item, requirement_for(requirements, name, cuda));
        if (text_starts_with(name, "libcudnn_"))
            continue;
        note_overwriting(process, *item);
        if (is_unsearched(installation, *item))
            ARRAY_ADD(process->faults, fault_of(FAULT_UNSEARCHED, *item));
    }
    compare_cudnn_parts(process);
    /* So that the advice can name the version to install. */
    FOR_EACH (fault, process->faults) {
        const struct requirement *requirement =
            fault->library ? requirement_for(requirements, fault->library, cuda) : NULL;
        if (requirement && *requirement->version)
            fault->requirement =
                text_format("%s%s%s", requirement->name,
                            requirement->is_exact ? "==" : ">=", requirement->version);
    }
}
