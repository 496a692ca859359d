#include "installing.h"

#include "catalog/torch-builds.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

bool installer_is_conda(const char *installer)
{
    return text_equals(installer, "conda");
}

int python_minor(const struct job_check *check)
{
    return cuda_minor(cuda_version_parse(check->job.python.version));
}

const char *torch_index(int cuda)
{
    return text_format("cu%s", text_replace(cuda_version_text(cuda), ".", ""));
}

const char *requirement_name(const char *requirement)
{
    return text_format("%.*s", (int)strcspn(requirement, "[<=>"), requirement);
}

const char *patch_releases_of(const char *version)
{
    struct strings parts = text_split(public_version(version), ".");
    parts.count = MIN(parts.count, 2);
    return text_format("%s.*", text_join(parts, "."));
}

static bool is_uv(const char *installer)
{
    return text_equals(installer, "uv");
}

/* Each word is quoted if it must be. */
static const char *quoted_words(struct strings words)
{
    struct strings safe = {0};
    FOR_EACH (word, words) {
        const char *without_equals = text_replace(*word, "=", "");
        bool is_plain = text_equals(text_shell_word(without_equals), without_equals);
        ARRAY_ADD(safe, is_plain ? *word : text_shell_word(*word));
    }
    return text_join(safe, " ");
}

static const char *quoted_word(const char *word)
{
    return quoted_words((struct strings){&word, 1});
}

/* The environment is always named, since it need not be the active one. */
static const char *pip_command(const struct job_check *check, const char *installer,
                               const char *verb)
{
    const char *python = text_shell_word(check->job.python.interpreter);
    if (is_uv(installer))
        return text_format("uv pip %s --python %s", verb, python);
    return text_format("%s -m pip %s%s", python, verb, text_equals(verb, "uninstall") ? " -y" : "");
}

const char *reinstall_options(const char *installer)
{
    return is_uv(installer) ? "--reinstall --no-deps" : "--force-reinstall --no-deps";
}

/* uv's --upgrade would move the dependencies too. */
static const char *upgrade_option(const char *installer, const char *name)
{
    return is_uv(installer) ? text_format("--upgrade-package %s", text_shell_word(name))
                            : "--upgrade";
}

static void mention_lock(const struct job_check *check, struct finding *f)
{
    if (check->job.python.is_locked)
        finding_fix(f, "uv sync and uv run restore the versions in uv.lock, so make the same "
                       "change in pyproject.toml.");
}

void pip_install(const struct job_check *check, struct finding *f, const char *installer,
                 const char *arguments)
{
    finding_fix(f, "%s %s", pip_command(check, installer, "install"), arguments);
    mention_lock(check, f);
}

static struct strings names_of(struct strings requirements)
{
    struct strings names = {0};
    FOR_EACH (requirement, requirements)
        if (!strings_have(names, requirement_name(*requirement)))
            ARRAY_ADD(names, requirement_name(*requirement));
    return names;
}

/* It changes nothing, and fails unless the index has the first of the wheels. */
static const char *trial_run_command(const struct job_check *check, const char *installer,
                                     struct strings removed, struct strings wheels)
{
    const char *pip = python_wheel_version(&check->job.python, "pip");
    const char *name = requirement_name(wheels.items[0]);
    if (!is_uv(installer) && *pip && release_compare(pip, "22.2") < 0)
        return text_format("%s --no-deps -d \"$(mktemp -d)\"",
                           pip_command(check, installer, "download"));
    const char *command = text_format("%s --dry-run", pip_command(check, installer, "install"));
    /* A copy that is about to be removed must not count. */
    if (!strings_have(removed, name))
        return command;
    if (is_uv(installer))
        return text_format("%s --reinstall-package %s", command, text_shell_word(name));
    return text_format("%s --ignore-installed --no-deps", command);
}

