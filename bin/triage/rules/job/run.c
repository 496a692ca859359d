/* Joins a command's failure with what the other rules found, so that one cause leads. */
#include "run.h"

#include "catalog/causes.h"
#include "catalog/codes.h"
#include "diagnose/precedence.h"
#include "failure-advice.h"
#include "failure.h"
#include "kernel-faults.h"
#include "memory.h"
#include "triage/rules/list.h"
#include "triage/rules/site/site.h"

#include <string.h>
#include <sys/param.h>

static bool is_kernel_fault(const struct failure *failure)
{
    return failure->has_fault || code_is_kernel_fault(failure->lead.symptom_code);
}

static bool is_broken_hardware(const struct finding *f)
{
    return f->severity == SEVERITY_ERROR && cause_is_broken_hardware(f->cause);
}

static bool accounts_for(const struct finding *f, const struct failure *failure)
{
    return !is_kernel_fault(failure) && finding_explains_message(f, &failure->lead);
}

/* What did not cause this failure is left to a plain check, unless the admin must hear of it. */
static void set_aside(struct finding *f, bool may_be_the_cause)
{
    if (may_be_the_cause || f->subject.kind == SUBJECT_JOB || is_broken_hardware(f))
        return;
    bool is_for_admin = f->who == WHO_ADMIN && f->severity == SEVERITY_ERROR;
    f->severity = is_for_admin ? SEVERITY_WARNING : SEVERITY_NOTE;
}

/* A kernel that is right can fault on a GPU that is not. */
static void doubt_kernels(struct findings *findings)
{
    FOR_EACH_FINDING (hardware, findings) {
        FOR_EACH_FINDING (f, findings) {
            if (f->cause != CAUSE_KERNEL_FAULT || !is_broken_hardware(hardware))
                continue;
            if (!subjects_overlap(hardware->subject, f->subject))
                continue;
            f->severity = SEVERITY_WARNING;
            finding_evidence(f, "the GPU's own fault may have caused this; try another GPU first");
        }
    }
}

/* Returns the first finding that explains the failure, or NULL. Each that does becomes an error. */
static struct finding *mark_causes(const struct failure *failure, struct findings *findings)
{
    bool is_explained = false;
    FOR_EACH_FINDING (f, findings)
        is_explained |= accounts_for(f, failure);
    bool is_open = !is_explained && failure_needs_probe(failure) && failure->lead.who != WHO_USER;

    struct finding *lead = NULL;
    FOR_EACH_FINDING (f, findings) {
        if (!accounts_for(f, failure)) {
            set_aside(f, is_open && f->severity == SEVERITY_WARNING);
            continue;
        }
        f->severity = SEVERITY_ERROR;
        if (!lead || finding_precedes(f, lead))
            lead = f;
    }
    return lead;
}

static void report_fallback(const struct finding *cause, struct findings *findings)
{
    FOR_EACH_FINDING (f, findings)
        f->severity = SEVERITY_NOTE;
    struct finding *f = finding_add(findings, CAUSE_RAN_ON_CPU, subject_host(),
                                    "a framework fell back to the CPU: %s", cause->summary);
    f->who = cause->who;
    f->message_id = cause->message_id;
    FOR_EACH (line, cause->evidence)
        finding_evidence(f, "%s", *line);
    FOR_EACH (line, cause->fix)
        finding_fix(f, "%s", *line);
}

static bool wants_no_gpu(const struct machine *m)
{
    const char *selection = fact_variable(m, "CUDA_VISIBLE_DEVICES");
    return !m->gpu_count || m->job_lacks_gpu ||
           (selection && text_has_form(selection, "|-1|none|void|nodevfiles"));
}

