#include "finding.h"

#include "common/json.h"
#include "common/terminal.h"

/* What it says and advises, less its subject. One card's fix must not stand for another's. */
static const char *without_subject(const struct finding *finding)
{
    const char *text = text_format("%s\n%s", finding->summary, text_join(finding->fix, "\n"));
    return text_replace(text, finding->subject.name, "");
}

static bool are_equal(const struct finding *one, const struct finding *other)
{
    POOL_SCOPE;
    return one->cause == other->cause && one->severity == other->severity &&
           one->who == other->who && text_equals(without_subject(one), without_subject(other));
}

static void add_new(struct strings *lines, const char *line)
{
    if (!strings_have(*lines, line))
        ARRAY_ADD(*lines, line);
}

/* Step by step, so that a step for every GPU comes before the next step for any. */
static struct strings merge_fixes(const struct report *report, const struct finding *first)
{
    size_t steps = 0;
    FOR_EACH (finding, report->findings)
        if (finding->fix.count > steps)
            steps = finding->fix.count;
    struct strings fixes = {0};
    for (size_t step = 0; step < steps; step++)
        FOR_EACH (finding, report->findings)
            if (step < finding->fix.count && are_equal(first, finding))
                add_new(&fixes, finding->fix.items[step]);
    return fixes;
}

static struct folded fold(const struct report *report, const struct finding *first)
{
    struct folded folded = {.finding = *first};
    folded.finding.evidence = (struct strings){0};
    folded.finding.fix = merge_fixes(report, first);
    FOR_EACH (finding, report->findings) {
        if (!are_equal(first, finding))
            continue;
        if (!text_equals(finding->subject.name, first->subject.name))
            add_new(&folded.subjects, finding->subject.name);
        FOR_EACH (line, finding->evidence)
            add_new(&folded.finding.evidence, *line);
    }
    return folded;
}

static bool is_first_of_its_kind(const struct report *report, const struct finding *finding)
{
    for (const struct finding *earlier = report->findings.items; earlier < finding; earlier++)
        if (are_equal(earlier, finding))
            return false;
    return true;
}

struct folded_list fold_findings(const struct report *report)
{
    struct folded_list list = {0};
    FOR_EACH (finding, report->findings)
        if (is_first_of_its_kind(report, finding))
            ARRAY_ADD(list, fold(report, finding));
    return list;
}

static void print_lines(FILE *stream, const char *label, struct strings lines)
{
    FOR_EACH (line, lines)
        fprintf(stream, "  %-9s %s\n", line == lines.items ? label : "", *line);
}

static void print_folded(FILE *stream, const struct folded *folded)
{
    static const enum colour colours[] = {COLOUR_BOLD, COLOUR_YELLOW, COLOUR_RED};
    static const char *const people[] = {"you", "the admin", "the program's author"};
    const struct finding *finding = &folded->finding;
    fprintf(stream, "%s%s:%s %s [%s]\n", terminal_colour(stream, colours[finding->severity]),
            severity_names[finding->severity], terminal_colour(stream, COLOUR_NONE),
            finding->summary, cause_id(finding->cause));
    if (folded->subjects.count)
        fprintf(stream, "  %-9s %s\n", "also", text_join(folded->subjects, ", "));
    print_lines(stream, "evidence", finding->evidence);
    print_lines(stream, "fix", finding->fix);
    if (finding->severity != SEVERITY_NOTE && finding->who < COUNT_OF(people))
        fprintf(stream, "  %-9s %s\n", "who", people[finding->who]);
}

void print_finding(FILE *stream, const struct finding *finding)
{
    print_folded(stream, &(struct folded){.finding = *finding});
}

void print_findings(FILE *stream, const struct report *report)
{
    FOR_EACH (folded, fold_findings(report)) {
        fputc('\n', stream);
        print_folded(stream, folded);
    }
}

json_t *finding_to_json(const struct finding *finding)
{
    const struct subject *subject = &finding->subject;
    json_t *json =
        json_pack("{ss ss ss ss so so s{ss ss?}}", "id", cause_id(finding->cause), "severity",
                  severity_names[finding->severity], "who", who_names[finding->who], "summary",
                  finding->summary, "evidence", json_lines(finding->evidence), "fix",
                  json_lines(finding->fix), "subject", "kind", subject_kind_name(subject->kind),
                  "name", subject->kind == SUBJECT_HOST ? NULL : subject->name);
    if (finding->message_id)
        json_object_set_new(json, "message_id", json_string(finding->message_id));
    return json;
}
