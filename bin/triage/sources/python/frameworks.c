#include "frameworks.h"

#include "catalog/versions.h"

#include <errno.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* What the pattern's first group matches in a generated Python or JSON file; else NULL. */
static const char *extract(const char *text, const char *pattern)
{
    regex_t compiled;
    regmatch_t groups[2];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return NULL;
    bool matches = regexec(&compiled, text, COUNT_OF(groups), groups, 0) == 0;
    regfree(&compiled);
    if (!matches)
        return NULL;
    return text_format("%.*s", groups[1].rm_eo - groups[1].rm_so, text + groups[1].rm_so);
}

/* The string, or the word such as None, that a Python file assigns to a name. */
static const char *assigned(const char *text, const char *name)
{
    return extract(text, text_format("^%s *[:=][^'\"]* ?['\"]([^'\"]*)['\"]", name));
}

/* The value after a quoted key, in a dictionary or a list of pairs. */
static const char *keyed(const char *text, const char *key)
{
    return extract(text, text_format("['\"]%s['\"] *[,:] *['\"]?([[:alnum:].]+)", key));
}

static void set_cuda(struct job_package *package, const char *version)
{
    package->build = "cuda";
    package->cuda = version ? cuda_version_parse(version) : 0;
}

static bool mentions(const struct environment *environment, const char *directory, const char *text)
{
    POOL_SCOPE;
    const char *source = text_format("%s/__init__.py", directory);
    return strstr(path_contents(environment->system, source).text, text);
}

static void identify_torch(const struct environment *environment, struct installation *torch,
                           const char *text)
{
    const char *version = assigned(text, "__version__"), *cuda = assigned(text, "cuda");
    if (version)
        torch->package.version = version;
    if (cuda && cuda_version_parse(cuda))
        set_cuda(&torch->package, cuda);
    else if (assigned(text, "hip"))
        torch->package.build = "rocm";
    else if (assigned(text, "xpu") && *assigned(text, "xpu"))
        torch->package.build = "xpu";
    else if (extract(text, "^cuda *[:=].*(None)"))
        torch->package.build = "cpu";
    else if (!torch->package.problem)
        torch->package.problem = text_format("%s/version.py does not say which CUDA it is for",
                                             torch->package.directory);
    /* Releases that look at their own memory map do so to load the wheels' libraries first. */
    if (mentions(environment, torch->package.directory, "/proc/self/maps"))
        torch->wheel_use = WHEELS_FIRST;
}

static void set_partner(struct job_package *package, const struct python_distribution *partner,
                        const char *wanted)
{
    if (partner && wanted && release_compare(partner->version, wanted) != 0) {
        package->partner = partner->name;
        package->partner_version = partner->version;
        package->partner_wanted = wanted;
    }
}

/* JAX gets CUDA from a plugin, of which the newest wins. Before that, jaxlib had CUDA builds. */
static void identify_jax(const struct environment *environment, struct installation *jax,
                         const char *text)
{
    (void)text;
    const char *version = jax->package.version ? jax->package.version : "";
    const char *major = extract(version, "\\+cuda([0-9]+)"), *plugin = NULL;
    jax->package.build = distribution_find(environment, "jax-rocm*", NULL) ? "rocm" : "cpu";
    jax->cudnn_major = *version && release_compare(version, "0.4.29") < 0 ? 8 : 9;
    for (const char **site = environment->sites.items;
         !plugin && site < environment->sites.items + environment->sites.count; site++) {
        struct strings files = paths_under(environment->system, *site,
                                           "jax_plugins/xla_cuda[0-9]*/{__init__.py,*.so}");
        FOR_EACH (file, files)
            if (!plugin || strcmp(path_parent(*file), plugin) > 0)
                plugin = path_parent(*file);
        jax->site = plugin ? *site : jax->site;
    }
    if (plugin)
        major = path_name(plugin) + strlen("xla_cuda");
    if (major)
        set_cuda(&jax->package, major);
    if (!plugin)
        return;
    const struct python_distribution *kernels =
        distribution_find(environment, text_format("jax-cuda%s-plugin", major), NULL);
    jax->distribution = distribution_find(environment, text_format("jax-cuda%s-pjrt", major), NULL);
    if (jax->distribution)
        note_unread_metadata(&jax->package, environment, jax->distribution);
    if (kernels)
        jax->requirements = distribution_requirements(environment, kernels);
    set_partner(&jax->package, kernels, jax->package.version);
    if (mentions(environment, plugin, "_load_nvidia_libraries"))
        jax->wheel_use = WHEELS_FIRST;
}

