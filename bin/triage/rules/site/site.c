#include "site.h"

#include "catalog/causes.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "triage/rules/list.h"

static const char *rule_for(const struct snapshot *snapshot, const char *id, struct key key)
{
    return snapshot_get(snapshot, key_named(key, id));
}

static enum severity wanted_severity(const struct machine *m, const struct finding *f)
{
    if (f->message)
        return f->severity;
    const char *name = rule_for(m->snapshot, cause_id(f->cause), FACT_SITE_CAUSE_NAME_SEVERITY);
    if (!name && f->inherits_severity_of)
        name = rule_for(m->snapshot, f->inherits_severity_of, FACT_SITE_CAUSE_NAME_SEVERITY);
    if (!name || cause_is_in(f->cause, GROUP_HAS_FIXED_SEVERITY))
        return f->severity;
    for (enum severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++)
        if (text_equals(name, severity_names[severity]))
            return severity;
    return f->severity;
}

static void change_severity(const struct machine *m, struct finding *f, enum severity severity)
{
    finding_evidence(f, "%s changes this from %s to %s", fact_text(m, FACT_SITE_FILE),
                     severity_names[f->severity], severity_names[severity]);
    f->severity = severity;
}

/* Makes notes of warnings. Call it first, so that what they would have explained is still told. */
void site_mute_warnings(const struct machine *m, struct findings *findings)
{
    FOR_EACH_FINDING (f, findings)
        if (f->severity == SEVERITY_WARNING && wanted_severity(m, f) == SEVERITY_NOTE)
            change_severity(m, f, SEVERITY_NOTE);
}

/* Makes warnings of errors, and never notes: no rule may clear a node that is broken. */
void site_lower_errors(const struct machine *m, struct findings *findings)
{
    if (m->is_of_a_run)
        return;
    FOR_EACH_FINDING (f, findings) {
        f->is_tolerated = f->severity == SEVERITY_ERROR && wanted_severity(m, f) < SEVERITY_ERROR;
        if (f->is_tolerated)
            change_severity(m, f, SEVERITY_WARNING);
    }
}

static bool may_raise(const struct machine *m, const struct finding *f)
{
    if (m->is_of_a_run || f->is_past || f->severity < cause_entry(f->cause)->severity)
        return false;
    if (m->judges_node_only)
        return f->who == WHO_ADMIN;
    return f->subject.kind != SUBJECT_GPU || !is_another_jobs(m, gpu_at(m, f->subject.name));
}

/*
 * Chooses the findings to raise: those that neither the evidence nor --node makes milder than
 * usual. From then on, none of them is dropped for a milder one.
 */
void site_plan_raises(const struct machine *m, struct findings *findings)
{
    FOR_EACH_FINDING (f, findings)
        if (wanted_severity(m, f) > f->severity && may_raise(m, f))
            f->raised_to = wanted_severity(m, f);
}

void site_raise(const struct machine *m, struct findings *findings)
{
    FOR_EACH_FINDING (f, findings) {
        if (f->raised_to > f->severity)
            change_severity(m, f, f->raised_to);
        else if (m->judges_node_only && f->who != WHO_ADMIN && wanted_severity(m, f) > f->severity)
            finding_evidence(f, "%s makes this a%s, but --node judges only what an admin must fix",
                             fact_text(m, FACT_SITE_FILE),
                             wanted_severity(m, f) == SEVERITY_ERROR ? "n error" : " warning");
    }
}

/* Slurm knows a node by its name without the domain. */
static const char *host_for_commands(const struct snapshot *snapshot)
{
    struct strings parts = text_split(snapshot_get(snapshot, FACT_HOST), ".");
    return parts.count ? text_shell_word(parts.items[0]) : "HOST";
}

static void add_advice(struct strings *fix, const struct snapshot *snapshot, const char *advice)
{
    const char *host = host_for_commands(snapshot);
    FOR_EACH (line, text_split(advice, "\n")) {
        const char *text = text_printable(text_replace(*line, "{host}", host));
        if (!strings_have(*fix, text))
            ARRAY_ADD(*fix, text);
    }
}

