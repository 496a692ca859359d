#include "inspection.h"

#include "model/read.h"
#include "triage/model/job-check.h"
#include "triage/report/diagnosis.h"

#include <stdlib.h>

/* Not the report's own verdict, which is also about a machine. */
static enum verdict verdict_of(const struct inspection *inspection)
{
    enum severity worst =
        inspection->findings.count ? inspection->findings.items->severity : SEVERITY_NOTE;
    if (worst == SEVERITY_ERROR)
        return VERDICT_ERROR;
    if (inspection->needs_gpu && !inspection->targets.archs.count)
        return VERDICT_UNKNOWN;
    return worst == SEVERITY_WARNING ? VERDICT_WARNING : VERDICT_OK;
}

struct inspection inspection_of(const struct snapshot *snapshot)
{
    static const struct job_binary no_file = {.runtime_library = ""};
    struct inspection inspection = {job_read(snapshot),
                                    .targets = job_targets(machine_read(snapshot))};
    const struct job *job = &inspection.job;
    inspection.path = *job->path ? job->path : job->python.prefix;
    inspection.file = job->binaries.count && !job->python.was_read ? job->binaries.items : &no_file;
    inspection.needs_gpu = job_needs_gpu(job);
    /* A capture of a whole machine has other findings too. */
    const struct report *report = diagnose(snapshot);
    FOR_EACH (finding, report->findings)
        if (finding->subject.kind == SUBJECT_FILE || finding->subject.kind == SUBJECT_PACKAGE)
            ARRAY_ADD(inspection.findings, *finding);
    inspection.verdict = verdict_of(&inspection);
    return inspection;
}

struct fatbins package_fatbins(const struct job *job, const struct job_package *package)
{
    struct fatbins fatbins = {0};
    FOR_EACH (binary, job->binaries)
        if (!binary->is_needed && text_equals(binary->package, package->name))
            FOR_EACH (fatbin, binary->fatbins)
                ARRAY_ADD(fatbins, *fatbin);
    return fatbins;
}

struct image_counts count_images(struct fatbins fatbins, enum image_kind kind)
{
    struct image_counts all = {0}, distinct = {0};
    FOR_EACH (fatbin, fatbins)
        FOR_EACH (image, fatbin->images)
            if (image->kind == kind)
                ARRAY_ADD(all, {*image, fatbin->copies});
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, image_compare);
    FOR_EACH (item, all) {
        struct image_count *last = distinct.count ? &distinct.items[distinct.count - 1] : NULL;
        if (last && image_compare(&last->image, &item->image) == 0)
            last->count += item->count;
        else
            ARRAY_ADD(distinct, *item);
    }
    return distinct;
}
