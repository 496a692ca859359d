#include "report.h"

#include "burn-json.h"
#include "burn-text.h"
#include "common/json.h"
#include "common/terminal.h"
#include "finding.h"
#include "guard.h"
#include "jobs-json.h"
#include "jobs-text.h"
#include "use-chart.h"
#include "vendor.h"

static void print_layer(FILE *stream, const struct report_layer *layer)
{
    static const char *const marks[] = {"ok", "--", "warn", "FAIL"};
    static const enum colour colours[] = {COLOUR_GREEN, COLOUR_DIM, COLOUR_YELLOW, COLOUR_RED};
    fprintf(stream, "%s%-4s%s  %-12s %s%s\n", terminal_colour(stream, colours[layer->state]),
            marks[layer->state], terminal_colour(stream, COLOUR_NONE), layer->title,
            layer->state == LAYER_NOT_CHECKED && !layer->is_absent ? "not checked: " : "",
            layer->text);
}

static bool tolerates_an_error(const struct report *report)
{
    FOR_EACH (finding, report->findings)
        if (finding->is_tolerated)
            return true;
    return false;
}

static void print_conclusion(FILE *stream, const struct report *report)
{
    int verified = count_verified_gpus(report), warnings = count_findings(report, SEVERITY_WARNING);
    if (report->verdict == VERDICT_UNKNOWN) {
        fprintf(stream, "\nNo verdict: %s.\n", report->why_unknown);
        return;
    }
    fprintf(stream, "\n%s%s%s %s", terminal_colour(stream, COLOUR_BOLD),
            report->verdict == VERDICT_OK ? "All clear:" : "No error:",
            terminal_colour(stream, COLOUR_NONE), *report->host ? report->host : "the machine");
    if (tolerates_an_error(report))
        fprintf(stream, " has a fault that the site's rules lower to a warning.\n");
    else if (verified)
        fprintf(stream, " ran a kernel correctly on %d GPU%s.\n", verified, text_plural(verified));
    else if (warnings)
        fprintf(stream, " has %d warning%s, and no kernel was run.\n", warnings,
                text_plural(warnings));
    else
        fprintf(stream, " shows no fault, but no kernel was run.\n");
}

static void print_vendor_cards(FILE *stream, const struct report *report)
{
    FOR_EACH (card, report->vendor_cards)
        print_for_vendor(stream, report, card);
}

/* It follows a program's own output, so it is kept to what bears on the failure. */
static void print_run(FILE *stream, const struct report *report)
{
    struct report brief = *report;
    brief.findings.count -= count_findings(report, SEVERITY_NOTE);
    if (report->uses.milliseconds != NOT_KNOWN)
        print_use_chart(stream, &report->uses);
    print_findings(stream, &brief);
    print_job_details(stream, report);
    print_vendor_cards(stream, report);
    if (*report->conclusion)
        fprintf(stream, "%s\n", report->conclusion);
    if (*report->guard.mode)
        print_guard_coverage(stream, &report->guard);
}

static void print_look(FILE *stream, const struct report *report)
{
    struct report brief = *report;
    brief.findings.count = 0;
    brief.findings.items = NULL;
    FOR_EACH (finding, report->findings)
        if (finding->severity != SEVERITY_NOTE || finding->subject.kind == SUBJECT_JOB)
            ARRAY_ADD(brief.findings, *finding);
    print_job_table(stream, &report->jobs);
    print_findings(stream, &brief);
    print_job_details(stream, report);
    print_vendor_cards(stream, report);
    if (report->verdict == VERDICT_UNKNOWN)
        print_conclusion(stream, report);
}

void print_report_text(FILE *stream, const struct report *report)
{
    if (report->is_of_a_run) {
        print_run(stream, report);
        return;
    }
    if (report->jobs.were_watched) {
        print_look(stream, report);
        return;
    }
    FOR_EACH (layer, report->layers)
        if (!report->burn || !layer->is_of_a_device) /* a burn has its own rows */
            print_layer(stream, layer);
    if (report->burn)
        print_burn_table(stream, report->burn);
    print_findings(stream, report);
    print_vendor_cards(stream, report);
    if (report->burn)
        print_burn_conclusion(stream, report);
    else if (report->verdict != VERDICT_ERROR)
        print_conclusion(stream, report);
    else if (*report->host)
        fprintf(stream, "\nThis is the report of %s%s%s.\n", report->host,
                *report->job ? ", in job " : "", report->job);
}