struct strings site_fix(const struct snapshot *snapshot, const char *id, struct strings ours)
{
    const char *own = rule_for(snapshot, id, FACT_SITE_CAUSE_NAME_FIX);
    struct strings fix = own ? (struct strings){0} : ours;
    add_advice(&fix, snapshot, own);
    add_advice(&fix, snapshot, rule_for(snapshot, id, FACT_SITE_CAUSE_NAME_EXTRA_FIX));
    return fix;
}

/* Puts the site's advice in place of the fix, or after it. */
void site_advise(const struct machine *m, struct findings *findings)
{
    FOR_EACH_FINDING (f, findings) {
        /* The fix of a held drain says how to end the drain, and not how to mend its cause. */
        if (!f->holds_drain)
            f->fix = site_fix(m->snapshot, finding_id(f), f->fix);
        if (f->message_id)
            f->fix = site_fix(m->snapshot, f->message_id, f->fix);
        if (f->severity != SEVERITY_NOTE)
            add_advice(&f->fix, m->snapshot,
                       rule_for(m->snapshot, "*", FACT_SITE_CAUSE_NAME_EXTRA_FIX));
    }
}

static void add_lines(struct strings *lines, const struct snapshot *snapshot, struct key key)
{
    FOR_EACH (line, text_split(snapshot_get(snapshot, key), "\n"))
        ARRAY_ADD(*lines, *line);
}

struct strings site_mistakes(const struct snapshot *snapshot)
{
    struct strings lines = {0};
    add_lines(&lines, snapshot, FACT_SITE_MISTAKE);
    add_lines(&lines, snapshot, FACT_SITE_MORE_MISTAKES);
    add_lines(&lines, snapshot, FACT_SITE_NEAR_MISS);
    add_lines(&lines, snapshot, FACT_SITE_NO_EFFECT);
    return lines;
}

static void report_data_mistakes(const struct machine *m, struct findings *findings)
{
    enum { MOST_SHOWN = 10 };
    struct strings mistakes = text_split(fact_text(m, FACT_SITE_DATA_MISTAKES), "\n");
    if (!mistakes.count)
        return;
    struct finding *f =
        finding_add(findings, CAUSE_SITE_DATA_INVALID, subject_host(), "%s", mistakes.items[0]);
    for (size_t i = 1; i < mistakes.count && i < MOST_SHOWN; i++)
        finding_evidence(f, "%s", mistakes.items[i]);
    if (mistakes.count > MOST_SHOWN)
        finding_evidence(f, "and %zu more", mistakes.count - MOST_SHOWN);
    finding_fix(f, "%s", cause_entry(f->cause)->fix);
}

void site_report_mistakes(const struct machine *m, struct findings *findings)
{
    report_data_mistakes(m, findings);
    struct strings mistakes = site_mistakes(m->snapshot);
    bool loses_rules = *fact_text(m, FACT_SITE_MISTAKE);
    /* To someone whose job failed, a setting without effect is of no use. */
    if (!mistakes.count || (m->is_of_a_run && !loses_rules))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_SITE_FILE_INVALID, subject_host(), "%s", mistakes.items[0]);
    for (size_t i = 1; i < mistakes.count; i++)
        finding_evidence(f, "%s", mistakes.items[i]);
    finding_fix(f, "Correct the file, as man 5 cuvet.conf describes.%s",
                loses_rules ? " Until then, any rule that the mistake may affect is not checked."
                            : "");
    finding_fix(f, "Test it: cuda-triage --check-config --config=%s --host=%s",
                text_shell_word(fact_text(m, FACT_SITE_FILE)), host_for_commands(m->snapshot));
}

const char *site_why_rules_are_missing(const struct machine *m)
{
    if (*fact_text(m, FACT_SITE_MISTAKE) || !m->is_strict)
        return fact_text(m, FACT_SITE_MISTAKE);
    struct strings near_misses = text_split(fact_text(m, FACT_SITE_NEAR_MISS), "\n");
    return near_misses.count ? near_misses.items[0] : "";
}