/* Installing first would not do: the old wheels take the files that they share with them. */
void pip_replace(const struct job_check *check, struct finding *f, const char *installer,
                 struct strings old, struct strings wheels, const char *options)
{
    const char *arguments =
        text_format("%s%s%s", quoted_words(wheels), *options ? " " : "", options);
    struct strings removed = names_of(old);
    if (!removed.count) {
        pip_install(check, f, installer, arguments);
        return;
    }
    finding_fix(f, "%s %s && %s %s && %s %s", trial_run_command(check, installer, removed, wheels),
                arguments, pip_command(check, installer, "uninstall"), quoted_words(removed),
                pip_command(check, installer, "install"), arguments);
    mention_lock(check, f);
}

static bool is_pixi(const struct job_check *check)
{
    return text_equals(check->job.python.conda, "pixi");
}

/* The driver's CUDA, or else that of the builds which are advised. */
static int cuda_to_solve_for(const struct job_check *check)
{
    if (check->targets.driver_cuda)
        return check->targets.driver_cuda;
    int installed = 0;
    FOR_EACH (package, check->job.packages)
        installed = MAX(installed, cuda_major(package->cuda));
    return conda_cuda_version(cuda_major_for(&check->targets, installed));
}

/* Without a driver, as on a login node, conda refuses builds for CUDA unless it is told of one. */
static const char *conda_command(const struct job_check *check)
{
    const char *conda = check->job.python.conda;
    const char *command = text_shell_word(*conda ? conda : "conda");
    bool has_gpus = check->targets.archs.count && !check->targets_were_named;
    int cuda = cuda_to_solve_for(check);
    if (has_gpus || !cuda)
        return command;
    return text_format("CONDA_OVERRIDE_CUDA=%s %s", cuda_version_text(cuda), command);
}

/* A ticket does not say where its environment is. */
static const char *conda_place(const struct job_check *check)
{
    const char *prefix = check->job.python.prefix;
    return *prefix ? text_format(" -p %s", text_shell_word(prefix)) : "";
}

static const char *conda_install_command(const struct job_check *check, const char *options,
                                         struct strings specifications)
{
    if (is_pixi(check))
        return text_format("pixi add %s", quoted_words(specifications));
    return text_format("%s install%s %s %s", conda_command(check), conda_place(check), options,
                       quoted_words(specifications));
}

void conda_install(const struct job_check *check, struct finding *f, const char *options,
                   struct strings specifications)
{
    finding_fix(f, "%s", conda_install_command(check, options, specifications));
}

void conda_replace_wheel(const struct job_check *check, struct finding *f,
                         const struct job_package *wheel, const char *options,
                         struct strings specifications)
{
    const char *command = conda_install_command(check, options, specifications);
    finding_fix(f, "%s %s && %s %s && %s", command, is_pixi(check) ? "--no-install" : "--dry-run",
                pip_command(check, wheel->installer, "uninstall"), text_shell_word(wheel->name),
                command);
}

const char *index_option(const char *installer, const char *build)
{
    /* uv refuses a backend that is newer than itself, but takes any index. */
    if (is_uv(installer) && !text_has_form(build, "cu13[1-9]|cu1[4-9][0-9]"))
        return text_format("--torch-backend=%s", text_shell_word(build));
    /* uv's --index-url gives way to a site's UV_DEFAULT_INDEX. */
    return text_format("%s https://download.pytorch.org/whl/%s",
                       is_uv(installer) ? "--default-index" : "--index-url",
                       text_shell_word(build));
}

/* Of the builds that a version names after a plus, only PyTorch's are in an index that is known. */
static const char *index_of_build(const char *installer, const char *name, const char *version)
{
    const char *build = strchr(version, '+');
    if (!build)
        return "";
    bool is_torchs = text_equals(name, "torch") || is_torchs_companion(name);
    if (!is_torchs || !is_final_release(version) ||
        !text_has_form(build + 1, "cpu|xpu|cu[0-9]+|rocm[0-9.]+"))
        return NULL;
    return text_format(" %s", index_option(installer, build + 1));
}

