#include "distributions.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

static char *normalised(const char *name, size_t length)
{
    char *copy = text_format("%.*s", (int)length, name);
    for (char *at = copy; *at; at++)
        *at = (char)(*at == '_' || *at == '.' ? '-' : tolower((unsigned char)*at));
    return copy;
}

/* NAME-VERSION.dist-info, NAME-VERSION-py3.12.egg-info, NAME.egg-info or NAME-VERSION-py3.12.egg */
static struct python_distribution distribution_at(const char *site, const char *metadata,
                                                  const char *name)
{
    char *stem = text_copy(name);
    *strrchr(stem, '.') = '\0';
    const char *dash = stem;
    while (*dash && !(*dash == '-' && isdigit((unsigned char)dash[1])))
        dash++;
    const char *version = *dash ? dash + 1 : dash;
    return (struct python_distribution){normalised(stem, (size_t)(dash - stem)),
                                        text_format("%.*s", (int)strcspn(version, "-"), version),
                                        site, metadata};
}

void list_distributions(struct environment *environment)
{
    FOR_EACH (site, environment->sites) {
        /* pip leaves names that begin with a tilde behind when it is interrupted. */
        struct strings paths = paths_under(environment->system, *site, "[!~]*.*-info");
        FOR_EACH (path, paths)
            ARRAY_ADD(environment->distributions, distribution_at(*site, *path, path_name(*path)));
        if (text_ends_with(*site, ".egg"))
            ARRAY_ADD(environment->distributions,
                      distribution_at(*site, text_format("%s/EGG-INFO", *site), path_name(*site)));
    }
}

const struct python_distribution *distribution_find(const struct environment *environment,
                                                    const char *pattern, const char *site)
{
    FOR_EACH (distribution, environment->distributions)
        if (fnmatch(pattern, distribution->name, FNM_EXTMATCH) == 0 &&
            (!site || text_equals(site, distribution->site)))
            return distribution;
    return NULL;
}

struct contents distribution_file(const struct environment *environment,
                                  const struct python_distribution *distribution, const char *name)
{
    return path_contents(environment->system, text_format("%s/%s", distribution->metadata, name));
}

const char *distribution_installer(const struct environment *environment,
                                   const struct python_distribution *distribution)
{
    const char *kind = environment->facts.kind;
    const char *named = "";
    if (distribution)
        named = text_trim(distribution_file(environment, distribution, "INSTALLER").text);
    if (text_equals(named, "pip") || text_equals(named, "uv"))
        return named;
    return text_equals(kind, "conda") || text_equals(kind, "uv") ? kind : "pip";
}

/* conda's packages keep the marks of the source tree that they were built in. */
bool distribution_is_from_source(const struct environment *environment,
                                 const struct python_distribution *distribution)
{
    bool is_egg = text_ends_with(distribution->site, ".egg");
    if (!is_egg && text_equals(distribution_installer(environment, distribution), "conda"))
        return false;
    return !text_ends_with(distribution->metadata, ".dist-info") ||
           !distribution_file(environment, distribution, "direct_url.json").error;
}

const char *list_wheels(const struct environment *environment)
{
    static const char pattern[] = "@(nvidia-*-cu1[0-9]|torchvision|torchaudio|jax|numba-cuda|pip)";
    struct strings wheels = {0};
    FOR_EACH (wheel, environment->distributions)
        if (fnmatch(pattern, wheel->name, FNM_EXTMATCH) == 0 &&
            !text_equals(distribution_installer(environment, wheel), "conda"))
            strings_add(&wheels, "%s==%s", wheel->name, wheel->version);
    return text_join(wheels, " ");
}

/* pip and uv always write a RECORD, where a system's packages and conda's may have none. */
bool distribution_owes_record(const struct environment *environment,
                              const struct python_distribution *distribution)
{
    const char *named = text_trim(distribution_file(environment, distribution, "INSTALLER").text);
    return text_equals(named, "pip") || text_equals(named, "uv");
}

static int record_error(const struct environment *environment,
                        const struct python_distribution *distribution)
{
    POOL_SCOPE;
    int error = distribution_file(environment, distribution, "RECORD").error;
    return error != ENOENT || distribution_owes_record(environment, distribution) ? error : 0;
}

void note_unread_metadata(struct job_package *package, const struct environment *environment,
                          const struct python_distribution *distribution)
{
    if (!text_ends_with(distribution->metadata, ".dist-info"))
        return;
    int error = record_error(environment, distribution);
    package->lacks_record = error;
    if (!error) {
        error = distribution_file(environment, distribution, "METADATA").error;
        error = error == ENOENT ? 0 : error;
    }
    if (error && !package->problem)
        package->problem =
            text_format("%s/%s: %s", distribution->metadata,
                        package->lacks_record ? "RECORD" : "METADATA", strerror(error));
}

