#include "show-text.h"

#include "catalog/gpu-names.h"
#include "common/terminal.h"
#include "triage/model/gpu-code.h"
#include "triage/model/job-check.h"

static void print_row(const char *label, const char *text)
{
    printf("  %-13s %s\n", text_printable(label), text_printable(text));
}

static void print_heading(const char *path, const char *remark)
{
    printf("%s%s%s%s\n", terminal_colour(stdout, COLOUR_BOLD), text_printable(path),
           terminal_colour(stdout, COLOUR_NONE), text_printable(remark));
}

static const char *targets_text(struct fatbins fatbins, enum image_kind kind)
{
    struct strings words = {0};
    struct image_counts targets = count_images(fatbins, kind);
    FOR_EACH (target, targets) {
        ARRAY_ADD(words, image_target(&target->image));
        if (kind == IMAGE_PTX)
            strings_add(&words, "(PTX %s)", image_ptx_version(&target->image));
    }
    return words.count ? text_join(words, " ") : "none";
}

static const char *runtime_text(const struct job_binary *file)
{
    int runtime = binary_runtime(file);
    if (!runtime)
        return "none, or one that is linked in and does not tell its version";
    if (!*file->runtime_library)
        return text_format("CUDA %s, going by its compiler", cuda_version_text(runtime));
    if (runtime == file->compiler_cuda)
        return text_format("CUDA %s (%s)", cuda_version_text(runtime), file->runtime_library);
    return text_format("CUDA %d (%s)", cuda_major(runtime), file->runtime_library);
}

static const char *fits_text(struct fits fits)
{
    if (fits.usable == 0)
        return "no kernel can run";
    const char *share = "every kernel fits";
    if (fits.usable < fits.total)
        share = text_format("%zu of %zu fat binaries fit", fits.usable, fits.total);
    const char *partly = fits.count[FIT_MACHINE_CODE] ? "partly " : "";
    if (fits.count[FIT_PTX])
        return text_format("%s, %sas PTX, which the driver compiles on first use", share, partly);
    if (fits.count[FIT_LTO])
        return text_format("%s, %sas LTO code, which the linker compiles", share, partly);
    return text_format("%s, as machine code", share);
}

static void print_targets(const struct inspection *inspection, struct strings gpu_names)
{
    int driver = inspection->targets.driver_cuda;
    print_row("driver", driver ? text_format("supports CUDA %s", cuda_version_text(driver))
                               : "not checked; name its CUDA version, as in --driver-cuda=12.4");
    FOR_EACH (name, gpu_names)
        print_row(name == gpu_names.items ? "GPU" : "",
                  text_format("%s is sm_%d", *name, gpu_name_arch(*name)));
    if (inspection->needs_gpu && !inspection->targets.archs.count)
        print_row("GPU", "not checked: no GPU answers here (cuda-triage says why); name one, as in "
                         "--arch=sm_90");
}

/* A row for the architecture, whose label is left out after its first line. */
static void print_fits(const char **label, const char *name, struct fatbins fatbins, int arch,
                       int driver)
{
    if (!fatbins_have_kernels(fatbins))
        return;
    print_row(*label, text_format("%s%s%s", name, *name ? ": " : "",
                                  fits_text(fatbins_fit(fatbins, arch, driver))));
    *label = "";
}

static void print_libraries(const struct job *job)
{
    size_t missing = 0;
    FOR_EACH (fault, job->faults)
        missing +=
            text_equals(fault->kind, FAULT_MISSING) || text_equals(fault->kind, FAULT_DAMAGED);
    if (*job->not_followed)
        print_row("libraries", text_format("not checked: %s", job->not_followed));
    else if (job->libraries.count || missing)
        print_row("libraries", text_format("%zu found%s", job->libraries.count,
                                           missing ? ", but not all that it needs" : ""));
}

static void print_file(const struct inspection *inspection, struct strings gpu_names)
{
    const struct job_binary *file = inspection->file;
    bool has_kernels = fatbins_have_kernels(file->fatbins);
    print_heading(
        inspection->path,
        inspection->needs_gpu ? "" : ": no GPU code found; it may still load some when it runs");
    if (has_kernels || binary_runtime(file))
        print_row("runtime", runtime_text(file));
    if (has_kernels) {
        print_row("machine code", targets_text(file->fatbins, IMAGE_MACHINE_CODE));
        print_row("PTX", targets_text(file->fatbins, IMAGE_PTX));
    }
    if (count_images(file->fatbins, IMAGE_LTO).count)
        print_row("LTO code", targets_text(file->fatbins, IMAGE_LTO));
    print_libraries(&inspection->job);
    if (inspection->needs_gpu || binary_runtime(file))
        print_targets(inspection, gpu_names);
    FOR_EACH (arch, inspection->targets.archs) {
        const char *label = text_format("on sm_%d", *arch);
        FOR_EACH (binary, inspection->job.binaries)
            print_fits(&label, binary->is_needed ? file_name(binary->path) : "", binary->fatbins,
                       *arch, binary_driver(binary, inspection->targets.driver_cuda));
    }
}

static void print_environment(const struct inspection *inspection, struct strings gpu_names)
{
    const struct job *job = &inspection->job;
    print_heading(inspection->path, text_format(": Python %s (%s) in %s", job->python.version,
                                                job->python.kind, job->python.prefix));
    if (!job->packages.count) {
        print_row("packages", "none of PyTorch, JAX, CuPy, TensorFlow, Numba and ONNX Runtime");
        return;
    }
    FOR_EACH (package, job->packages)
        print_row(package == job->packages.items ? "packages" : "", package_description(package));
    print_targets(inspection, gpu_names);
    FOR_EACH (arch, inspection->targets.archs) {
        const char *label = text_format("on sm_%d", *arch);
        FOR_EACH (package, job->packages)
            print_fits(&label, package->name, package_fatbins(job, package), *arch,
                       inspection->targets.driver_cuda);
    }
}

void inspection_print(const struct inspection *inspection, struct strings gpu_names)
{
    POOL_SCOPE;
    if (inspection->job.python.was_read)
        print_environment(inspection, gpu_names);
    else
        print_file(inspection, gpu_names);
}
