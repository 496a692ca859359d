#include "line.h"

#include "finding.h"
#include "headline.h"

#include <string.h>

static bool is_plain(char character)
{
    return strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%=",
                  character);
}

/*
 * Quotes vanish, so that words stay whole, and "the GPU's memory" becomes "the GPU memory". Any run
 * of other special characters is one space.
 */
static char *plain(const char *original)
{
    char *text = text_replace(original, "'s ", " "), *end = text;
    bool gap = false;
    for (const char *at = text; *at; at++) {
        if (*at == ';' || is_plain(*at)) {
            if (gap && !strchr(",;:", *at))
                *end++ = ' ';
            *end++ = (char)(*at == ';' ? ',' : *at);
            gap = false;
        } else if (!strchr("'\"`", *at)) {
            gap = true;
        }
    }
    *end = '\0';
    return text;
}

/* " - also ID, ID": the other causes, which --drained-for reads back. */
static const char *other_causes(const struct report *report, const struct finding *first)
{
    struct strings ids = {0};
    FOR_EACH (finding, report->findings) {
        const char *id = cause_id(finding->cause);
        if (finding->severity != SEVERITY_NOTE && finding->cause != first->cause &&
            !strings_have(ids, id))
            ARRAY_ADD(ids, id);
    }
    return ids.count ? text_format(" - also %s", text_join(ids, ", ")) : "";
}

static const char *shortened(const char *text, size_t most)
{
    static const char mark[] = "...";
    return strlen(text) <= most ? text
                                : text_format("%.*s%s", (int)(most - strlen(mark)), text, mark);
}

/*
 * The first finding's other subjects, and the other GPUs with a hardware fault. --drained-for wants
 * a reset of each GPU that is named, and of all of them if some are only counted.
 */
static const char *other_subjects(const struct report *report, const struct finding *first)
{
    enum { MOST_NAMED = 4 };
    struct strings names = fold_findings(report).items[0].subjects;
    size_t unnamed = 0;
    bool are_gpus = !names.count || first->subject.kind == SUBJECT_GPU;
    FOR_EACH (finding, report->findings) {
        if (finding == first || finding->severity == SEVERITY_NOTE ||
            !cause_is_broken_hardware(finding->cause))
            continue;
        const char *name = finding->subject.name;
        if (finding->subject.kind != SUBJECT_GPU)
            unnamed++;
        else if (!text_equals(name, first->subject.name) && !strings_have(names, name))
            ARRAY_ADD(names, name);
    }
    bool names_gpus = first->subject.kind == SUBJECT_GPU || first->subject.kind == SUBJECT_PAIR;
    if (!names.count && (!unnamed || !names_gpus))
        return "";
    bool is_first_named =
        first->subject.kind == SUBJECT_GPU || !cause_is_in(first->cause, GROUP_NEEDS_RESET);
    if (are_gpus && is_first_named && !unnamed && names.count <= MOST_NAMED)
        return plain(text_format(", other faults at %s", text_join(names, " ")));
    return text_format(", and %zu more", names.count + unnamed);
}

static const char *describe_cause(const struct report *report, const struct finding *cause)
{
    enum { LEAST_FOR_THE_FIRST = 48 };
    const char *first = plain(text_format("%s %s: %s", verdict_name(report->verdict),
                                          cause_id(cause->cause), cause->summary));
    const char *rest =
        text_format("%s%s", other_subjects(report, cause), other_causes(report, cause));
    /* The summary gives way, so that the ids stay. */
    rest = shortened(rest, LINE_MAX_LENGTH - LEAST_FOR_THE_FIRST);
    return text_format("%s%s", shortened(first, LINE_MAX_LENGTH - strlen(rest)), rest);
}

void print_line(FILE *stream, const struct report *report)
{
    const struct finding *cause = headline_cause(report);
    const char *line =
        cause ? describe_cause(report, cause)
              : plain(text_format("%s: %s", verdict_name(report->verdict), headline_state(report)));
    fprintf(stream, "%s\n", shortened(line, LINE_MAX_LENGTH));
}