void judge_run(const struct machine *m, struct findings *findings)
{
    if (!m->is_of_a_run)
        return;
    struct failure failure = failure_read(m);
    if (failure.outcome == OUTCOME_UNRELATED)
        return;
    struct finding *lead = mark_causes(&failure, findings);
    /* A program may well ask for a GPU where none is meant to be. */
    if (failure.outcome == OUTCOME_REFUSED_GPU && (!lead || wants_no_gpu(m))) {
        FOR_EACH_FINDING (f, findings)
            f->severity = SEVERITY_NOTE;
        return;
    }
    if (lead) {
        add_failure_evidence(&failure, lead);
    } else if (is_kernel_fault(&failure)) {
        lead = report_kernel_faults(m, &failure, findings);
        doubt_kernels(findings);

    } else if (failure.lead.symptom_code == CODE_OUT_OF_MEMORY) {
        lead = report_memory(m, &failure, findings);
    } else {
        lead = report_failure(m, &failure, findings);
    }
    if (failure.outcome == OUTCOME_IGNORED_REFUSAL) {
        FOR_EACH_FINDING (f, findings)
            f->severity = MIN(f->severity, SEVERITY_WARNING);
        finding_evidence(
            lead, "the command continued without reporting it%s, so its results may be wrong",
            fact_int(m, FACT_RUN_STATUS) ? "" : " and ended with status 0");
    }
    long long dropped = fact_number(m, FACT_RUN_SKIMMED_BYTES);
    if (dropped > 0)
        finding_evidence(lead, "%s from the middle of its output was not read in full",
                         text_bytes(dropped));
    if (failure.outcome == OUTCOME_RAN_ON_CPU || failure.outcome == OUTCOME_REFUSED_GPU) {
        lead->fix = site_fix(m->snapshot, cause_id(lead->cause), lead->fix);
        report_fallback(lead, findings);
    }
}

/* What follows a verdict that does not blame this node. */
static const char *say_of_node(const struct machine *m, const struct findings *findings)
{
    FOR_EACH_FINDING (f, findings)
        if (is_broken_hardware(f))
            return text_format(" The node, %s, also has a fault for its admin.",
                               fact_text(m, FACT_HOST));
    FOR_EACH_FINDING (f, findings)
        if (f->who == WHO_ADMIN && f->severity != SEVERITY_NOTE && f->cause != CAUSE_NODE_SUSPECTED)
            return "";
    FOR_EACH (worker, m->workers)
        if (!text_equals(worker->end, "done"))
            return text_format(" The check of %s did not finish.", fact_text(m, FACT_HOST));
    return m->gpu_count ? text_format(" No fault was seen on %s.", fact_text(m, FACT_HOST)) : "";
}

/* Broken hardware stays an error even where it cannot have caused the failure. */
static const struct finding *blamed_error(const struct failure *failure,
                                          const struct findings *findings)
{
    const struct finding *first = NULL, *bystander = NULL;
    FOR_EACH_FINDING (f, findings) {
        if (f->severity != SEVERITY_ERROR)
            continue;
        if (is_broken_hardware(f) && !accounts_for(f, failure))
            bystander = f;
        else if (f->who == WHO_ADMIN)
            return f;
        else if (!first)
            first = f;
    }
    bool is_unexplained =
        !first || (first->cause == CAUSE_COMMAND_FAILED && failure->lead.symptom_code);
    return bystander && is_unexplained ? bystander : first;
}

static const char *blame_of(const struct finding *error)
{
    if (error->cause == CAUSE_COMMAND_FAILED)
        return "It is not known what is at fault.";
    if (error->cause == CAUSE_GUARD_MISALIGNED)
        return "The program itself may be correct.";
    if (error->who == WHO_AUTHOR)
        return "The program is at fault.";
    return "The job's environment is at fault.";
}

const char *conclude_run(const struct machine *m, const struct findings *findings)
{
    if (!*fact_text(m, FACT_RUN_STATUS))
        return "";
    if (*fact_text(m, FACT_RUN_STALL_SECONDS))
        return text_format("The command was ended, since it made no progress for %s.",
                           text_duration(fact_int(m, FACT_RUN_STALL_SECONDS)));
    struct failure failure = failure_read(m);
    if (failure.outcome != OUTCOME_FAILED)
        return "";
    const struct finding *error = blamed_error(&failure, findings);
    if (error && error->who == WHO_ADMIN)
        return text_format("The node, %s, is at fault.", fact_text(m, FACT_HOST));
    if (error)
        return text_format("%s%s", blame_of(error), say_of_node(m, findings));
    if (failure.lead.who == WHO_ADMIN)
        return text_format("A node is suspected.%s", say_of_node(m, findings));
    return "";
}