/* Few of a RECORD's lines name a library, so it searches for those and skips the rest. */
struct strings libraries_in_record(const char *record)
{
    struct strings files = {0};
    for (const char *at = record; (at = strstr(at, ".so")); at = strchrnul(at, '\n')) {
        const char *line = at;
        while (line > record && line[-1] != '\n')
            line--;
        const char *path = text_format("%.*s", (int)strcspn(line, ",\n"), line);
        if (text_ends_with(path, ".so") || strstr(path, ".so."))
            ARRAY_ADD(files, path);
    }
    return files;
}

/* From: nvidia-cudnn-cu12<10.0,>=9.8; sys_platform == "linux" and extra == "with-cuda" */
static struct requirement parse_requirement(char *markers)
{
    const char *text = text_trim(strsep(&markers, ";"));
    struct requirement requirement = {normalised(text, strcspn(text, " [(<>=!~@")), .version = ""};
    requirement.is_optional = markers && strstr(markers, "extra");
    static const char *const operators[] = {"==", ">=", "~="};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        const char *at = strstr(text, operators[i]);
        if (!at)
            continue;
        at += strspn(at, "=>~ ");
        char *version = text_format("%.*s", (int)strspn(at, "0123456789."), at);
        if (text_ends_with(version, "."))
            *strrchr(version, '.') = '\0';
        requirement.version = version;
        requirement.is_exact = i == 0 && !strchr(at, '*');
        break;
    }
    return requirement;
}

struct requirements distribution_requirements(const struct environment *environment,
                                              const struct python_distribution *distribution)
{
    static const char label[] = "Requires-Dist:";
    struct requirements requirements = {0};
    char *rest = distribution_file(environment, distribution, "METADATA").text;
    /* The description follows the first empty line. */
    for (char *line; (line = strsep(&rest, "\n")) && line[strspn(line, "\r")];)
        if (strncasecmp(line, label, strlen(label)) == 0)
            ARRAY_ADD(requirements, parse_requirement(line + strlen(label)));
    return requirements;
}

const struct requirement *requirement_find(struct requirements requirements, const char *name)
{
    FOR_EACH (requirement, requirements)
        if (text_equals(requirement->name, name))
            return requirement;
    return NULL;
}

/* What to look for in the lists of files, whose paths are relative to a root. */
struct wanted {
    const char *path; /* the whole of it; or NULL */
    const char *name; /* of a file that is listed but gone */
};

/* A path begins after a quote or a newline, and ends before a comma or a quote. */
static bool lists(const struct system *system, const char *list, const char *root,
                  struct wanted wanted)
{
    POOL_SCOPE;
    const char *name = wanted.path ? path_name(wanted.path) : wanted.name;
    const char *text = path_contents(system, list).text;
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        const char *start = at, *end = at + strlen(name);
        if (*end != ',' && *end != '"')
            continue;
        while (start > text && !strchr("\"\n", start[-1]))
            start--;
        const char *path = text_format("%s/%.*s", root, (int)(end - start), start);
        if (wanted.path && text_equals(path, wanted.path))
            return true;
        if (!wanted.path && text_equals(path_name(path), name) && !path_exists(system, path))
            return true;
    }
    return false;
}

/* NAME-VERSION-BUILD.json */
static struct holder conda_package_at(const char *record)
{
    char *name = text_copy(path_name(record)), *version = NULL;
    for (int i = 0; i < 2 && (version = strrchr(name, '-')); i++)
        *version++ = '\0';
    return version ? (struct holder){name, version, "conda"} : (struct holder){0};
}

static struct strings conda_records(const struct environment *environment, const char *name)
{
    return paths_under(environment->system, environment->facts.prefix,
                       text_format("conda-meta/%s-*-*.json", name));
}

static struct holder find_holder(const struct environment *environment, struct wanted wanted)
{
    const struct system *system = environment->system;
    FOR_EACH (wheel, environment->distributions) {
        if (!lists(system, text_format("%s/RECORD", wheel->metadata), wheel->site, wanted))
            continue;
        const char *installer = distribution_installer(environment, wheel);
        if (!text_equals(installer, "conda"))
            return (struct holder){wheel->name, wheel->version, installer};
    }
    FOR_EACH (record, conda_records(environment, "*"))
        if (lists(system, *record, environment->facts.prefix, wanted))
            return conda_package_at(*record);
    return (struct holder){0};
}

/* One conda package may hold a link, and another the file that it leads to. */
struct holder holder_of_file(const struct environment *environment, const char *path)
{
    const char *real = system_resolve(environment->system, path);
    const char *directory = system_resolve(environment->system, path_parent(path));
    struct holder holder = {0};
    if (real)
        holder = find_holder(environment, (struct wanted){.path = real});
    path = text_format("%s/%s", directory ? directory : path_parent(path), path_name(path));
    if (holder.name || (real && text_equals(real, path)))
        return holder;
    return find_holder(environment, (struct wanted){.path = path});
}

struct holder holder_of_lost_file(const struct environment *environment, const char *name)
{
    return find_holder(environment, (struct wanted){.name = name});
}

const char *conda_package_version(const struct environment *environment, const char *name)
{
    struct strings records = conda_records(environment, name);
    FOR_EACH (record, records) {
        struct holder package = conda_package_at(*record);
        if (package.name && text_equals(package.name, name))
            return package.version;
    }
    return NULL;
}