static void identify_cupy(const struct environment *environment, struct installation *cupy,
                          const char *text)
{
    const char *name = cupy->package.distribution, *cuda = keyed(text, "cuda");
    set_cuda(&cupy->package, cuda ? cuda : extract(name, "cuda(1[0-9])"));
    if (strstr(name, "rocm"))
        cupy->package.build = "rocm";
    bool has_pathfinder = requirement_find(cupy->requirements, "cuda-pathfinder") ||
                          (cupy->package.version && release_branch(cupy->package.version) >= 14);
    cupy->wheel_use = has_pathfinder ? WHEELS_FIRST : WHEELS_IF_ASKED;
    (void)environment;
}

static void identify_tensorflow(const struct environment *environment,
                                struct installation *tensorflow, const char *text)
{
    (void)environment;
    const char *is_cuda = keyed(text, "is_cuda_build"), *is_rocm = keyed(text, "is_rocm_build");
    const char *cudnn = keyed(text, "cudnn_version");
    tensorflow->cudnn_major = cudnn ? release_branch(cudnn) : 0;
    if (is_cuda && text_equals(is_cuda, "True"))
        set_cuda(&tensorflow->package, keyed(text, "cuda_version"));
    else if (is_rocm && text_equals(is_rocm, "True"))
        tensorflow->package.build = "rocm";
    else if (is_cuda)
        tensorflow->package.build = "cpu";
    else if (!tensorflow->package.problem)
        tensorflow->package.problem =
            text_format("%s/%s does not say which CUDA it is for", tensorflow->package.directory,
                        tensorflow->framework->build_file);
}

static void identify_onnxruntime(const struct environment *environment,
                                 struct installation *runtime, const char *text)
{
    const char *cuda = assigned(text, "cuda_version");
    const char *provider =
        text_format("%s/capi/libonnxruntime_providers_cuda.so", runtime->package.directory);
    runtime->package.build = "cpu";
    runtime->wheel_use = WHEELS_IF_ASKED;
    if (cuda || path_exists(environment->system, provider))
        set_cuda(&runtime->package, cuda);
}

/* Numba is built for no CUDA. Its GPU target takes the one that its bindings or NVVM are from. */
static void identify_numba(const struct environment *environment, struct installation *numba,
                           const char *text)
{
    (void)text;
    const struct python_distribution *target = distribution_find(environment, "numba-cuda", NULL);
    const struct python_distribution *bindings =
        distribution_find(environment, "cuda-bindings", NULL);
    numba->package.build = "cpu";
    numba->wheel_use = target ? WHEELS_FIRST : WHEELS_IF_ASKED;
    if (!target)
        return;
    numba->package.distribution = target->name;
    numba->package.installer = distribution_installer(environment, target);
    const char *condas = conda_package_version(environment, "cuda-version");
    set_cuda(&numba->package, bindings ? extract(bindings->version, "^([0-9]+)") : condas);
}

