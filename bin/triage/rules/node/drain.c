/* For --drained-for: a fault that a check no longer sees has not been mended for that. */
#include "drain.h"

#include "catalog/causes.h"
#include "model/gpus.h"
#include "triage/rules/list.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WEEK_SECONDS = 7 * 24 * 3600, USUAL_RESUMES_PER_WEEK = 2 };

/* The devices that the drain reason names, whether or not they are still among the GPUs. */
static struct strings addresses_in_reason(const struct machine *m)
{
    struct strings addresses = {0};
    const char *reason = fact_text(m, FACT_OPTION_DRAINED_FOR);
    for (const char *at = reason; *at; at++) {
        if (!isxdigit((unsigned char)*at) || (at > reason && isxdigit((unsigned char)at[-1])))
            continue;
        int length = 0;
        sscanf(at, "%*8[0-9a-fA-F]:%*2[0-9a-fA-F]:%*2[0-9a-fA-F].%*1[0-7]%n", &length);
        /* A shorter one has no domain, and may be a time of day. */
        if (length >= (int)strlen("0000:00:00.0") && !strings_have(addresses, pci_address(at)))
            ARRAY_ADD(addresses, pci_address(at));
    }
    return addresses;
}

static bool counts_more_than_it_names(const struct machine *m)
{
    return text_has_form(fact_text(m, FACT_OPTION_DRAINED_FOR), ".*, +and +[0-9]+ +more.*");
}

/* For the address "", only a mark for all GPUs will do. */
static bool has_mark_since(const struct machine *m, const char *address, long long seconds_ago)
{
    FOR_EACH (line, m->log) {
        if (line->kind != LOG_RESET_MARK || line->age == NOT_KNOWN || line->age > seconds_ago)
            continue;
        if (!*line->address || text_equals(line->address, address))
            return true;
    }
    return false;
}

static bool was_marked_since(const struct machine *m, long long seconds_ago)
{
    struct strings suspects = addresses_in_reason(m);
    /* A fault that the reason does not place may have been any GPU's. */
    if (!suspects.count || counts_more_than_it_names(m))
        FOR_EACH_GPU (m, gpu)
            ARRAY_ADD(suspects, gpu->address);
    FOR_EACH (address, suspects)
        if (!has_mark_since(m, *address, seconds_ago))
            return false;
    return suspects.count || has_mark_since(m, "", seconds_ago);
}

static bool nvml_asks_for_nothing(const struct machine *m)
{
    FOR_EACH_GPU (m, gpu)
        if (gpu->minor != NOT_KNOWN && !gpu->is_excluded &&
            nvml_number(m, gpu, FACT_NVML_GPU_N_RECOVERY_ACTION) != RECOVERY_NONE)
            return false;
    return fact_int(m, key_at(FACT_NVML_GPU_N_RECOVERY_ACTION, 0)) == RECOVERY_NONE;
}

/* NULL if there is none. */
static const char *sign_of_reset(const struct machine *m, enum cause cause)
{
    long long seconds_ago = fact_number(m, FACT_OPTION_DRAINED_SECONDS_AGO);
    if (m->uptime != NOT_KNOWN && m->uptime < seconds_ago)
        return "a reboot";
    /* A switch is reset only with all of its GPUs, and the reason may not name it. */
    if (cause == CAUSE_NVSWITCH_ERROR ? has_mark_since(m, "", seconds_ago)
                                      : was_marked_since(m, seconds_ago))
        return "a reset that is recorded in the kernel log";
    if (cause_is_in(cause, GROUP_NVML_SHOWS_RESET) && nvml_asks_for_nothing(m))
        return "a reset that NVML shows";
    return NULL;
}

static bool is_reported(const struct findings *findings, enum cause cause)
{
    FOR_EACH_FINDING (f, findings)
        if (f->cause == cause && f->severity == SEVERITY_ERROR)
            return true;
    return false;
}

static void raise_again(const struct machine *m, struct findings *findings, enum cause cause,
                        const char *lack, const char *fix)
{
    /* This may become the next drain reason, so it names the same GPUs. */
    struct strings gpus =
        counts_more_than_it_names(m) ? (struct strings){0} : addresses_in_reason(m);
    struct finding *f =
        finding_add(findings, cause, subject_host(), "the node was drained for this%s%s, and %s",
                    gpus.count ? " on " : "", text_join(gpus, ", "), lack);
    f->severity = SEVERITY_ERROR;
    f->who = WHO_ADMIN;
    f->holds_drain = true;
    finding_fix(f, "%s", fix);
}

