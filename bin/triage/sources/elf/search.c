#include "search.h"

#include "base/ld-cache.h"
#include "catalog/libraries.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

struct strings ld_cache_find(struct contents cache, const char *name)
{
    struct strings paths = {0};
    size_t position = 0;
    for (const char *path; (path = ld_cache_next(cache.text, cache.size, name, &position));)
        ARRAY_ADD(paths, path);
    return paths;
}

static char *expand_token(const char *text, const char *token, const char *value)
{
    text = text_replace(text, text_format("${%s}", token), value);
    return text_replace(text, text_format("$%s", token), value);
}

char *search_expand(const char *entry, const char *origin)
{
    if (!strchr(entry, '$'))
        return text_copy(*entry ? entry : ".");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how getauxval gives a string
    const char *platform = (const char *)getauxval(AT_PLATFORM);
    return expand_token(expand_token(entry, "PLATFORM", platform ? platform : ""), "ORIGIN",
                        origin);
}

/* Each distribution builds its own library directory, such as lib64, into its loader. */
static const char *find_system_directory(const struct process *process)
{
    const char *loader = process->program ? process->program->file->interpreter : NULL;
    const char *real = loader ? system_resolve(process->system, loader) : NULL;
    if (real)
        return path_parent(real);
    struct strings libraries = ld_cache_find(process->cache, "libc.so.6");
    return libraries.count ? path_parent(libraries.items[0]) : "/usr/lib64";
}

static const char *system_directory(struct process *process)
{
    if (!process->system_directory)
        process->system_directory = find_system_directory(process);
    return process->system_directory;
}

static void add_directory(struct copies *copies, const char *directory, const char *name,
                          struct job_copy reason)
{
    reason.path = text_format("%s/%s", directory, name);
    ARRAY_ADD(*copies, reason);
}

static void add_directories(struct copies *copies, struct strings directories, const char *name,
                            const char *origin)
{
    FOR_EACH (directory, directories)
        add_directory(copies, *directory, name, (struct job_copy){.origin = origin});
}

struct search {
    struct process *process;
    const char *name;
    struct copies copies;
};

static void add_entries(struct search *search, struct strings entries, const struct loaded *owner,
                        struct job_copy reason)
{
    FOR_EACH (entry, entries) {
        const char *directory = search_expand(*entry, owner ? owner->directory : ".");
        if (strstr(directory, "LIB")) {
            const char *system = system_directory(search->process);
            const char *lib = strstr(system, "/lib");
            directory = expand_token(directory, "LIB", lib ? lib + 1 : "lib");
        }
        add_directory(&search->copies, directory, search->name, reason);
    }
}

static void add_own_path(struct search *search, const struct loaded *owner, const char *list,
                         const char *origin)
{
    add_entries(search, text_split(list, ":"), owner,
                (struct job_copy){.origin = origin, .origin_file = owner->copy.path});
}

/* Those of the caller, of the files that led to it, and of the program. A RUNPATH cancels each. */
static void add_rpaths(struct search *search, const struct loaded *caller)
{
    const struct loaded *program = search->process->program;
    for (const struct loaded *owner = caller; owner && owner != program; owner = owner->loader)
        if (!owner->file->runpath)
            add_own_path(search, owner, owner->file->rpath, ORIGIN_RPATH);
    if (program && !program->file->runpath)
        add_own_path(search, program, program->file->rpath, ORIGIN_RPATH);
}

static void add_system_paths(struct search *search)
{
    struct strings cached = ld_cache_find(search->process->cache, search->name);
    FOR_EACH (path, cached)
        ARRAY_ADD(search->copies, (struct job_copy){*path, .origin = ORIGIN_CACHE});
    const char *own = system_directory(search->process);
    const char *directories[] = {own + (text_starts_with(own, "/usr/") ? strlen("/usr") : 0), own,
                                 "/lib", "/usr/lib"};
    size_t count = text_ends_with(own, "/lib64") ? 2 : COUNT_OF(directories);
    add_directories(&search->copies, (struct strings){directories, count}, search->name,
                    ORIGIN_SYSTEM);
}

struct copies search_candidates(struct process *process, const char *name,
                                const struct loaded *caller)
{
    struct search search = {process, name, {0}};
    if (strchr(name, '/')) {
        const char *path = caller ? search_expand(name, caller->directory) : name;
        ARRAY_ADD(search.copies, (struct job_copy){.path = path});
        return search.copies;
    }
    if (!process->cache.text)
        process->cache = path_contents(process->system, LD_CACHE_PATH);
    const char *runpath = caller ? caller->file->runpath : NULL;
    if (cuda_library_find(name))
        add_directories(&search.copies, process->first_directories, name, ORIGIN_PACKAGE);
    if (!runpath)
        add_rpaths(&search, caller);
    add_entries(&search, text_split(system_variable(process->system, "LD_LIBRARY_PATH"), ":;"),
                process->program, (struct job_copy){.origin = "LD_LIBRARY_PATH"});
    if (runpath)
        add_own_path(&search, caller, runpath, ORIGIN_RUNPATH);
    if (!caller || !caller->file->skips_system_paths)
        add_system_paths(&search);
    add_directories(&search.copies, process->last_directories, name, ORIGIN_PACKAGE);
    return search.copies;
}

const char *search_why_unusable(const struct elf_file *file)
{
    char target[2];
    if (!file->error)
        return "is for another kind of processor";
    if (file->error != ENOENT && file->error != ENOTDIR)
        return file->problem;
    bool is_link = readlink(file->path, target, sizeof target) > 0;
    return is_link ? "is a broken link" : NULL;
}
