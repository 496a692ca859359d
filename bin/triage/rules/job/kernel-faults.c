#include "kernel-faults.h"

#include "addresses.h"
#include "catalog/codes.h"
#include "catalog/exceptions.h"
#include "diagnose/evidence.h"
#include "failure-advice.h"
#include "guarded.h"
#include "model/gpus.h"
#include "triage/model/kernel-faults.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME_IN_SUMMARY = 80, MOST_PROCESSES_SHOWN = 16, MOST_KERNELS_SHOWN = 8 };

/* "ns::kernel<...>(...)": a library's kernel can have a name of thousands of characters. */
static const char *short_name(const char *name)
{
    if (strlen(name) <= LONGEST_NAME_IN_SUMMARY)
        return name;
    name = text_replace(name, "(anonymous namespace)::", "");
    size_t length = strcspn(name, "<(");
    if (!name[length])
        return name;
    return text_format("%.*s%s(...)", (int)length, name, name[length] == '<' ? "<...>" : "");
}

static const char *culprit_of(const struct kernel_fault *fault)
{
    const char *function = fault->place.function;
    if (*fault->kernel)
        return text_format("kernel %s", short_name(fault->kernel));
    /* That is a lambda, which has no name. */
    if (*function && !strstr(function, "operator()"))
        return text_format("GPU function %s", short_name(function));
    return "a kernel";
}

static const struct gpu *gpu_of(const struct kernel_fault *fault)
{
    const char *address = fault->gpu_address;
    const char *slot = text_format(":%s.", fault_text(fault, FACT_CORE_N_BUS_SLOT));
    const struct gpu *found = NULL;
    FOR_EACH_GPU (fault->m, gpu) {
        if (*address ? strcasecmp(gpu->address, address) != 0 : !strstr(gpu->address, slot))
            continue;
        /* A core has no PCI domain, and some clouds tell their GPUs apart by nothing else. */
        if (found)
            return NULL;
        found = gpu;
    }
    return found;
}

static const char *process_of(const struct kernel_fault *fault)
{
    const char *rank = fault_text(fault, FACT_FAULT_N_RANK);
    return text_format("%s%s", fault_text(fault, FACT_FAULT_N_PID),
                       *rank ? text_format(" (rank %s)", rank) : "");
}

static void add_place(const struct kernel_fault *fault, struct finding *f)
{
    struct strings parts = {0};
    const struct gpu *gpu = gpu_of(fault);
    const char *function = fault->place.function;
    if (*fault->place.line)
        strings_add(&parts, "at %s", fault->place.line);
    if (gpu || *fault_text(fault, FACT_CORE_N_GPU))
        strings_add(&parts, "on %s", gpu ? gpu_label(gpu) : fault_text(fault, FACT_CORE_N_GPU));
    if (*fault_text(fault, FACT_FAULT_N_PID))
        strings_add(&parts, "in process %s", process_of(fault));
    if (parts.count)
        finding_evidence(f, "%s", text_join(parts, ", "));
    if (*fault->place.inlined_into)
        finding_evidence(f, "inlined at %s", fault->place.inlined_into);
    if (*function && !strstr(culprit_of(fault), function))
        finding_evidence(f, "in the function %s", function);
}

static void add_threads(const struct kernel_fault *fault, struct finding *f)
{
    const char *first = fault_text(fault, FACT_FAULT_N_FIRST_THREAD),
               *last = fault_text(fault, FACT_FAULT_N_LAST_THREAD);
    if (!*first) {
        if (fault->core != NOT_KNOWN && *fault->kernel)
            finding_evidence(f, "the warp had exited, so its block and thread are not known");
        return;
    }
    const char *threads = text_equals(first, last)
                              ? text_format("thread (%s)", first)
                              : text_format("among threads (%s) to (%s)", first, last);
    finding_evidence(f, "in block (%s), %s", fault_text(fault, FACT_FAULT_N_BLOCK), threads);
    if (*fault_text(fault, FACT_CORE_N_GRID_SIZE))
        finding_evidence(f, "the launch had (%s) blocks of (%s) threads",
                         fault_text(fault, FACT_CORE_N_GRID_SIZE),
                         fault_text(fault, FACT_CORE_N_BLOCK_SIZE));
}

static void add_kernel(const struct kernel_fault *fault, struct finding *f)
{
    const char *assertion = strstr(fault_text(fault, FACT_FAULT_N_ASSERTION), "Assertion `");
    if (assertion)
        finding_evidence(f, "the driver printed: %s", assertion);
    if (!text_equals(short_name(fault->kernel), fault->kernel))
        finding_evidence(f, "its full name is %s", fault->kernel);
}

static int compare_lines(const void *first, const void *second)
{
    return strverscmp(*(const char *const *)first, *(const char *const *)second);
}