static json_t *gpu_to_json(const struct report_gpu *gpu)
{
    const char *pci_id = gpu->pci_id ? text_format("%04x", gpu->pci_id) : NULL;
    return json_pack("{ss so so so so sb ss? sb}", "pci_address", gpu->pci_address, "uuid",
                     json_text_or_null(gpu->uuid), "name", json_text_or_null(gpu->name),
                     "pcie_width", json_positive_or_null(gpu->pcie_width), "pcie_max_width",
                     json_positive_or_null(gpu->pcie_max_width), "verified", gpu->verified,
                     "pci_id", pci_id, "for_guest", gpu->is_for_guest);
}

static const char *tool_of(const struct report *report)
{
    if (report->burn)
        return "cuda-triage burn";
    if (report->is_of_a_run)
        return "cuda-triage run";
    return report->jobs.were_watched ? "cuda-triage ps" : "cuda-triage";
}

json_t *report_origin_to_json(const struct report *report)
{
    json_t *xids = report->job_xids.count ? json_array() : NULL;
    FOR_EACH (xid, report->job_xids)
        json_array_append_new(xids, json_pack("{si ss so}", "number", xid->number, "pci_address",
                                              xid->pci_address, "time",
                                              json_text_or_null(text_date(xid->time))));
    return json_pack("{ss ss so ss* ss* so*}", "host", report->host, "tool", tool_of(report),
                     "time", json_text_or_null(text_date(report->time)), "job",
                     *report->job ? report->job : NULL, "user", *report->user ? report->user : NULL,
                     "xids", xids);
}

void print_report_json(FILE *stream, const struct report *report)
{
    json_t *findings = json_array(), *gpus = json_array(), *layers = json_array();
    json_t *coverage = json_object();
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        json_object_set_new(coverage, source_name(source),
                            json_string(coverage_name(report->coverage[source])));
    FOR_EACH (finding, report->findings)
        json_array_append_new(findings, finding_to_json(finding));
    FOR_EACH (gpu, report->gpus)
        json_array_append_new(gpus, gpu_to_json(gpu));
    FOR_EACH (layer, report->layers)
        json_array_append_new(layers,
                              json_pack("{ss ss ss}", "name", layer->name, "state",
                                        layer_state_name(layer->state), "text", layer->text));
    json_t *object = json_pack(
        "{si ss ss so ss sb so so so so so sb so so}", "schema", JSON_SCHEMA, "host", report->host,
        "status", verdict_name(report->verdict), "findings", findings, "tool", tool_of(report),
        "passive", report->passive, "driver", json_text_or_null(report->driver), "driver_cuda",
        json_text_or_null(report->driver_cuda), "toolkit", json_text_or_null(report->toolkit),
        "gpus", gpus, "layers", layers, "strict", report->strict, "coverage", coverage,
        "module_flavor", json_text_or_null(report->flavor));
    json_merge(object, report_origin_to_json(report));
    if (report->verdict == VERDICT_UNKNOWN)
        json_object_set_new(object, "why_unknown", json_string(report->why_unknown));
    if (report->vendor_cards.count)
        json_object_set_new(object, "for_vendor", vendor_cards_to_json(report->vendor_cards));
    if (report->burn)
        json_object_set_new(object, "burn", burn_to_json(report->burn));
    if (report->jobs.were_watched)
        json_merge(object, jobs_to_json(&report->jobs));
    if (report->uses.milliseconds != NOT_KNOWN)
        json_merge(object, uses_to_json(&report->uses));
    if (*report->guard.mode)
        json_object_set_new(object, "guard", guard_to_json(&report->guard));
    json_print_line(stream, object);
}