/* A person or another tool may have put any punctuation around an id. */
static struct strings words_of_reason(const struct machine *m)
{
    char *reason = text_copy(fact_text(m, FACT_OPTION_DRAINED_FOR));
    for (char *at = reason; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = ' ';
    return text_split(reason, " ");
}

static int count_recent_resumes(const struct machine *m, const char *id)
{
    int count = 0;
    FOR_EACH (resume, text_split(fact_text(m, FACT_OPTION_RESUMES), ", "))
        count +=
            text_starts_with(*resume, text_format("%s@", id)) &&
            strtoll(strchr(*resume, '@') + 1, NULL, 10) > fact_number(m, FACT_TIME) - WEEK_SECONDS;
    return count;
}

/* A left-over is a job's doing, and a mistake in the site's file is no fault of the node's. */
static bool counts_against_node(enum cause cause)
{
    return cause != NO_CAUSE && cause != CAUSE_LEFT_OVER_PROCESS &&
           cause != CAUSE_FAULT_KEEPS_RETURNING && !cause_is_in(cause, GROUP_HAS_FIXED_SEVERITY);
}

/* Once the node is held, its reason no longer has the id that it was first drained for. */
static void judge_resumes(const struct machine *m, struct findings *findings)
{
    const char *setting = snapshot_get(m->snapshot, FACT_SITE_RESUMES_PER_WEEK);
    int most = setting ? fact_int(m, FACT_SITE_RESUMES_PER_WEEK) : USUAL_RESUMES_PER_WEEK;
    struct strings ids = words_of_reason(m), gpus = addresses_in_reason(m);
    if (strings_have(ids, cause_id(CAUSE_FAULT_KEEPS_RETURNING)))
        FOR_EACH (word, text_split(fact_text(m, FACT_OPTION_RESUMES), ", @"))
            ARRAY_ADD(ids, *word);
    FOR_EACH (id, ids) {
        int count = count_recent_resumes(m, *id);
        if (most < 0 || !counts_against_node(cause_find(*id)) || count < most)
            continue;
        /* With its hyphens, the id would ask for another reset once this is the reason. */
        struct finding *f =
            finding_add(findings, CAUSE_FAULT_KEEPS_RETURNING, subject_host(),
                        "it was resumed %d time%s in a week after the same fault: %s%s%s", count,
                        text_plural(count), text_replace(*id, "-", " "), gpus.count ? " on " : "",
                        text_join(gpus, ", "));
        finding_evidence(f, "%s has been cleared again, but resumes-per-week is %d", *id, most);
        finding_fix(f, "%s", cause_entry(f->cause)->fix);
        return;
    }
}

struct strings drain_clearances(const struct machine *m)
{
    struct strings clearances = {0};
    FOR_EACH (word, words_of_reason(m)) {
        enum cause cause = cause_find(*word);
        const char *sign = cause != NO_CAUSE && cause_is_in(cause, GROUP_NEEDS_RESET)
                               ? sign_of_reset(m, cause)
                               : NULL;
        if (sign)
            strings_add(&clearances, "%s cleared by %s", cause_id(cause), sign);
        else if (cause != NO_CAUSE)
            strings_add(&clearances, "%s no longer found", cause_id(cause));
    }
    return clearances;
}

void judge_drain(const struct machine *m, struct findings *findings)
{
    FOR_EACH (word, words_of_reason(m)) {
        enum cause cause = cause_find(*word);
        if (cause == NO_CAUSE || is_reported(findings, cause))
            continue;
        if (cause_is_in(cause, GROUP_NEEDS_REPAIR))
            raise_again(m, findings, cause, "only a person may resume it",
                        "Resume it yourself once the card has been tested or replaced.");
        else if (cause_is_in(cause, GROUP_NEEDS_RESET) && !sign_of_reset(m, cause))
            raise_again(m, findings, cause, "nothing shows a reset or a reboot since",
                        "Reboot it, or reset the GPUs and record the reset: echo 'cuvet: reset "
                        "all' | sudo tee /dev/kmsg");
    }
    /* Until then, a new reason would only lose the cause that still stands. */
    bool would_pass = !m->is_passive;
    FOR_EACH_FINDING (f, findings)
        would_pass &= f->severity == SEVERITY_NOTE;
    if (would_pass)
        judge_resumes(m, findings);
}