/* "solver.cu:9 or 12" */
static const char *lines_of(const struct candidate *candidate)
{
    struct strings lines = {0};
    FOR_EACH (place, *candidate) {
        const char *line = *place->inlined_into ? place->inlined_into : place->line;
        if (!strings_have(lines, line))
            ARRAY_ADD(lines, line);
    }
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, compare_lines);
    for (size_t i = lines.count; i-- > 1;) {
        const char *colon = strrchr(lines.items[i], ':');
        if (colon && strncmp(lines.items[i], lines.items[i - 1], colon + 1 - lines.items[i]) == 0)
            lines.items[i] = colon + 1;
    }
    return text_join(lines, " or ");
}

/* How the kernel was told, or which kernels it may have been. */
static void add_candidates(const struct kernel_fault *fault, struct finding *f)
{
    if (fault->kernel_is_inferred) {
        if (!*fact_text(fault->m, FACT_GUARD_MODE))
            finding_evidence(
                f, "found by elimination: no other unfinished %s can cause this kind of fault",
                fault->line_is_inferred ? "kernel or line" : "kernel");
        if (!*fault->place.line && fault->candidates.items[0].count)
            finding_evidence(f, "the line is %s", lines_of(fault->candidates.items));
    }
    if (*fault->kernel || *fault->place.line || !fault->candidates.count)
        return;
    finding_evidence(f, fault->knows_all_candidates
                            ? "it is one of these kernels, latest first:"
                            : "it may be one of these kernels, latest first, or an earlier one:");
    FOR_EACH (candidate, fault->candidates) {
        if (candidate - fault->candidates.items == MOST_KERNELS_SHOWN) {
            finding_evidence(f, "  and %zu more", fault->candidates.count - MOST_KERNELS_SHOWN);
            break;
        }
        finding_evidence(f, "  %s%s%s", short_name(candidate->kernel),
                         candidate->count ? ", at " : "", lines_of(candidate));
    }
}

static bool is_same_fault(const struct kernel_fault *fault, const struct kernel_fault *other)
{
    return text_equals(fault->exception, other->exception) &&
           text_equals(fault->kernel, other->kernel) &&
           text_equals(fault->place.function, other->place.function) &&
           text_equals(fault->place.line, other->place.line) &&
           text_equals(fault_text(fault, FACT_FAULT_N_GUARDED_MADE),
                       fault_text(other, FACT_FAULT_N_GUARDED_MADE));
}

static bool is_same_process(const struct kernel_fault *fault, const struct kernel_fault *other)
{
    const char *pid = fault_text(fault, FACT_FAULT_N_PID);
    return *pid && text_equals(pid, fault_text(other, FACT_FAULT_N_PID));
}

static void add_repeats(const struct kernel_fault *fault, struct kernel_faults all,
                        struct finding *f)
{
    struct strings processes = {0};
    int count = 0;
    FOR_EACH (other, all)
        if (other > fault && is_same_fault(fault, other) && !is_same_process(fault, other) &&
            count++ < MOST_PROCESSES_SHOWN && *fault_text(other, FACT_FAULT_N_PID))
            ARRAY_ADD(processes, process_of(other));
    if (count > MOST_PROCESSES_SHOWN && processes.count)
        strings_add(&processes, "and %d more", count - MOST_PROCESSES_SHOWN);
    if (count)
        finding_evidence(f, "the same in %d more process%s%s%s", count, count > 1 ? "es" : "",
                         processes.count ? ": " : "", text_join(processes, ", "));
}

static void add_fix(const struct kernel_fault *fault, const struct failure *failure,
                    const char *for_address, struct finding *f)
{
    const struct exception_kind *kind = exception_find(fault->exception);
    if (for_address)
        finding_fix(f, "%s", for_address);
    else if (kind && kind->code == failure->lead.symptom_code && *failure->lead.summary &&
             !*fault_text(fault, FACT_FAULT_N_PAGE) && says_more_than_code(&failure->lead))
        add_message_advice(&failure->lead, f);
    else
        finding_fix(f, "%s", kind ? kind->fix : "Run the program under compute-sanitizer.");
}

/* What would tell more. */
static void add_next_step(const struct kernel_fault *fault, struct finding *f)
{
    bool has_line = *fault->place.line, is_recorded = fault->core == NOT_KNOWN;
    if (*fault_text(fault, FACT_FAULT_N_SLACK_ADDRESS) && !has_line)
        finding_fix(f, "For the exact place, build with nvcc -lineinfo, and give --guard=exact.");
    else if (runs_python(fault->m) && (!has_line || *fault_text(fault, FACT_FAULT_N_ASSERTION)))
        finding_fix(f,
                    "With CUDA_LAUNCH_BLOCKING=1, the traceback shows the call that launched it%s.",
                    *fault->kernel ? "" : ", and the kernel is named");
    else if (has_line || text_equals(fault->exception, "4"))
        return;
    else if (is_recorded && (!*fault->kernel || fault->kernel_is_inferred))
        finding_fix(f, "For the exact place, build with nvcc -lineinfo, and give --keep-core.");
    else
        finding_fix(f, "To see the line too, build with nvcc -lineinfo, which does not slow it.");
}

