#include "extension-modules.h"

#include "catalog/builds.h"
#include "catalog/versions.h"
#include "triage/sources/elf/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct package_files {
    const struct environment *environment;
    const struct python_distribution *distribution;
    struct contents record;
    struct strings modules;
    bool has_directory; /* that could be searched */
};

static void add_module(struct package_files *files, const char *path)
{
    if (text_ends_with(path, ".so") && !strings_have(files->modules, path))
        ARRAY_ADD(files->modules, path);
}

static struct strings lines_of(const struct package_files *files, const char *name)
{
    return text_split(distribution_file(files->environment, files->distribution, name).text,
                      "\r\n");
}

/* Python passes over a name with another's tag, such as _C.cpython-311-darwin.so. */
static bool is_for_another_python(const struct job_python *python, const char *path)
{
    const char *tag = strstr(path_name(path), ".cpython-3");
    if (!tag)
        return false;
    char *rest;
    long minor = strtol(tag + strlen(".cpython-3"), &rest, 10);
    int own = python->version ? cuda_minor(cuda_version_parse(python->version)) : 0;
    if (own && (minor != own || (*rest == 't') != python->is_free_threaded))
        return true;
    const char *platform = strchr(rest, '-');
    if (!platform)
        return false;
    /* Other machines have another name in a tag than in uname. */
    bool is_comparable = python->machine && text_has_form(python->machine, "x86_64|aarch64");
    return !strstr(platform, "-linux") ||
           (is_comparable && !text_starts_with(platform + 1, python->machine));
}

/* Code that was built in place is in no list, but its top directory is on sys.path. */
static void add_unlisted_modules(struct package_files *files)
{
    const struct system *system = files->environment->system;
    struct strings names = lines_of(files, "top_level.txt");
    if (!names.count)
        ARRAY_ADD(names, text_replace(files->distribution->name, "-", "_"));
    FOR_EACH (name, names)
        FOR_EACH (site, files->environment->sites) {
            if (!**name)
                continue;
            const char *top = glob_literal(*name);
            struct strings paths =
                paths_under(system, *site, text_format("%s{.*so,/*.so,/*/*.so,/*/*/*.so}", top));
            FOR_EACH (path, paths)
                if (!is_for_another_python(&files->environment->facts, *path))
                    add_module(files, *path);
            if (paths.count || paths_under(system, *site, text_format("%s{.py,/*}", top)).count) {
                files->has_directory = true;
                break;
            }
        }
}

/* A RECORD that is whole lists itself. */
static bool has_whole_record(const struct package_files *files)
{
    return strstr(files->record.text, ".dist-info/RECORD,");
}

static struct package_files files_of(const struct environment *environment,
                                     const struct python_distribution *distribution)
{
    struct package_files files = {environment, distribution,
                                  .record = distribution_file(environment, distribution, "RECORD")};
    struct strings listed = libraries_in_record(files.record.text);
    if (text_ends_with(distribution->site, ".egg"))
        strings_append(&listed, lines_of(&files, "native_libs.txt"));
    FOR_EACH (file, listed)
        add_module(&files, text_format("%s/%s", distribution->site, *file));
    if (!has_whole_record(&files) ||
        (!files.modules.count && distribution_is_from_source(environment, distribution)))
        add_unlisted_modules(&files);
    return files;
}

/* Packages also ship linker scripts, and modules for other systems, under such names. */
static bool has_recorded_size(const struct package_files *files, const char *path, off_t size)
{
    const char *site = files->distribution->site;
    if (!size || !text_starts_with(path, site))
        return false;
    const char *line = strstr(files->record.text, text_format("%s,", path + strlen(site) + 1));
    return line && text_ends_with(text_format("%.*s", (int)strcspn(line, "\r\n"), line),
                                  text_format(",%lld", (long long)size));
}

struct module {
    bool links_torch;
    bool is_gone;
    const char *problem;
};

static struct module read_module(const struct package_files *files, const char *path)
{
    struct elf_file *file = elf_file_open(system_path(files->environment->system, path));
    struct module module = {.is_gone = file->error == ENOENT};
    FOR_EACH (name, file->needed)
        module.links_torch |= is_torch_library(*name);
    if (file->problem && (file->error || !has_recorded_size(files, path, file->status.st_size)))
        module.problem = text_format("%s %s", path, file->problem);
    elf_file_close(file);
    return module;
}

static bool says_it_needs_torch(const struct package_files *files)
{
    return strstr(files->distribution->name, "torch") ||
           requirement_find(distribution_requirements(files->environment, files->distribution),
                            "torch");
}

/*
 * Opening every module of SciPy and its like would be slow. So the first that can be read stands
 * for a package, with any that is named as extensions usually are.
 */
static struct module sample_modules(const struct package_files *files)
{
    /* conda splits some wheels among packages, and leaves the whole RECORD in one of them. */
    bool may_lack_files =
        text_equals(distribution_installer(files->environment, files->distribution), "conda");
    struct module sample = {0};
    bool has_read_one = false;
    FOR_EACH (path, files->modules) {
        const char *name = path_name(*path);
        bool is_suggestive =
            text_starts_with(name, "_C.") || strstr(name, "cuda") || strstr(name, "torch");
        if (has_read_one && !is_suggestive)
            continue;
        struct module module = read_module(files, *path);
        if (module.links_torch)
            return module;
        has_read_one |= !module.problem;
        if (!sample.problem && !(module.is_gone && may_lack_files))
            sample.problem = module.problem;
    }
    return sample;
}

/* For a package in which no module was found. */
static const char *why_modules_are_unknown(const struct package_files *files)
{
    const struct python_distribution *distribution = files->distribution;
    struct job_package package = {0};
    /* Only the list could tell a package of pure Python from one that has lost its module. */
    bool may_have_lost_one = !has_whole_record(files) && says_it_needs_torch(files);
    if (files->record.error && (!files->has_directory || may_have_lost_one))
        note_unread_metadata(&package, files->environment, distribution);
    else if (may_have_lost_one && distribution_owes_record(files->environment, distribution))
        return text_format("%s/RECORD is empty or cut short", distribution->metadata);
    if (!package.problem && text_equals(distribution->name, "torchvision") &&
        !distribution_is_from_source(files->environment, distribution))
        return text_format("%s/torchvision holds no compiled module", distribution->site);
    return package.problem;
}

struct extension_modules extension_modules_of(const struct environment *environment,
                                              const struct python_distribution *distribution)
{
    struct package_files files = files_of(environment, distribution);
    struct extension_modules found = {0};
    if (!files.modules.count)
        return (struct extension_modules){.problem = why_modules_are_unknown(&files)};
    struct module sample = sample_modules(&files);
    if (!sample.links_torch && !says_it_needs_torch(&files))
        return (struct extension_modules){.problem = sample.problem};
    FOR_EACH (path, files.modules) {
        struct module module = read_module(&files, *path);
        if (module.links_torch || module.problem)
            ARRAY_ADD(found.paths, *path);
    }
    return found;
}
