#include "listed-packages.h"

#include "catalog/torch-builds.h"
#include "catalog/versions.h"
#include "snapshot/job.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static struct listed_package *add(struct listed_packages *packages, const char *name,
                                  const char *version)
{
    struct listed_package *package = packages->items;
    while (package < packages->items + packages->count && !text_equals(package->name, name))
        package++;
    if (package == packages->items + MOST_LISTED)
        return NULL;
    packages->count += package == packages->items + packages->count;
    /* Some lists leave out the part after the plus sign. */
    bool has_both_builds = strchr(package->version, '+') && strchr(version, '+');
    if (*package->version)
        package->is_in_doubt |= has_both_builds ? !text_equals(package->version, version)
                                                : !text_equals(public_version(package->version),
                                                               public_version(version));
    snprintf(package->name, sizeof package->name, "%s", name);
    if (!strchr(package->version, '+'))
        snprintf(package->version, sizeof package->version, "%s", version);
    return package;
}

void listed_packages_add(struct listed_packages *packages, const char *name, struct span version)
{
    POOL_SCOPE;
    if (memchr(version.start, '.', version.length))
        add(packages, name, text_format("%.*s", (int)version.length, version.start));
}

/* A command that installs a package, or a list of requirements that were met, shows nothing. */
static bool begins_row(const char *line, const char *name)
{
    size_t marks = strspn(line, "->*`| ");
    const char *label_end = wording_match("[{pip3|pip|conda}] ", line + marks, &(struct span){0});
    return name == (label_end ? label_end : line + marks);
}

void listed_packages_take_row(struct listed_packages *packages, const char *line, const char *name)
{
    if (!begins_row(line, name))
        return;
    POOL_SCOPE;
    /* pip has NAME VERSION or NAME==VERSION, and conda adds the build and the channel. */
    struct strings words = text_split(text_replace(name, "==", " "), " =");
    if (words.count && !*words.items[words.count - 1])
        words.count--;
    if (words.count < 2 || words.count > 4 ||
        !text_has_form(words.items[1], "[0-9]+\\.[0-9][-+._a-z0-9]*"))
        return;
    bool is_wheel = words.count == 2 || text_starts_with(words.items[2], "pypi");
    if (!is_wheel && !text_has_form(words.items[2], "[._a-z0-9]*[_0-9][._a-z0-9]*"))
        return;
    char *folded = text_replace(words.items[0], "_", "-");
    for (char *at = folded; *at; at++)
        *at = lower_case(*at);
    struct listed_package *package =
        add(packages, text_equals(folded, "pytorch") ? "torch" : folded, words.items[1]);
    if (package && !is_wheel)
        snprintf(package->conda_build, sizeof package->conda_build, "%s", words.items[2]);
    packages->has_rows = true;
}

struct found {
    ARRAY_OF(const struct listed_package *);
};

static struct found find(const struct listed_packages *packages, const char *pattern)
{
    struct found found = {0};
    for (const struct listed_package *at = packages->items; at < packages->items + packages->count;
         at++)
        if (!at->is_in_doubt && fnmatch(pattern, at->name, FNM_EXTMATCH) == 0)
            ARRAY_ADD(found, at);
    return found;
}

static struct job_package package_of(const struct listed_package *listed, const char *name)
{
    const char *marks = text_format("%s %s %s", listed->name, listed->version, listed->conda_build);
    struct job_package package = {.name = name,
                                  .distribution = listed->name,
                                  .version = listed->version,
                                  .installer = *listed->conda_build ? "conda" : "pip",
                                  .cuda = cuda_of_build(marks)};
    if (package.cuda || text_ends_with(listed->name, "-gpu"))
        package.build = "cuda";
    else if (strstr(marks, "rocm") || strstr(marks, "xpu") || strstr(marks, "cpu"))
        package.build = strstr(marks, "rocm") ? "rocm" : strstr(marks, "xpu") ? "xpu" : "cpu";
    return package;
}

static void identify_torch(const struct listed_packages *packages,
                           const struct python_description *python, struct job_package *torch)
{
    struct found runtimes = find(packages, "nvidia-cuda-runtime?(-cu*)");
    if (cuda_version_parse(python->torch_cuda))
        torch->cuda = cuda_version_parse(python->torch_cuda);
    else if (*python->torch_cuda && !torch->build)
        torch->build = python->has_rocm ? "rocm" : "cpu";
    /* PyPI's build has no mark, but it pins the runtime's wheel. */
    else if (!torch->build && runtimes.count == 1 && is_final_release(torch->version))
        torch->cuda = cuda_version_parse(runtimes.items[0]->version);
    if (torch->cuda)
        torch->build = "cuda";
}

static void add_companion(struct job *job, const struct listed_package *listed,
                          struct job_package torch)
{
    struct job_package companion = package_of(listed, listed->name);
    companion.is_extension = true;
    const char *wanted = torch_for_companion(listed->name, listed->version);
    if (wanted && is_final_release(torch.version) &&
        !text_starts_with(torch.version, text_format("%s.", wanted))) {
        companion.partner = "torch";
        companion.partner_wanted = wanted;
        companion.partner_version = torch.version;
    }
    ARRAY_ADD(job->packages, companion);
}

static void add_torch(const struct listed_packages *packages,
                      const struct python_description *python, struct job *job)
{
    FOR_EACH (listed, find(packages, "torch")) {
        struct job_package torch = package_of(*listed, "torch");
        identify_torch(packages, python, &torch);
        ARRAY_ADD(job->packages, torch);
        FOR_EACH (companion, find(packages, "torchvision"))
            add_companion(job, *companion, torch);
    }
}

/* A list may have been filtered, so a part that it lacks may be installed all the same. */
static void add_framework(const struct listed_packages *packages, const char *name,
                          const char *pattern, struct job *job)
{
    struct found builds = find(packages, pattern);
    struct strings rivals = {0};
    if (!builds.count)
        return;
    struct job_package package = package_of(builds.items[0], name);
    FOR_EACH (build, builds) {
        if (!*(*build)->conda_build)
            strings_add(&rivals, "%s==%s", (*build)->name, (*build)->version);
        if (package_of(*build, name).build && !package.build)
            package = package_of(*build, name);
    }
    if (rivals.count > 1)
        package.rivals = text_join(rivals, " ");
    ARRAY_ADD(job->packages, package);
}

void listed_packages_record(const struct listed_packages *packages,
                            const struct python_description *python, struct snapshot *snapshot)
{
    struct job job = {.python = {.interpreter = "python",
                                 .kind = "system",
                                 .version = python->version,
                                 .machine = python->machine,
                                 .was_read = true}};
    add_torch(packages, python, &job);
    add_framework(packages, "jax", "jax-cuda*-plugin", &job);
    add_framework(packages, "cupy", "cupy?(-cuda*|-rocm*)", &job);
    add_framework(packages, "onnxruntime", "onnxruntime?(-gpu)", &job);
    add_framework(packages, "tensorflow", "tensorflow?(-cpu|-rocm)", &job);
    struct strings wheels = {0};
    FOR_EACH (wheel, find(packages, "*"))
        if (!*(*wheel)->conda_build)
            strings_add(&wheels, "%s==%s", (*wheel)->name, (*wheel)->version);
    FOR_EACH (numpy, find(packages, "numpy"))
        job.python.numpy = (*numpy)->version;
    job.python.wheels = text_join(wheels, " ");
    if (job.packages.count)
        job_write(&job, snapshot);
}