static const char *summary_of(const struct kernel_fault *fault)
{
    const struct exception_kind *kind = exception_find(fault->exception);
    if (kind)
        return text_format("%s %s", culprit_of(fault), kind->predicate);
    if (*fault->exception)
        return text_format("%s raised the GPU's exception %s", culprit_of(fault), fault->exception);
    return text_format("%s stopped with the GPU's warp error %s", culprit_of(fault),
                       fault_text(fault, FACT_FAULT_N_WARP_ERROR));
}

static struct finding *report_fault(const struct kernel_fault *fault, struct kernel_faults all,
                                    const struct failure *failure, struct findings *findings)
{
    const struct gpu *gpu = gpu_of(fault);
    struct finding *f =
        finding_add(findings, CAUSE_KERNEL_FAULT, gpu ? subject_gpu(gpu->address) : subject_host(),
                    "%s", summary_of(fault));
    add_place(fault, f);
    bool is_guarded = explain_guarded_fault(fault, culprit_of(fault), f);
    const char *fix_for_address = is_guarded ? NULL : add_address(fault, f);
    add_threads(fault, f);
    add_kernel(fault, f);
    add_candidates(fault, f);
    add_repeats(fault, all, f);
    if (!is_guarded)
        add_fix(fault, failure, fix_for_address, f);
    add_next_step(fault, f);
    if (failure->was_ignored) {
        f->severity = SEVERITY_WARNING;
        finding_evidence(f, "the command still ended with status 0, so its results may be wrong");
    }
    return f;
}

static bool is_first_of_its_kind(const struct kernel_fault *fault, struct kernel_faults all)
{
    FOR_EACH (earlier, all)
        if (earlier < fault && is_same_fault(fault, earlier))
            return false;
    return true;
}

static void add_xid(const struct machine *m, struct finding *f)
{
    const struct log_line *latest = NULL;
    FOR_EACH (line, m->log)
        if (xid_blames_command(m, line))
            latest = line;
    add_log_evidence(f, latest);
}

static const char *why_not_named(const struct machine *m, const struct failure *failure)
{
    if (*fact_text(m, FACT_RUN_NO_CORE))
        return fact_text(m, FACT_RUN_NO_CORE);
    if (failure->was_lost)
        return "the program destroyed its context first, saw no error, and exited with 0";
    return "cuda-triage cannot watch a process that runs under a debugger or profiler, in a "
           "container or on another host, or that has replaced LD_LIBRARY_PATH";
}

static struct finding *report_unnamed(const struct machine *m, const struct failure *failure,
                                      struct findings *findings)
{
    bool is_told = code_is_kernel_fault(failure->lead.symptom_code) && *failure->lead.summary;
    struct finding *f =
        finding_add(findings, CAUSE_KERNEL_FAULT, subject_host(), "a kernel faulted%s",
                    is_told ? text_format(": %s", failure->lead.summary) : "");
    add_failure_evidence(failure, f);
    add_xid(m, f);
    if (!failure->has_fault)
        finding_evidence(f, "the kernel is not named: %s", why_not_named(m, failure));
    if (is_told)
        add_message_advice(&failure->lead, f);
    else
        finding_fix(f, "Run the program under compute-sanitizer.");
    return f;
}

static void add_core_files(const struct machine *m, struct finding *f)
{
    for (int i = 0; i < snapshot_count(m->snapshot, FACT_CORE_N_EXCEPTION); i++) {
        const char *problem = fact_text(m, key_at(FACT_CORE_N_PROBLEM, i));
        const char *path = fact_text(m, key_at(FACT_CORE_N_PATH, i));
        if (*problem)
            finding_evidence(f, "a GPU core dump could not be read: %s", problem);
        else if (text_equals(fact_text(m, key_at(FACT_CORE_N_EXCEPTION, i)), "0") &&
                 core_shows_fault(m, i))
            finding_evidence(
                f,
                "a GPU core dump shows no faulting kernel, which happens when a copy is at fault");
        if (*path)
            finding_evidence(f, "the core dump is kept in %s", path);
    }
    if (fact_int(m, FACT_RUN_UNREAD_CORES) > 0)
        finding_evidence(f, "%d later core dumps were not read",
                         fact_int(m, FACT_RUN_UNREAD_CORES));
    if (fact_int(m, FACT_RUN_UNREAD_FAULTS) > 0)
        finding_evidence(f, "%d later faults were not read", fact_int(m, FACT_RUN_UNREAD_FAULTS));
}

struct finding *report_kernel_faults(const struct machine *m, const struct failure *failure,
                                     struct findings *findings)
{
    struct finding *first = NULL;
    struct kernel_faults faults = kernel_faults_read(m);
    FOR_EACH (fault, faults) {
        if (!is_first_of_its_kind(fault, faults))
            continue;
        struct finding *f = report_fault(fault, faults, failure, findings);
        first = first ? first : f;
    }
    if (!first)
        first = report_unnamed(m, failure, findings);
    add_core_files(m, first);
    return first;
}
