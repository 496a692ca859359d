/* Each rule here returns whether the facts sufficed to judge. What is not known is no fault. */
#include "expected.h"

#include "catalog/gpu-names.h"
#include "catalog/versions.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "triage/rules/list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void add_source(const struct machine *m, struct finding *f, const char *expected)
{
    finding_evidence(f, "%s expects %s", fact_text(m, FACT_SITE_FILE), expected);
}

static struct strings words_in_lower_case(const char *text)
{
    char *copy = text_copy(text);
    for (char *at = copy; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : ' ');
    return text_split(copy, " ");
}

/* By whole words, so that an A10 is no A100. */
static bool is_of_model(const char *name, const char *model)
{
    struct strings words = words_in_lower_case(name);
    FOR_EACH (word, words_in_lower_case(model))
        if (**word && !strings_have(words, *word))
            return false;
    return true;
}

static bool judge_model(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    const char *models = fact_text(m, FACT_SITE_MODEL);
    if (!*models || !*gpu->name)
        return !*models;
    FOR_EACH (model, text_split(models, ","))
        if (is_of_model(gpu->name, *model))
            return true;
    struct finding *f = finding_add(findings, CAUSE_GPU_MODEL_WRONG, subject_gpu(gpu->address),
                                    "%s is not of the expected model", gpu_label(gpu));
    add_source(m, f, text_replace(models, ",", " or"));
    finding_fix(f, "Install the right card, or list this model for this host.");
    return true;
}

static bool judge_ecc(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    const char *wanted = fact_text(m, FACT_SITE_ECC);
    long long mode = nvml_number(m, gpu, FACT_NVML_GPU_N_ECC_MODE),
              wanted_mode = text_equals(wanted, "on");
    if (!*wanted || mode == wanted_mode)
        return true;
    if (mode == NOT_KNOWN)
        return false;
    struct finding *f = finding_add(findings, CAUSE_ECC_MODE_WRONG, subject_gpu(gpu->address),
                                    "%s has ECC %s", gpu_label(gpu), mode ? "on" : "off");
    add_source(m, f, text_format("ECC %s", wanted));
    if (nvml_number(m, gpu, FACT_NVML_GPU_N_ECC_PENDING) != wanted_mode)
        finding_fix(f, "Switch it %s: sudo nvidia-smi -i %s -e %lld", wanted, gpu->address,
                    wanted_mode);
    finding_fix(f, "The new mode takes effect at the node's next reboot.");
    return true;
}

/* NULL unless every instance of this GPU is known. A job or a container is shown only its own. */
static const char *observed_layout(const struct machine *m, const struct gpu *gpu)
{
    long long count = nvml_number(m, gpu, FACT_NVML_GPU_N_MIG_INSTANCES);
    if (m->in_job || m->in_container || count < 0 ||
        nvml_number(m, gpu, FACT_NVML_GPU_N_MIG_UNREADABLE) > 0)
        return NULL;
    struct strings profiles = {0};
    for (int i = 0; i < count; i++) {
        /* "NVIDIA H100 80GB HBM3 MIG 1g.10gb", perhaps with attributes such as "+me" */
        const char *name =
            fact_text(m, key_at(key_at(FACT_NVML_GPU_N_MIG_N_NAME, i), gpu->nvml_index));
        const char *mark = strstr(name, "MIG "), *unit = mark ? strstr(mark, "gb") : NULL;
        if (!unit)
            return NULL;
        const char *profile = mark + strlen("MIG ");
        strings_add(&profiles, "%.*sgb", (int)(unit - profile), profile);
    }
    return count ? mig_layout_text(profiles) : "no instance";
}

static bool has_numbered_layouts(const struct machine *m)
{
    for (size_t i = 0; i < m->snapshot->count; i++)
        if (text_starts_with(m->snapshot->facts[i].key, key_named(FACT_SITE_MIG_N, "").text))
            return true;
    return false;
}

/* As nvidia-smi numbers the node's GPUs. NOT_KNOWN if any may be out of sight, or missing. */
static int number_of(const struct machine *m, const struct gpu *gpu)
{
    int before = 0, count = 0;
    FOR_EACH_GPU (m, other) {
        if (!gpu_is_ours(other) || other->is_excluded)
            continue;
        count++;
        before += strcmp(other->address, gpu->address) < 0;
    }
    bool sees_all = m->pci_was_read && !m->in_container && count >= m->expected_gpus;
    return sees_all ? before : NOT_KNOWN;
}

