#include "toolkit.h"

#include "catalog/versions.h"
#include "observe.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

/* 0 if there is no such header. */
static int version_in(const struct system *system, const char *header)
{
    int version = 0;
    struct lines lines = system_lines(system, header);
    while (!version && lines_next(&lines))
        sscanf(lines.line, "#define CUDART_VERSION %6d", &version);
    lines_close(&lines);
    return version;
}

/* conda packs nvcc apart from the headers, and has the version in the name of its record. */
static int version_in_conda(const struct system *system, const char *root)
{
    struct strings records = system_glob(
        system, text_format("%s/conda-meta/cuda-nvcc{-tools,}-[0-9]*.json", glob_literal(root)));
    return records.count ? cuda_version_parse(strpbrk(strrchr(records.items[0], '/'), "0123456789"))
                         : 0;
}

static bool record_version(struct snapshot *snapshot, const struct system *system, const char *root)
{
    static const char *const directories[] = {"include", "targets/x86_64-linux/include",
                                              "targets/sbsa-linux/include"};
    int version = 0;
    for (size_t i = 0; !version && i < COUNT_OF(directories); i++)
        version = version_in(system, text_format("%s/%s/cuda_runtime_api.h", root, directories[i]));
    if (!version)
        version = version_in_conda(system, root);
    if (!version)
        return false;
    snapshot_set(snapshot, FACT_TOOLKIT_ROOT, root);
    snapshot_set_number(snapshot, FACT_TOOLKIT_VERSION, version);
    return true;
}

static const char *root_of(const char *nvcc)
{
    return dirname(dirname(text_copy(nvcc)));
}

/* If nvcc is a link, the toolkit may be where it leads or where it stands. */
static void record_toolkit_on_path(struct snapshot *snapshot, const struct system *system,
                                   const char *nvcc)
{
    snapshot_set(snapshot, FACT_PROGRAM_NVCC, nvcc);
    const char *file = system_resolve(system, nvcc);
    if (!file || !record_version(snapshot, system, root_of(file)))
        record_version(snapshot, system, root_of(nvcc));
}

static void record_named_toolkit(struct snapshot *snapshot, const struct system *system)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_ROOT", "CUDA_PATH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *root = system_variable(system, variables[i]);
        if (!root || !*root || !record_version(snapshot, system, root))
            continue;
        const char *nvcc = text_format("%s/bin/nvcc", root);
        if (access(system_path(system, nvcc), X_OK) == 0)
            snapshot_set(snapshot, FACT_TOOLKIT_OTHER_NVCC, nvcc);
        return;
    }
}

/* It leaves a key alone that is already set. */
static void record_first_match(struct snapshot *snapshot, const struct system *system,
                               struct key key, const char *pattern)
{
    if (snapshot_get(snapshot, key))
        return;
    struct strings paths = system_glob(system, pattern);
    if (paths.count)
        snapshot_set(snapshot, key, paths.items[0]);
}

static void record_modulefile(struct snapshot *snapshot, const struct system *system)
{
    struct strings directories = text_split(system_variable(system, "MODULEPATH"), ":");
    FOR_EACH (directory, directories)
        if (**directory)
            record_first_match(snapshot, system, FACT_TOOLKIT_MODULEFILE,
                               text_format("%s/{cuda,CUDA,cudatoolkit}", glob_literal(*directory)));
    record_first_match(snapshot, system, FACT_TOOLKIT_MODULEFILE,
                       "{/usr/share/[mM]odules/modulefiles,/usr/share/modulefiles,/etc/modulefiles,"
                       "/etc/lmod/modules}/cuda");
}

void observe_toolkit(struct snapshot *snapshot, const struct system *system)
{
    POOL_SCOPE;
    const char *nvcc = system_program(system, "nvcc");
    if (nvcc) {
        record_toolkit_on_path(snapshot, system, nvcc);
        return;
    }
    record_named_toolkit(snapshot, system);
    record_first_match(snapshot, system, FACT_TOOLKIT_OTHER_NVCC,
                       "{/usr/local/cuda,/usr/local/cuda-*,/opt/cuda,/opt/cuda[-/]*}/bin/nvcc");
    record_modulefile(snapshot, system);
}
