/* Which libcuda loads, if any, and whether it suits the kernel module. */
#include "model/libcuda.h"
#include "diagnose/remedies/driver-parts.h"
#include "diagnose/remedies/library-path.h"
#include "diagnose/rules/list.h"
#include "model/device-files.h"
#include "model/workers.h"

#include <string.h>

static void judge_libcuda_stub(const struct machine *m, struct findings *findings)
{
    if (!libcuda_is_stub(m))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_LIBCUDA_STUB, subject_file(m->libcuda.file),
                    "the toolkit's link-time stub is loaded in place of the driver's libcuda");
    /* Where no driver could be used anyway, the stub is often there on purpose. */
    bool lacks_module =
        m->module_was_checked && !m->loaded.is_present && !m->on_wsl && !m->on_jetson;
    if (lacks_module || container_has_no_gpu_file(m))
        f->severity = SEVERITY_WARNING;
    finding_evidence(f, "libcuda.so.1 is %s", m->libcuda.file);
    advise_removing_library(m, &m->libcuda, f);
}

static bool limit_stops_loading(const struct machine *m)
{
    return strstr(m->libcuda_error, "Too many open") ||
           (strstr(m->libcuda_error, "failed to map") &&
            fact_number(m, FACT_LIMIT_ADDRESS_SPACE) > 0);
}

/* The copy that the loader's message names, or else the first that it would try. */
static const struct library *rejected_copy(const struct machine *m)
{
    FOR_EACH (copy, m->copies)
        if (text_starts_with(m->libcuda_error, copy->path))
            return copy;
    return m->copies.items;
}

/* The host's file is sound, and to remove it would leave the container with none. */
static void explain_old_image(const char *path, struct finding *f)
{
    f->summary = text_format("%s needs a newer glibc than this container's", path);
    finding_fix(f, "Use a newer image, whose glibc is at least that of the host.");
}

static void judge_libcuda_corrupt(const struct machine *m, struct findings *findings)
{
    const struct worker_record *worker = worker_named(m, "cuda");
    bool has_no_calls = *m->libcuda.path && !*fact_text(m, FACT_LIBCUDA_VERSION_CODE) &&
                        (m->call_code || text_equals(worker->end, "done"));
    bool crashed_loader = worker_crashed(worker) && text_equals(worker->step, "loading libcuda");
    bool was_rejected = *m->libcuda_error && !libcuda_is_absent(m) && !limit_stops_loading(m);
    if (!has_no_calls && !crashed_loader && !was_rejected)
        return;
    const struct library *culprit = has_no_calls ? &m->libcuda : rejected_copy(m);
    const char *path = culprit ? culprit->path : "libcuda.so.1";
    struct finding *f =
        finding_add(findings, CAUSE_LIBCUDA_CORRUPT, subject_file(path), "%s is %s", path,
                    culprit && culprit->size == 0 ? "an empty file" : "not a library that works");
    if (has_no_calls)
        finding_evidence(f, "it has none of CUDA's functions");
    else
        finding_evidence(f, "%s",
                         crashed_loader ? "loading it crashed the process" : m->libcuda_error);
    if (m->in_container && strstr(m->libcuda_error, "GLIBC_"))
        explain_old_image(path, f);
    else if (culprit && !text_equals(culprit->origin, "system"))
        advise_removing_library(m, culprit, f);
    else if (m->in_container)
        finding_fix(f, "Delete it from the image, so that the runtime can mount the host's.");
    else
        advise_libcuda(m, true, f);
    if (m->in_container)
        f->who = WHO_USER;
}

static void judge_wsl_linux_driver(const struct machine *m, struct findings *findings)
{
    /* Windows' own file has no release in its name, wherever a container mounts it. */
    if (!m->on_wsl || m->init_code == 0 || !*m->libcuda.release ||
        text_starts_with(m->libcuda.file, "/usr/lib/wsl/"))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_WSL_LINUX_DRIVER, subject_host(),
                    "a Linux driver's libcuda hides the one that Windows gives to WSL");
    finding_evidence(f, "libcuda.so.1 is %s, and not in /usr/lib/wsl/lib", m->libcuda.file);
    advise_searching_first("/usr/lib/wsl/lib", f);
    finding_fix(
        f,
        "For a lasting fix, remove the Linux driver's packages; WSL needs only cuda-toolkit-X-Y.");
}

static void judge_libcuda_off_path(const struct machine *m, struct findings *findings)
{
    const struct library *copy = unfound_libcuda(m);
    if (!copy)
        return;
    const char *directory = text_shell_word(directory_of(copy->path));
    struct finding *f = finding_add(findings, CAUSE_LIBCUDA_OFF_PATH, subject_host(),
                                    "libcuda is installed where the loader does not look");
    finding_evidence(f, "libcuda.so.1 is not found, but there is %s", copy->path);
    if (text_equals(copy->origin, "system") || *copy->origin == '/') {
        f->who = m->in_container ? WHO_USER : WHO_ADMIN;
        finding_fix(f, "The loader's links or cache are out of date: sudo ldconfig");
        return;
    }
    if (!text_equals(basename(copy->path), "libcuda.so.1"))
        finding_fix(f, "Make its links: sudo ldconfig -n %s", directory);
    /* NixOS keeps the driver there by design, and its programs know that. */
    if (!m->in_container && !text_starts_with(copy->path, "/run/opengl-driver/")) {
        f->who = WHO_ADMIN;
        finding_fix(f, "echo %s | sudo tee -a /etc/ld.so.conf.d/libcuda.conf && sudo ldconfig",
                    directory);
    }
    advise_searching_first(directory_of(copy->path), f);
}

static void judge_libcuda_missing(const struct machine *m, struct findings *findings)
{
    /* On these hosts, only containers or guests use CUDA. */
    if (m->has_operator_driver || m->is_vgpu_host)
        return;
    if (!libcuda_is_absent(m) || unfound_libcuda(m) || m->in_container ||
        !(m->loaded.is_present || m->on_disk.is_present || m->on_jetson))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_LIBCUDA_MISSING, subject_host(),
                    "the driver's kernel module is installed, but its libcuda is not");
    finding_evidence(f, "%s", m->libcuda_error);
    bool has_broken_link = false;
    FOR_EACH (copy, m->copies) {
        if (!*copy->file)
            finding_evidence(f, "%s is a broken link", copy->path);
        has_broken_link |= !*copy->file;
    }
    advise_libcuda(m, has_broken_link, f);
}

void judge_libcuda(const struct machine *m, struct findings *findings)
{
    judge_libcuda_stub(m, findings);
    judge_libcuda_corrupt(m, findings);
    judge_wsl_linux_driver(m, findings);
    judge_libcuda_off_path(m, findings);
    judge_libcuda_missing(m, findings);
}