/* "" if there is no demand, and NULL if it is not known which one is this GPU's. */
static const char *expected_layout(const struct machine *m, const struct gpu *gpu)
{
    const char *layout = fact_text(m, FACT_SITE_MIG);
    if (!has_numbered_layouts(m))
        return layout;
    int number = number_of(m, gpu);
    if (number == NOT_KNOWN)
        return NULL;
    const char *own = snapshot_get(m->snapshot, key_at(FACT_SITE_MIG_N, number));
    return own ? own : layout;
}

static void report_layout(const struct machine *m, struct findings *findings, const struct gpu *gpu,
                          const char *found, const char *wanted)
{
    struct finding *f = finding_add(findings, CAUSE_MIG_LAYOUT_WRONG, subject_gpu(gpu->address),
                                    "%s has MIG %s", gpu_label(gpu), found);
    add_source(m, f, text_format("MIG %s", wanted));
    finding_fix(f, "When no job uses it, set MIG up as the site does at boot. Instances do not "
                   "survive a reboot or a reset.");
}

static bool judge_mig(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    const char *wanted = expected_layout(m, gpu);
    if (!wanted || !*wanted)
        return wanted;
    bool wants_mig = !text_equals(wanted, "off");
    /* NVML gives no mode for a GPU that cannot be divided. */
    if (nvml_number(m, gpu, FACT_NVML_GPU_N_MIG_MODE) == NOT_KNOWN)
        return !wants_mig && gpu->nvml_index != NOT_KNOWN;
    if (gpu->has_mig != wants_mig)
        report_layout(m, findings, gpu, gpu->has_mig ? "on" : "off", wanted);
    if (!gpu->has_mig || !wants_mig || text_equals(wanted, "on"))
        return true;
    const char *layout = observed_layout(m, gpu);
    if (layout && !text_equals(layout, wanted))
        report_layout(m, findings, gpu, text_format("with %s", layout), wanted);
    return layout;
}

/* "580" stands for every release of that branch, and ">=570.124" for that and all later ones. */
static bool release_suits(const char *release, const char *wanted)
{
    if (text_starts_with(wanted, ">="))
        return release_compare(release, wanted + strlen(">=")) >= 0;
    struct strings parts = text_split(release, ".");
    size_t given = text_split(wanted, ".").count;
    if (parts.count > given)
        parts.count = given;
    return release_compare(text_join(parts, "."), wanted) == 0;
}

static bool judge_driver(const struct machine *m, struct findings *findings)
{
    const char *releases = fact_text(m, FACT_SITE_DRIVER);
    if (!*releases || !m->loaded.is_present)
        return !*releases;
    FOR_EACH (wanted, text_split(releases, " "))
        if (release_suits(m->loaded.release, *wanted))
            return true;
    struct finding *f = finding_add(findings, CAUSE_DRIVER_RELEASE_WRONG, subject_host(),
                                    "driver %s is not the expected release", m->loaded.release);
    add_source(m, f, text_replace(releases, " ", " or "));
    finding_fix(f, "Install the site's driver if the node lacks it, and reboot to load it.");
    return true;
}

/* Returns the keys that could not be judged. */
static struct strings judge_all(const struct machine *m, struct findings *findings)
{
    static const struct {
        const char *key;
        bool (*judge)(const struct machine *m, struct findings *findings, const struct gpu *gpu);
    } rules[] = {{"model", judge_model}, {"mig", judge_mig}, {"ecc", judge_ecc}};
    struct strings unchecked = {0};
    if (*fact_text(m, FACT_SITE_GPUS) && m->expected_gpus == NOT_KNOWN)
        ARRAY_ADD(unchecked, "gpus");
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        bool was_judged = true;
        FOR_EACH_GPU (m, gpu)
            if (gpu_is_ours(gpu) && !gpu->is_excluded && !is_another_jobs(m, gpu))
                was_judged &= rules[i].judge(m, findings, gpu);
        if (!was_judged)
            ARRAY_ADD(unchecked, rules[i].key);
    }
    if (!judge_driver(m, findings))
        ARRAY_ADD(unchecked, "driver");
    return unchecked;
}

void judge_expected(const struct machine *m, struct findings *findings)
{
    judge_all(m, findings);
}

struct strings unchecked_expectations(const struct machine *m)
{
    return judge_all(m, &(struct findings){0});
}
