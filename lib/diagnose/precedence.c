#include "precedence.h"

#include "catalog/causes.h"
#include "catalog/codes.h"

#include <stdlib.h>

static bool gives_code(const struct finding *root, int code)
{
    if (cause_gives(root->cause, code))
        return true;
    /* A mere suspicion does not account for a failure of any kind. */
    return root->severity == SEVERITY_ERROR && cause_entry(root->cause)->gives_any;
}

static bool covers(const struct finding *root, const struct finding *symptom)
{
    /* A fault of a card that has no name must not hide a fault of another that has. */
    bool only_tells_of_failure = symptom->symptom_code || symptom->cause == CAUSE_NVML_FAILED;
    if (root->is_of_unnamed_gpu && symptom->subject.kind == SUBJECT_GPU)
        return only_tells_of_failure;
    return subjects_overlap(root->subject, symptom->subject);
}

static bool explains_its_message(const struct finding *root, const struct finding *symptom)
{
    FOR_EACH (group, symptom->groups)
        if (cause_explains_name(root->cause, *group))
            return true;
    return false;
}

static bool is_declared_to_explain(const struct finding *root, const struct finding *symptom)
{
    return explains_its_message(root, symptom) || cause_explains(root->cause, symptom->cause);
}

static bool gives_printed_code(const struct finding *root, int code)
{
    bool may_be_any = !code_find(code) || !code_find(code)->follows_start;
    return cause_gives(root->cause, code) || (may_be_any && cause_entry(root->cause)->gives_any);
}

static bool is_in_job_files(const struct finding *f)
{
    if (f->subject.kind == SUBJECT_FILE)
        return cause_entry(f->cause)->layer == LAYER_ENVIRONMENT;
    return f->subject.kind == SUBJECT_PACKAGE;
}

bool finding_explains_message(const struct finding *root, const struct finding *symptom)
{
    if (symptom->who == WHO_AUTHOR)
        return false;
    bool is_same = root->cause == symptom->cause;
    /* What is only a risk to a plain check has come true once a program prints its message. */
    if (root->severity != SEVERITY_ERROR)
        return root->who != WHO_ADMIN &&
               (is_same ||
                (!cause_is_in(root->cause, GROUP_STOPS_CUDA) &&
                 (strings_have(cause_entry(root->cause)->explains, cause_id(symptom->cause)) ||
                  (root->rests_on_text && explains_its_message(root, symptom)))));
    if (symptom->symptom_code)
        return gives_printed_code(root, symptom->symptom_code);
    if (is_in_job_files(root) && !root->rests_on_text)
        return symptom->who != WHO_ADMIN &&
               (is_same || is_declared_to_explain(root, symptom) ||
                cause_is_in(symptom->cause, GROUP_FOLLOWS_BROKEN_PACKAGE));
    /* A message that names a fault of the user's environment would stay on a sound node. */
    bool names_own_cause =
        symptom->who == WHO_USER && symptom->stage == STAGE_CAUSE && !root->rests_on_text;
    return is_same || (!names_own_cause && is_declared_to_explain(root, symptom));
}

/* Of two messages, the first says what the second does, or says it more exactly. */
static bool replaces(const struct finding *root, const struct finding *symptom)
{
    if (!root->message || root->severity != SEVERITY_ERROR || symptom->is_lookup)
        return false;
    if (symptom->stage >= STAGE_VAGUE)
        return root->stage < symptom->stage;
    if (root->cause == symptom->cause && symptom->only_names_cause)
        return root->stage <= symptom->stage &&
               (!root->only_names_cause || root->number < symptom->number);
    return symptom->cause == CAUSE_CUDA_CALL_FAILED && root->cause != CAUSE_CUDA_CALL_FAILED &&
           root->symptom_code == symptom->symptom_code && root->stage <= symptom->stage;
}

