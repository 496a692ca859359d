#include "system.h"

#include "base/run-directory.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const struct system *system_here(void)
{
    static const struct system here = {.root = ""};
    return &here;
}

static const char *raw_variable(const struct system *system, const char *name)
{
    if (!system->environment)
        return getenv(name);
    size_t length = strlen(name);
    for (char *const *entry = system->environment; *entry; entry++)
        if (text_starts_with(*entry, name) && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

/* NULL if nothing else is on the path. */
static const char *without_run_directory(const char *library_path, const char **removed)
{
    struct strings entries = text_split(library_path, ":"), others = {0};
    FOR_EACH (entry, entries) {
        if (is_run_directory(*entry))
            *removed = *entry;
        else
            ARRAY_ADD(others, *entry);
    }
    if (!*removed)
        return library_path;
    return others.count ? text_join(others, ":") : NULL;
}

const char *system_variable(const struct system *system, const char *name)
{
    const char *value = raw_variable(system, name), *removed = NULL;
    return text_equals(name, "LD_LIBRARY_PATH") ? without_run_directory(value, &removed) : value;
}

const char *system_leave_run(void)
{
    const char *removed = NULL, *rest = without_run_directory(getenv("LD_LIBRARY_PATH"), &removed);
    if (rest)
        setenv("LD_LIBRARY_PATH", rest, true);
    else
        unsetenv("LD_LIBRARY_PATH");
    return removed;
}

/* Under another root, a relative path starts at that root. */
static const char *prefix_for(const struct system *system, const char *path)
{
    return *system->root && *path != '/' ? text_format("%s/", system->root) : system->root;
}

const char *system_path(const struct system *system, const char *path)
{
    return text_format("%s%s", prefix_for(system, path), path);
}

char *system_resolve(const struct system *system, const char *path)
{
    char file[PATH_MAX];
    if (!realpath(system_path(system, path), file))
        return NULL;
    bool is_inside = text_starts_with(file, text_format("%s/", system->root));
    return text_copy(is_inside ? file + strlen(system->root) : file);
}

struct lines system_lines(const struct system *system, const char *path)
{
    return lines_open(system_path(system, path));
}

char *system_first_line(const struct system *system, const char *path)
{
    struct lines lines = system_lines(system, path);
    char *line = lines_next(&lines) ? text_trim(text_copy(lines.line)) : NULL;
    lines_close(&lines);
    errno = lines.error ? lines.error : ENODATA;
    return line;
}

char *glob_literal(const char *text)
{
    char *pattern = text_replace(text, "\\", "\\\\");
    for (const char *special = "*?[{},"; *special; special++)
        if (strchr(pattern, *special))
            pattern = text_replace(pattern, (char[]){*special, 0}, (char[]){'\\', *special, 0});
    return pattern;
}

struct strings system_glob(const struct system *system, const char *pattern)
{
    const char *prefix = prefix_for(system, pattern + strspn(pattern, "{"));
    glob_t found = {0};
    if (glob(text_format("%s%s", glob_literal(prefix), pattern), GLOB_BRACE, NULL, &found) ==
        GLOB_NOSPACE)
        pool_note_failure();
    struct strings paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        strings_add(&paths, "%s", found.gl_pathv[i] + strlen(prefix));
    globfree(&found);
    return paths;
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *system_program(const struct system *system, const char *name)
{
    struct strings directories = text_split(system_variable(system, "PATH"), ":");
    FOR_EACH (directory, directories) {
        const char *program = text_format("%s/%s", *directory, name);
        if (**directory && is_program(system_path(system, program)))
            return program;
    }
    return NULL;
}