// clang-format off
static const struct framework frameworks[] = {
    {"torch", "torch", "version.py", "torch", identify_torch,
     .modules = "torch/lib/libtorch_global_deps.so torch/_C.*so",
     .kernels = "torch/lib/libtorch_cuda.so torch/lib/libtorch_cuda_cu.so",
     .optional_modules = "torch/lib/libtorch_cuda_linalg.so torch/lib/libcaffe2_nvrtc.so"},
    {"jax", "jaxlib", "version.py", "@(jaxlib|jax-cuda*-plugin)", identify_jax,
     .kernels = "jax_plugins/xla_cuda*/xla_cuda_plugin.so",
     .opens = "libcudart libcublas libcufft libcusparse libcupti"},
    {"cupy", "cupy", ".data/_wheel.json", "cupy?(-cuda*|-rocm*)", identify_cupy,
     .modules = "cupy_backends/cuda/api/runtime.*so",
     .kernels = "cupy/cuda/cub.*so",
     .optional_modules = "cupy_backends/cuda/libs/cublas.*so cupy_backends/cuda/libs/curand.*so "
                         "cupy_backends/cuda/libs/cusolver.*so cupy/cuda/cufft.*so "
                         "cupy_backends/cuda/libs/cusparse.*so",
     .opens = "libnvrtc", .searches_toolkits = true},
    {"tensorflow", "tensorflow", "python/platform/build_info.py",
     "@(tensorflow?(-cpu|-rocm)|tf-nightly?(-cpu))", identify_tensorflow,
     .modules = "tensorflow/libtensorflow_framework.so.2",
     .kernels = "tensorflow/libtensorflow_cc.so.2 tensorflow/python/_pywrap_tensorflow_internal.so",
     .opens = "libcudart libcublas libcufft libcusolver libcusparse"},
    {"onnxruntime", "onnxruntime", "capi/build_and_package_info.py",
     "onnxruntime?(-gpu|-training|-openvino|-rocm)", identify_onnxruntime,
     .modules = "onnxruntime/capi/libonnxruntime_providers_shared.so",
     .kernels = "onnxruntime/capi/libonnxruntime_providers_cuda.so"},
    {"numba", "numba", "_version.py", "numba", identify_numba,
     .opens = "libnvvm libnvrtc", .searches_toolkits = true},
};
// clang-format on

/* An uninstalled package can leave an empty directory behind, which Python passes over. */
static bool is_in(const struct environment *environment, const struct framework *framework,
                  const char *site)
{
    const char *directory = text_format("%s/%s", site, framework->directory);
    if (path_exists(environment->system, text_format("%s/__init__.py", directory)))
        return true;
    if (errno != ENOENT && errno != ENOTDIR)
        return true;
    return path_exists(environment->system, text_format("%s/%s", directory, framework->build_file));
}

/* An editable install has its files elsewhere, and does not list them. */
static bool has_lost_package(const struct environment *environment,
                             const struct python_distribution *distribution, const char *directory,
                             bool has_remains)
{
    POOL_SCOPE;
    const char *file = text_format("%s/__init__.py", directory);
    if (paths_under(environment->system, distribution->site, text_format("%s{,c}", file)).count)
        return false;
    if (!has_remains && !distribution_is_from_source(environment, distribution))
        return true;
    const char *record = distribution_file(environment, distribution, "RECORD").text;
    return text_starts_with(record, file) || strstr(record, text_format("\n%s,", file));
}

static void note_loss(struct job_package *package, const struct python_distribution *distribution,
                      const char *file)
{
    package->problem = text_format("%s/%s is missing, though %s is installed", distribution->site,
                                   file, distribution->name);
    package->distribution = distribution->name;
}

/* JAX is several wheels, and the fix must name the one whose files are gone. */
static void note_jaxs_losses(const struct environment *environment, struct job_package *jax)
{
    const struct python_distribution *front = distribution_find(environment, "jax", NULL);
    const struct python_distribution *plugin =
        distribution_find(environment, "jax-cuda*-pjrt", NULL);
    if (jax->problem)
        return;
    if (front && has_lost_package(environment, front, "jax", false)) {
        note_loss(jax, front, "jax/__init__.py");
        jax->version = front->version;
    } else if (plugin && !jax->cuda && !distribution_is_from_source(environment, plugin)) {
        note_loss(jax, plugin, "jax_plugins/xla_cuda*/xla_cuda_plugin.so");
        jax->version = plugin->version;
    }
}

