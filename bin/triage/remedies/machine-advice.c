#include "machine-advice.h"

#include "catalog/codes.h"
#include "catalog/versions.h"
#include "program-advice.h"
#include "snapshot/job.h"
#include "triage/model/job-check.h"

#include <string.h>

static void advise_on_old_driver(const struct machine *m, bool is_python, struct finding *f)
{
    int major = cuda_major(m->libcuda_version);
    f->advice.usual_causes = text_format(
        "This driver supports CUDA %s, so it runs programs for CUDA %d, but not for later "
        "versions. Or the program cannot see the driver, as in a container without --gpus or --nv.",
        cuda_version_text(m->libcuda_version), major);
    advice_refine(
        &f->advice,
        (struct advice){
            .fix = text_format(
                is_python
                    ? "Install the package's build for CUDA %d, or have the admin upgrade the "
                      "driver."
                    : "Use a build or a toolkit of CUDA %d, or have the admin upgrade the driver.",
                major)});
}

static void advise_on_new_ptx(const struct machine *m, struct finding *f)
{
    const char *cuda = cuda_version_text(m->libcuda_version);
    f->advice.meaning = text_format("This driver compiles PTX from CUDA %s or earlier.", cuda);
    advice_refine(
        &f->advice,
        (struct advice){
            .fix = text_format(
                "Use a toolkit or a build of CUDA %s or earlier (with conda: cuda-version=%s, or "
                "cudatoolkit before 12), or have the admin upgrade the driver.",
                cuda, cuda)});
}

static void advise_on_missing_code(int arch, bool is_python, struct finding *f)
{
    int first = cuda_first_for_arch(arch), last = cuda_last_major_for_arch(arch);
    const char *cuda = last    ? text_format("CUDA %d or earlier", last)
                       : first ? text_format("CUDA %s or later", cuda_version_text(first))
                               : "a CUDA version that supports it";
    f->advice.meaning = text_format(
        "The GPU is sm_%d, which needs code that was built for it, with %s.", arch, cuda);
    advice_refine(
        &f->advice,
        (struct advice){
            .fix = is_python ? text_format("Install the failing package's build for %s, or build "
                                           "it again with TORCH_CUDA_ARCH_LIST=%d.%d. cuda-triage "
                                           "inspect on the environment names the package.",
                                           cuda, arch / 10, arch % 10)
                             : text_format("Build it again with -arch=sm_%d, or "
                                           "CMAKE_CUDA_ARCHITECTURES=%d, and %s.",
                                           arch, arch, cuda)});
}

const char *question_about(const struct machine *m, bool lacks_machine, bool uses_torch)
{
    struct job job = job_read(m->snapshot);
    bool lacks_build =
        uses_torch && !(job_package(&job, "torch") && *job_package(&job, "torch")->build);
    if (lacks_machine && lacks_build)
        return "the driver, the GPU and PyTorch's build: python -m torch.utils.collect_env";
    if (lacks_build)
        return "PyTorch's build: python -c 'import torch; print(\"torch:\", torch.__version__, "
               "\"torch.version.cuda:\", torch.version.cuda)'";
    return lacks_machine ? "the driver and the GPU: nvidia-smi" : NULL;
}

/* With one rank, no other can have kept it waiting. */
static void advise_lone_rank(struct finding *f)
{
    f->who = WHO_AUTHOR;
    f->summary = "a kernel did not finish, so a collective that was queued after it timed out";
    f->advice = (struct advice){
        .usual_causes = "The job has one rank, so neither the network nor another rank is at "
                        "fault. A kernel that was launched earlier loops or waits forever.",
        .fix = "Run again with CUDA_LAUNCH_BLOCKING=1, and see in which call it stops. If that "
               "kernel only needs longer, raise the timeout of init_process_group."};
}

void advise_from_machine(const struct machine *m, const struct message *message, struct finding *f)
{
    int ranks = fact_int(m, m->is_of_a_run ? key_named(FACT_ENV_NAME, "WORLD_SIZE")
                                           : FACT_OUTPUT_WORLD_SIZE);
    if (f->cause == CAUSE_NCCL_TIMEOUT && ranks == 1 && message->rank <= 0)
        advise_lone_rank(f);
    /* run looks at the machine itself. */
    if (m->is_of_a_run || message->is_lookup)
        return;
    struct strings programs = programs_around(m, message);
    struct targets targets = job_targets(m);
    bool is_python = strings_have(programs, "python"),
         has_own_fix = message->topic.entry && message->topic.entry->fix;
    bool is_old_driver = f->symptom_code == CODE_INSUFFICIENT_DRIVER;
    bool is_new_ptx =
        f->symptom_code == CODE_PTX_TOO_NEW || f->cause == CAUSE_PTX_NEWER_THAN_ASSEMBLER;
    bool lacks_code = cause_gives(CAUSE_NO_KERNEL_IMAGE, f->symptom_code);
    if (is_old_driver && m->libcuda_version)
        advise_on_old_driver(m, is_python, f);
    if (is_new_ptx && m->libcuda_version && !strings_have(programs, "triton"))
        advise_on_new_ptx(m, f);
    if (lacks_code && targets.archs.count == 1 && !has_own_fix)
        advise_on_missing_code(targets.archs.items[0], is_python, f);

    bool depends_on_build =
        is_old_driver || is_new_ptx || lacks_code || f->cause == CAUSE_NO_GPU_AVAILABLE;
    if (depends_on_build || f->cause == CAUSE_BUILT_WITHOUT_CUDA)
        f->question = question_about(m, lacks_code ? !targets.archs.count : !m->libcuda_version,
                                     strings_have(programs, "torch"));
}
