/* The user's toolkit, and the runtimes in a program, against the driver. */
#include "catalog/codes.h"
#include "catalog/versions.h"
#include "diagnose/rules/list.h"
#include "model/job.h"

#include <string.h>

static void advise_older_cuda(const struct machine *m, struct finding *f, const char *verb,
                              int too_new)
{
    int major = cuda_major(m->libcuda_version), branch = cuda_oldest_branch(too_new);
    finding_evidence(f, "libcuda %s%ssupports CUDA %s, and so runs programs from any %d.x",
                     m->libcuda.release, *m->libcuda.release ? " " : "",
                     cuda_version_text(m->libcuda_version), major);
    finding_fix(f, "%s CUDA %s, or any %d.x.", verb, cuda_version_text(m->libcuda_version), major);
    if (branch && release_branch(m->loaded.release) >= branch)
        finding_fix(f, "Or use the libcuda of the loaded driver, %s, which is new enough.",
                    m->loaded.release);
    else if (branch)
        finding_fix(f, "Or have the admin install driver %d or later.", branch);
}

/* A program and the library each carry a runtime, and either may be the one that is too new. */
static void judge_runtimes(const struct machine *m, struct findings *findings)
{
    int driver = cuda_major(m->libcuda_version);
    int callers = fact_int(m, FACT_CALL_CALLER_RUNTIME), ours = fact_int(m, FACT_CALL_RUNTIME);
    bool callers_is = cuda_major(callers) > driver, ours_is = cuda_major(ours) > driver;
    if (m->call_code != CODE_INSUFFICIENT_DRIVER || !driver)
        return;
    const char *summary = "this program's CUDA runtime is likely too new for the driver";
    const char *verb = "Rebuild the program with";
    if (callers_is && ours_is) {
        summary = text_format(
            "this program (CUDA %s) and libcuvet (CUDA %s) are both too new for the driver",
            cuda_version_text(callers), cuda_version_text(ours));
        verb = "Rebuild both with";
    } else if (ours_is) {
        summary = text_format("libcuvet was built with CUDA %s, which is too new for the driver",
                              cuda_version_text(ours));
        verb = "Use a build of cuvet from";
    } else if (callers_is) {
        summary =
            text_format("this program was built with CUDA %s, which is too new for the driver",
                        cuda_version_text(callers));
    } else if (m->init_code != 0) {
        return;
    }
    struct finding *f = finding_add(findings, CAUSE_TOOLKIT_TOO_NEW, subject_host(), "%s", summary);
    advise_older_cuda(m, f, verb, ours_is ? ours : callers);
}

static void judge_toolkit_too_new(const struct machine *m, struct findings *findings)
{
    if (m->call_code || !m->libcuda_version || m->toolkit_version <= m->libcuda_version)
        return;
    const char *toolkit = cuda_version_text(m->toolkit_version);
    bool is_major_ahead = cuda_major(m->toolkit_version) > cuda_major(m->libcuda_version);
    struct finding *f;
    if (is_major_ahead && job_needs_no_toolkit(m)) {
        f = finding_add(
            findings, CAUSE_TOOLKIT_TOO_NEW, subject_host(),
            "your toolkit, CUDA %s, is too new for the driver, but the job does not use it",
            toolkit);
        f->severity = SEVERITY_NOTE;
        finding_fix(
            f,
            "Nothing needs to be done unless you compile. For that, load or install any CUDA %d.x.",
            cuda_major(m->libcuda_version));
    } else if (is_major_ahead) {
        f = finding_add(findings, CAUSE_TOOLKIT_TOO_NEW, subject_host(),
                        "programs built with your toolkit, CUDA %s, are too new for the driver",
                        toolkit);
        advise_older_cuda(m, f, "Load or install", m->toolkit_version);
    } else {
        f = finding_add(
            findings, CAUSE_TOOLKIT_TOO_NEW, subject_host(),
            "your toolkit, CUDA %s, is newer than the driver's %s: its machine code runs, "
            "and its PTX does not",
            toolkit, cuda_version_text(m->libcuda_version));
        f->severity = SEVERITY_NOTE;
        finding_fix(f, "Build with the -arch that cuda-devinfo shows.");
    }
    if (*fact_text(m, FACT_TOOLKIT_ROOT))
        finding_evidence(f, "the toolkit is at %s", fact_text(m, FACT_TOOLKIT_ROOT));
}

static void judge_toolkit_not_on_path(const struct machine *m, struct findings *findings)
{
    const char *nvcc = fact_text(m, FACT_TOOLKIT_OTHER_NVCC),
               *module = fact_text(m, FACT_TOOLKIT_MODULEFILE);
    if (*fact_text(m, FACT_PROGRAM_NVCC) || (!*nvcc && !*module) || m->judges_node_only)
        return;
    struct finding *f = finding_add(findings, CAUSE_TOOLKIT_NOT_ON_PATH, subject_host(),
                                    "a CUDA toolkit is installed, but nvcc is not on PATH");
    finding_evidence(f, "there is %s", *module ? module : nvcc);
    if (*module)
        finding_fix(f, "module load %s", text_shell_word(basename(module)));
    else
        finding_fix(f, "export PATH=%s:$PATH",
                    text_shell_word(text_format("%.*s", (int)(basename(nvcc) - nvcc) - 1, nvcc)));
}

void judge_toolkit(const struct machine *m, struct findings *findings)
{
    judge_runtimes(m, findings);
    judge_toolkit_too_new(m, findings);
    judge_toolkit_not_on_path(m, findings);
}
