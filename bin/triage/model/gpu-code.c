#include "gpu-code.h"

bool binary_is_nvidias(const struct job_binary *binary)
{
    return cuda_library_find(file_name(binary->path));
}

int binary_driver(const struct job_binary *binary, int driver_cuda)
{
    return binary->is_needed && binary_is_nvidias(binary) ? 0 : driver_cuda;
}

struct fits binary_fits(const struct job_check *check, const struct job_binary *binary, int arch)
{
    return fatbins_fit(binary->fatbins, arch, binary_driver(binary, check->targets.driver_cuda));
}

enum cause misfit_cause(enum fit fit)
{
    if (fit == FIT_NONE)
        return CAUSE_NO_KERNEL_IMAGE;
    return fit == FIT_PTX_TOO_NEW ? CAUSE_PTX_TOO_NEW : CAUSE_COMPRESSION_TOO_NEW;
}

const char *misfit_words(enum fit fit, const char *archs)
{
    if (fit == FIT_NONE)
        return text_format("no code for %s (error 209)", archs);
    if (fit == FIT_PTX_TOO_NEW)
        return text_format("only PTX for %s, which is too new for the driver (error 222)", archs);
    return text_format("code for %s that the driver cannot unpack", archs);
}

static void add_image_evidence(struct finding *f, const struct image *image, int arch, int driver)
{
    enum fit fit = image_fit(image, arch, driver);
    if (fit == FIT_PTX_TOO_NEW)
        finding_evidence(
            f, "PTX %s needs CUDA %s, and the driver supports CUDA %s", image_ptx_version(image),
            cuda_version_text(ptx_cuda_version(image->ptx_version)), cuda_version_text(driver));
    else if (fit == FIT_COMPRESSION_TOO_NEW)
        finding_evidence(f, "Zstandard compression needs CUDA %s, and the driver supports CUDA %s",
                         cuda_version_text(ZSTD_CUDA), cuda_version_text(driver));
    else if (fit == FIT_NONE && image->suffix && image->arch < arch)
        finding_evidence(f, "the suffix \"%c\" means that the code runs on only one GPU %s",
                         image->suffix, image->suffix == 'a' ? "architecture" : "family");
}

void describe_misfits(const struct job_check *check, struct finding *f,
                      const struct job_binary *binary, int arch, enum fit fit)
{
    struct fatbins misfits = {0};
    int driver = binary_driver(binary, check->targets.driver_cuda);
    FOR_EACH (fatbin, binary->fatbins)
        if (fatbin->has_kernels && fatbin_fit(fatbin, arch, driver) == fit)
            ARRAY_ADD(misfits, *fatbin);
    FOR_EACH (fatbin, misfits)
        FOR_EACH (image, fatbin->images)
            add_image_evidence(f, image, arch, driver);
    const char *targets = text_join(fatbins_targets(misfits), ", ");
    if (binary_fits(check, binary, arch).usable)
        finding_evidence(f, "those in %s hold %s", binary->path, targets);
    else if (misfits.count)
        finding_evidence(f, "%s holds %s", binary->path, targets);
}

bool binary_is_specialised(const struct job_binary *binary)
{
    const struct cuda_library *library = cuda_library_find(file_name(binary->path));
    return binary->is_needed && library && library->is_specialised;
}