static bool leads_to(const struct finding *root, const struct finding *symptom)
{
    if (symptom->is_lookup || root->is_lookup)
        return false;
    if (!root->message)
        return root->severity != SEVERITY_NOTE && finding_explains_message(root, symptom);
    if (root->severity != SEVERITY_ERROR || root->stage >= symptom->stage)
        return false;
    /* A kernel that is right can fault on a GPU that is not. */
    if (symptom->who == WHO_AUTHOR && root->stage == STAGE_HARDWARE &&
        (symptom->cause == CAUSE_XID_LOGGED || code_is_kernel_fault(symptom->symptom_code)))
        return true;
    return symptom->stage == STAGE_EFFECT ||
           (symptom->stage == STAGE_SYMPTOM && finding_explains_message(root, symptom));
}

static bool explains(const struct finding *root, const struct finding *symptom, bool node_only)
{
    if (root->message || symptom->message)
        return symptom->message && replaces(root, symptom);

    if (root->cause == symptom->cause || root->severity < symptom->severity || root->is_past)
        return false;
    if (root->severity < symptom->raised_to)
        return false;
    /* The root is about to become a note, and the GPUs' health would still be unknown. */
    if (node_only && root->who != WHO_ADMIN && symptom->cause == CAUSE_NVML_FAILED)
        return false;
    bool is_declared = is_declared_to_explain(root, symptom) ||
                       (symptom->symptom_code && gives_code(root, symptom->symptom_code));
    return is_declared && covers(root, symptom);
}

static bool is_explained(const struct findings *findings, const struct finding *symptom,
                         bool node_only)
{
    FOR_EACH_FINDING (root, findings)
        if (explains(root, symptom, node_only))
            return true;
    return false;
}

struct finding_list {
    ARRAY_OF(struct finding *);
};

static bool is_in(struct finding_list list, const struct finding *finding)
{
    FOR_EACH (item, list)
        if (*item == finding)
            return true;
    return false;
}

/* Those that nothing explains, then whatever they explain, and so on. */
static struct finding_list accounted_for(const struct findings *findings, bool node_only)
{
    struct finding_list list = {0};
    FOR_EACH_FINDING (f, findings)
        if (!is_explained(findings, f, node_only))
            ARRAY_ADD(list, f);
    for (size_t i = 0; i < list.count; i++)
        FOR_EACH_FINDING (f, findings)
            if (explains(list.items[i], f, node_only) && !is_in(list, f))
                ARRAY_ADD(list, f);
    return list;
}

static void relink(struct findings *findings, struct finding_list list)
{
    struct finding **link = &findings->first;
    findings->last = NULL;
    FOR_EACH (f, list) {
        findings->last = *link = *f;
        link = &(*f)->next;
    }
    *link = NULL;
}

void drop_symptoms(struct findings *findings, bool node_only)
{
    /* Findings that only explain each other all stay, or the fault would vanish. */
    struct finding_list accounted = accounted_for(findings, node_only), kept = {0};
    FOR_EACH_FINDING (f, findings)
        if (!is_explained(findings, f, node_only) || !is_in(accounted, f))
            ARRAY_ADD(kept, f);
    relink(findings, kept);

    FOR_EACH_FINDING (f, findings)
        FOR_EACH_FINDING (root, findings)
            if (f->message && leads_to(root, f) &&
                (!f->explained_by || finding_precedes(root, f->explained_by)))
                f->explained_by = root;
}

bool finding_precedes(const struct finding *one, const struct finding *other)
{
    /* What someone asked about is answered in the order of the question. */
    if (one->is_lookup || other->is_lookup)
        return one->is_lookup && (!other->is_lookup || one->number < other->number);
    if (one->severity != other->severity)
        return one->severity > other->severity;
    if (!one->message != !other->message)
        return !one->message;
    if (!one->message && one->cause != other->cause)
        return one->cause < other->cause;
    if (one->stage != other->stage)
        return one->stage < other->stage;
    return one->ended_job != other->ended_job ? one->ended_job : one->number < other->number;
}

static int compare_findings(const void *one, const void *other)
{
    const struct finding *const *a = one, *const *b = other;
    return finding_precedes(*b, *a) - finding_precedes(*a, *b);
}

void findings_sort(struct findings *findings)
{
    struct finding_list list = {0};
    FOR_EACH_FINDING (f, findings)
        ARRAY_ADD(list, f);
    if (list.count)
        qsort(list.items, list.count, sizeof(struct finding *), compare_findings);
    relink(findings, list);
}
