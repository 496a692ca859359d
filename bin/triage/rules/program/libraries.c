/* Libraries that are missing, damaged, hidden or of the wrong version: one finding of each kind. */
#include "libraries.h"

#include "triage/remedies/library-advice.h"

static bool lacks_symbols(const struct job_fault *fault)
{
    return fault_is(fault, FAULT_SYMBOL) || fault_is(fault, FAULT_VERSION);
}

static bool is_for_another_torch(const struct library_problem *problem)
{
    const struct job_package *torch = job_package(&problem->check->job, "torch");
    if (!problem->package || !problem->package->is_extension || !torch ||
        fault_hides_a_better_copy(problem->fault))
        return false;
    if (is_torch_library(problem->fault->library) || lacks_symbols(problem->fault))
        return true;
    int major = cuda_library_major(problem->fault->library);
    return fault_is(problem->fault, FAULT_MISSING) && major && major != cuda_major(torch->cuda);
}

static enum cause cause_of(const struct library_problem *problem)
{
    if (fault_is(problem->fault, FAULT_DAMAGED))
        return CAUSE_LIBRARY_DAMAGED;
    if (is_for_another_torch(problem))
        return CAUSE_EXTENSION_MISMATCH;
    if (fault_is(problem->fault, FAULT_MISSING) || fault_is(problem->fault, FAULT_UNSEARCHED))
        return CAUSE_LIBRARY_MISSING;
    if (fault_is(problem->fault, FAULT_OVERWRITTEN))
        return CAUSE_PACKAGE_CONFLICT;
    return fault_hides_a_better_copy(problem->fault) ? CAUSE_LIBRARY_SHADOWED
                                                     : CAUSE_LIBRARY_MISMATCH;
}

static enum severity severity_of(const struct job_fault *fault)
{
    if (fault_is(fault, FAULT_UNSEARCHED))
        return SEVERITY_NOTE;
    if (fault->is_optional || fault_is(fault, FAULT_OVERWRITTEN))
        return SEVERITY_WARNING;
    /* Frameworks refuse a cuDNN that is older than their own, and merely risk the others. */
    if (fault_is(fault, FAULT_OLDER) && !text_starts_with(fault->library, "libcudnn"))
        return SEVERITY_WARNING;
    return SEVERITY_ERROR;
}

static const char *predicate_of(const struct library_problem *problem, enum cause cause)
{
    const struct job_fault *fault = problem->fault;
    if (cause == CAUSE_EXTENSION_MISMATCH && fault_is(fault, FAULT_VERSION))
        return text_format("was built for a newer %s than it loads", fault->library);
    if (cause == CAUSE_EXTENSION_MISMATCH)
        return text_format("was not built for the installed %s",
                           package_description(job_package(&problem->check->job, "torch")));
    if (fault_is(fault, FAULT_UNSEARCHED))
        return "needs libraries that are only in NVIDIA's wheels, and does not look there by "
               "itself";
    if (cause == CAUSE_LIBRARY_MISSING)
        return text_format("needs %s, which is not found", fault->library);
    if (cause == CAUSE_LIBRARY_DAMAGED)
        return text_format("needs %s, which cannot be loaded", fault->library);
    if (cause == CAUSE_PACKAGE_CONFLICT)
        return text_format("uses %s, which wheels for two CUDAs have both installed",
                           fault->library);
    if (cause == CAUSE_LIBRARY_SHADOWED)
        return text_format("loads the wrong %s, which hides the right one", fault->library);
    if (!*fault->library)
        return "needs a symbol that none of its libraries defines";
    return text_format("needs another version of %s than it loads", fault->library);
}

static const char *reason_for(const struct job_copy *copy)
{
    if (*copy->origin_file)
        return text_format("the %s of %s", copy->origin, copy->origin_file);
    if (*copy->module)
        return text_format("%s, which the module %s sets", copy->origin, copy->module);
    if (text_equals(copy->origin, ORIGIN_CACHE) || text_equals(copy->origin, ORIGIN_SYSTEM))
        return "the system's library path";
    return text_equals(copy->origin, ORIGIN_PACKAGE) ? "the package's own search" : copy->origin;
}