static void reinstall_wheel(const struct job_check *check, struct finding *f, const char *installer,
                            const char *name, const char *version)
{
    const struct job_package *package = job_package(&check->job, name);
    const char *index = index_of_build(installer, name, version);
    if (!index || (package && package->is_from_source)) {
        finding_fix(
            f, "Install %s %s again from its original source, since it is not a published release.",
            name, version);
        return;
    }
    const char *options = reinstall_options(installer);
    /* pip refuses to remove a package that has no list of files, but will write over it. */
    if (package && package->lacks_record && !is_uv(installer))
        options = "--ignore-installed --no-deps";
    /* Some extensions come as source, whose build imports torch. */
    bool may_compile = package && package->is_extension && !is_torchs_companion(name);
    pip_install(check, f, installer,
                text_format("%s%s %s%s", options, may_compile ? " --no-build-isolation" : "",
                            quoted_word(*version ? text_format("%s==%s", name, version) : name),
                            index));
}

void advise_reinstalling(const struct job_check *check, struct finding *f, const char *installer,
                         const char *name, const char *version)
{
    const char *exactly = *version ? text_format("%s==%s", name, version) : name;
    const struct job_package *package = job_package(&check->job, name);
    if (!installer_is_conda(installer) || (package && package->is_from_source))
        reinstall_wheel(check, f, installer, name, version);
    else if (is_pixi(check))
        finding_fix(f, "pixi reinstall %s", text_shell_word(name));
    else
        conda_install(check, f, "--force-reinstall", (struct strings){&exactly, 1});
}

void advise_reinstalling_package(const struct job_check *check, struct finding *f,
                                 const struct job_package *package)
{
    bool is_condas_torch =
        installer_is_conda(package->installer) && text_equals(package->name, "torch");
    /* The version that is known for Numba is not that of numba-cuda. */
    const char *name = text_equals(package->name, "numba") ? "numba" : package->distribution;
    advise_reinstalling(check, f, package->installer, is_condas_torch ? "pytorch" : name,
                        package->version);
}

void advise_updating(const struct job_check *check, struct finding *f, const char *installer,
                     const char *name)
{
    if (!installer_is_conda(installer))
        pip_install(check, f, installer,
                    text_format("%s %s", upgrade_option(installer, name), text_shell_word(name)));
    else if (is_pixi(check))
        finding_fix(f, "pixi update %s", text_shell_word(name));
    else
        finding_fix(f, "%s update%s -c conda-forge %s", conda_command(check), conda_place(check),
                    text_shell_word(name));
}

/* The wheel cuda-toolkit has an extra for each library: libnvJitLink's is nvjitlink. */
static const char *toolkit_extra(const struct cuda_library *library)
{
    char *extra = text_copy(library->name + strlen("lib"));
    for (char *at = extra; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return extra;
}

void advise_library(const struct job_check *check, struct finding *f,
                    const struct job_package *package, const struct cuda_library *library,
                    const char *requirement, struct strings old)
{
    int major = cuda_major(package->cuda);
    const char *wheel = *requirement ? requirement : cuda_library_wheel(library, major);
    if (!major) {
        finding_fix(f, "Install %s, from the CUDA that %s is to use.", library->title,
                    package->name);
    } else if (installer_is_conda(package->installer)) {
        const char *bound = requirement + strcspn(requirement, "<>=");
        const char *specification = text_format("%s%s", library->conda, bound);
        conda_install(check, f, "-c conda-forge", (struct strings){&specification, 1});
    } else if (*wheel) {
        /* Without a suffix in its name, only a wheel's version ties it to a CUDA. */
        bool is_loose = !*requirement && text_equals(wheel, library->wheel);
        if (is_loose)
            wheel = text_format("cuda-toolkit[%s]==%d.*", toolkit_extra(library), major);
        /* Otherwise a release that is installed, and will not do, may satisfy pip. */
        bool must_upgrade = f->cause == CAUSE_LIBRARY_MISMATCH && !strstr(wheel, "==");
        pip_replace(check, f, package->installer, old, (struct strings){&wheel, 1},
                    must_upgrade ? upgrade_option(package->installer, requirement_name(wheel))
                                 : "");
    } else {
        finding_fix(f, "Install %s for CUDA %d.", library->title, major);
    }
}