/* Where a framework's metadata has outlived its files; or NULL. */
static const char *site_of_lost(const struct environment *environment,
                                const struct framework *framework)
{
    FOR_EACH (distribution, environment->distributions)
        if (fnmatch(framework->distributions, distribution->name, FNM_EXTMATCH) == 0 &&
            !text_ends_with(distribution->name, "-plugin") &&
            has_lost_package(environment, distribution, framework->directory, false))
            return distribution->site;
    return NULL;
}

/* conda's packages may carry the metadata of several wheels, so that pip leaves them alone. */
static const char *rivals_of(const struct environment *environment,
                             const struct installation *installation)
{
    struct strings rivals = {0};
    bool is_all_condas = true;
    FOR_EACH (other, environment->distributions) {
        if (!text_equals(other->site, installation->site) || text_equals(other->name, "jaxlib"))
            continue;
        if (fnmatch(installation->framework->distributions, other->name, FNM_EXTMATCH) != 0)
            continue;
        strings_add(&rivals, "%s==%s", other->name, other->version);
        is_all_condas &= text_equals(distribution_installer(environment, other), "conda");
    }
    return rivals.count > 1 && !is_all_condas ? text_join(rivals, " ") : NULL;
}

static void read_metadata(const struct environment *environment, struct installation *installation)
{
    const struct framework *framework = installation->framework;
    const struct python_distribution *distribution =
        distribution_find(environment, framework->directory, installation->site);
    if (!distribution)
        distribution = distribution_find(environment, framework->distributions, installation->site);
    installation->distribution = distribution;
    installation->package.distribution = distribution ? distribution->name : framework->directory;
    installation->package.installer = distribution_installer(environment, distribution);
    if (distribution) {
        installation->package.version = distribution->version;
        note_unread_metadata(&installation->package, environment, distribution);
        installation->requirements = distribution_requirements(environment, distribution);
    }
}

static struct installation identify(const struct environment *environment,
                                    const struct framework *framework, const char *site)
{
    struct installation installation = {framework, .package = {.name = framework->name},
                                        .site = site};
    installation.package.directory = text_format("%s/%s", site, framework->directory);
    read_metadata(environment, &installation);
    const char *path = text_format("%s/%s", installation.package.directory, framework->build_file);
    struct contents build = path_contents(environment->system, path);
    if (build.error && build.error != ENOENT)
        installation.package.problem = text_format("%s: %s", path, strerror(build.error));
    else if (installation.distribution &&
             has_lost_package(environment, installation.distribution, framework->directory,
                              is_in(environment, framework, site)))
        note_loss(&installation.package, installation.distribution,
                  text_format("%s/__init__.py", framework->directory));
    framework->identify(environment, &installation, build.text);
    if (text_equals(framework->name, "jax"))
        note_jaxs_losses(environment, &installation.package);
    installation.package.rivals = rivals_of(environment, &installation);
    return installation;
}

struct installations find_frameworks(const struct environment *environment)
{
    struct installations found = {0};
    for (size_t i = 0; i < COUNT_OF(frameworks); i++) {
        struct strings sites = {0};
        FOR_EACH (site, environment->sites)
            if (is_in(environment, &frameworks[i], *site))
                ARRAY_ADD(sites, *site);
        const char *site = sites.count ? sites.items[0] : site_of_lost(environment, &frameworks[i]);
        if (!site)
            continue;
        struct installation installation = identify(environment, &frameworks[i], site);
        if (sites.count > 1)
            installation.package.hides =
                text_format("%s/%s", sites.items[1], frameworks[i].directory);
        ARRAY_ADD(found, installation);
    }
    return found;
}

const char *version_with_build(const struct environment *environment,
                               const struct python_distribution *distribution)
{
    const char *path = text_format("%s/%s/version.py", distribution->site, distribution->name);
    const char *version = assigned(path_contents(environment->system, path).text, "__version__");
    bool adds_build =
        version && text_starts_with(version, text_format("%s+cu", distribution->version));
    return adds_build ? version : distribution->version;
}