static void add_symbol_evidence(struct finding *f, const struct job_fault *fault)
{
    const char *more = fault->count > 1 ? text_format(" and %d more", fault->count - 1) : "";
    if (fault_is(fault, FAULT_VERSION))
        finding_evidence(f, "%s needs the symbol version %s", fault->needed_by, fault->wanted);
    if (*fault->detail)
        finding_evidence(f, "%s needs the symbol %s%s", fault->needed_by, fault->detail, more);
    if (*fault->demangled)
        finding_evidence(f, "that is %s", fault->demangled);
}

static void add_evidence(struct finding *f, const struct job_fault *fault)
{
    const char *path = fault->loaded.path;
    if (fault_is(fault, FAULT_MISSING))
        finding_evidence(f, "%s is not found%s%s", fault->library, *fault->needed_by ? " for " : "",
                         fault->needed_by);
    if (lacks_symbols(fault))
        add_symbol_evidence(f, fault);
    else if (fault_is(fault, FAULT_OLDER))
        finding_evidence(f, "%s is version %s, and %s is asked for", path, fault->detail,
                         fault->wanted);
    else if (fault_is(fault, FAULT_MIXED))
        finding_evidence(f, "%s is version %s, and the rest of cuDNN is %s", path, fault->detail,
                         fault->wanted);
    else if (fault_is(fault, FAULT_OVERWRITTEN))
        finding_evidence(f, "there are %s", text_replace(fault->detail, " ", " and "));
    else if (fault_is(fault, FAULT_UNSEARCHED))
        finding_evidence(f, "it needs %s", path);
    else if (*path)
        finding_evidence(f, "%s %s", path, fault->detail);
    if (f->cause == CAUSE_EXTENSION_MISMATCH && !fault_is(fault, FAULT_VERSION))
        return;
    if (fault->is_lost)
        finding_evidence(f, "%s %s installed %s, but that file is gone", fault->holder,
                         fault->holder_version, fault->library);
    else if (is_packages_own(fault))
        finding_evidence(f, "%s belongs to %s %s", path, fault->holder, fault->holder_version);
    if (is_packages_own(fault))
        return;
    if (*fault->loaded.origin && !fault_is(fault, FAULT_UNSEARCHED))
        finding_evidence(f, "%s is found first, through %s", path, reason_for(&fault->loaded));
    if (*fault->better.path)
        finding_evidence(f, "%s would work, but is %s", fault->better.path,
                         fault_hides_a_better_copy(fault) ? "hidden by it"
                                                          : "not on the search path");
}

/* A missing runtime that is too new for the driver would be no use if it were found. */
static bool is_beside_the_point(const struct library_problem *problem)
{
    int driver = problem->check->targets.driver_cuda;
    return fault_is(problem->fault, FAULT_MISSING) && !problem->check->job.python.was_read &&
           driver && cuda_library_major(problem->fault->library) > cuda_major(driver);
}

static void judge_of_severity(const struct job_check *check, const struct job_package *package,
                              enum severity severity, struct finding **by_cause)
{
    FOR_EACH (fault, check->job.faults) {
        struct library_problem problem = {check, package, fault};
        if (!text_equals(fault->package, package ? package->name : "") ||
            is_beside_the_point(&problem))
            continue;
        if (severity_of(fault) != severity)
            continue;
        enum cause cause = cause_of(&problem);
        if (!by_cause[cause]) {
            by_cause[cause] = finding_add(check->findings, cause, job_subject(check, package),
                                          "%s%s %s", fault->is_optional ? "a part of " : "",
                                          job_label(check, package), predicate_of(&problem, cause));
            by_cause[cause]->severity = severity;
        }
        add_evidence(by_cause[cause], fault);
        advise_on_fault(&problem, by_cause[cause]);
    }
}

/* The gravest fault of each kind gives the finding its summary. */
void judge_libraries(const struct job_check *check, const struct job_package *package)
{
    struct finding *by_cause[BUILT_IN_CAUSES] = {0};
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
        judge_of_severity(check, package, (enum severity)severity, by_cause);
}
