/*
 * Cards and links that a burn found slow or hot. Each is held against its own figures, with a wide
 * margin, and against its siblings, with a narrow one.
 */
#include "catalog/burn-tests.h"
#include "diagnose/remedies/seating.h"
#include "triage/model/burn-worker.h"
#include "triage/model/burn.h"
#include "triage/rules/list.h"

#include <stdlib.h>

/* Healthy memory gives 0.85 of its theoretical bandwidth, or 0.6 where ECC takes a share. */
static const double least_share_of_theory = 0.4;
/* No SM has fewer FP32 lanes, and a tight power cap can halve the clock. */
static const double fewest_fp32_lanes = 64, least_share_of_lanes = 0.25;
/* Healthy links give about 0.8. */
static const double least_share_of_pcie = 0.3, least_share_of_nvlink = 0.4;
static const double least_share_of_nvlink_pairs = 0.7, least_share_of_pcie_pairs = 0.4;

/* In bytes a second, by generation. */
static const double pcie_lane_rates[] = {0, 0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9};
static const double slowest_nvlink_rate = 20e9;

static const char cooling_fix[] =
    "Check its heat sink, and the airflow or coolant where it is installed.";

struct values {
    ARRAY_OF(long long);
};

static int compare_values(const void *a, const void *b)
{
    long long first = *(const long long *)a, second = *(const long long *)b;
    return (first > second) - (first < second);
}

/* 0 if there are none. */
static double median(struct values values)
{
    if (!values.count)
        return 0;
    qsort(values.items, values.count, sizeof *values.items, compare_values);
    long long lower = values.items[(values.count - 1) / 2], upper = values.items[values.count / 2];
    return ((double)lower + (double)upper) / 2;
}

static bool is_same_model(const struct burn_card *card, const struct burn_card *other)
{
    return card != other && *card->name && text_equals(card->name, other->name);
}

static double pcie_rate(long long generation, long long width)
{
    bool is_known =
        generation > 0 && generation < (long long)COUNT_OF(pcie_lane_rates) && width > 0;
    return is_known ? pcie_lane_rates[generation] * (double)width : 0;
}

/* A desktop's slot often has fewer lanes than it claims, so there the lanes in use count. */
static long long due_width(const struct burn_card *card)
{
    bool is_narrower = card->pcie_width > 0 && card->pcie_width < card->most_pcie_width;
    return card->is_for_consumers && is_narrower ? card->pcie_width : card->most_pcie_width;
}

static double due_pcie_rate(const struct burn_card *card)
{
    return pcie_rate(card->most_pcie_generation, due_width(card));
}

/* A card that was set up to be slower is no sibling. */
static bool are_siblings(const struct burn_gpu *gpu, const struct burn_gpu *other, enum unit unit)
{
    if (!other->has_full_speed || !is_same_model(gpu->card, other->card))
        return false;
    if (units[unit].test == TEST_LINKS)
        return due_pcie_rate(gpu->card) == due_pcie_rate(other->card);
    return gpu->card->power_limit_mw == other->card->power_limit_mw &&
           gpu->card->ecc_mode == other->card->ecc_mode;
}

static double siblings_rate(const struct burn *burn, const struct burn_gpu *gpu, enum unit unit)
{
    struct values rates = {0};
    FOR_EACH (other, burn->gpus)
        if (other->results[unit].rate && are_siblings(gpu, other, unit))
            ARRAY_ADD(rates, other->results[unit].rate);
    return median(rates);
}

struct mark {
    double rate, least_share;
    const char *source; /* words that follow "the 4814 GB/s" */
    enum severity severity;
};

/* A guest cannot see the links above its card, nor who else is using them. */
static struct mark own_mark(const struct burn *burn, const struct burn_gpu *gpu, enum unit unit)
{
    const struct burn_card *card = gpu->card;
    if (unit == UNIT_MEMORY)
        return (struct mark){(double)gpu->pin_rate, least_share_of_theory,
                             "theoretical memory bandwidth", SEVERITY_WARNING};
    if (unit == UNIT_FP32 && gpu->sm_count > 0)
        return (struct mark){
            2 * fewest_fp32_lanes * (double)gpu->sm_count * (double)gpu->clock_khz * 1e3,
            least_share_of_lanes, "minimum expected from its SM count and clock", SEVERITY_WARNING};
    if (units[unit].test != TEST_LINKS)
        return (struct mark){0};
    return (struct mark){
        due_pcie_rate(card), least_share_of_pcie,
        text_format("of PCIe %lld x%lld", card->most_pcie_generation, due_width(card)),
        burn->is_in_virtual_machine ? SEVERITY_NOTE : SEVERITY_WARNING};
}

/* The site's pass mark takes the place of ours, whether it is higher or lower. */
static struct mark site_mark_or(const struct machine *m, const char *name, struct mark ours)
{
    long long least = fact_number(m, key_named(FACT_SITE_BURN_NAME, name));
    return least > 0 ? (struct mark){(double)least, 1, "that the site expects", SEVERITY_WARNING}
                     : ours;
}

/* The signs against one subject, which make one finding. */
struct shortfall {
    struct strings signs;
    enum severity severity;
};

static void add_sign(struct shortfall *shortfall, enum severity severity, const char *sign)
{
    ARRAY_ADD(shortfall->signs, sign);
    if (severity > shortfall->severity)
        shortfall->severity = severity;
}

static void hold_against(struct shortfall *shortfall, const char *what, enum unit unit,
                         long long measured, struct mark mark)
{
    double rate = (double)measured;
    if (rate > 0 && rate < mark.least_share * mark.rate)
        add_sign(shortfall, mark.severity,
                 text_format("%s: %s, %.0f%% of the %s %s", what, unit_rate_text(unit, rate),
                             100 * rate / mark.rate, unit_rate_text(unit, mark.rate), mark.source));
}

static void add_finding(struct findings *findings, enum cause cause, struct subject subject,
                        const struct shortfall *shortfall, const char *summary, const char *fix)
{
    if (!shortfall->signs.count)
        return;
    struct finding *f = finding_add(findings, cause, subject, "%s", summary);
    f->severity = shortfall->severity;
    FOR_EACH (sign, shortfall->signs)
        finding_evidence(f, "%s", *sign);
    finding_fix(f, "%s", fix);
}

/* Desktop cards of one name differ in their clocks and coolers, and one may drive a display. */
static enum severity weigh_against_siblings(const struct burn_card *card)
{
    return card->is_for_consumers ? SEVERITY_NOTE : SEVERITY_WARNING;
}

static void judge_generation(const struct burn *burn, const struct burn_gpu *gpu,
                             struct shortfall *link)
{
    const struct burn_card *card = gpu->card;
    if (!burn_worker_finished(&gpu->links) || card->is_virtual_gpu || gpu->is_integrated ||
        card->pcie_generation <= 0 || card->pcie_generation >= card->most_pcie_generation)
        return;
    bool is_sure = !burn->is_in_virtual_machine && !card->is_for_consumers;
    add_sign(link, is_sure ? SEVERITY_WARNING : SEVERITY_NOTE,
             text_format(
                 "%s stayed at PCIe %lld under load, though the card and its slot have PCIe %lld",
                 card->address, card->pcie_generation, card->most_pcie_generation));
}

static void judge_rates(const struct machine *m, struct findings *findings, const struct burn *burn,
                        const struct burn_gpu *gpu)
{
    const struct burn_card *card = gpu->card;
    struct shortfall chip = {0}, link = {0};
    for (enum unit unit = 0; gpu->has_full_speed && unit < UNIT_COUNT; unit++) {
        bool is_link = units[unit].test == TEST_LINKS;
        const char *what = text_format("%s, %s", card->address, units[unit].label);
        struct mark siblings = {siblings_rate(burn, gpu, unit), units[unit].least_share,
                                "of the other cards of its model", weigh_against_siblings(card)};
        if (is_link && burn->is_in_virtual_machine)
            siblings.least_share /= 2;
        hold_against(is_link ? &link : &chip, what, unit, gpu->results[unit].rate,
                     site_mark_or(m, units[unit].name, own_mark(burn, gpu, unit)));
        hold_against(is_link ? &link : &chip, what, unit, gpu->results[unit].rate, siblings);
    }
    judge_generation(burn, gpu, &link);
    add_finding(findings, CAUSE_BURN_CARD_SLOW, subject_gpu(card->address), &chip,
                text_format("%s is slow", gpu->label),
                "Look for locked clocks, heat and a low power limit: nvidia-smi -q -d "
                "CLOCK,PERFORMANCE,POWER");
    add_finding(findings, CAUSE_BURN_LINK_SLOW, subject_gpu(card->address), &link,
                text_format("%s has a slow link to the host", gpu->label),
                text_format("Check the link's settings in the firmware. If they are right, %s.",
                            seating_remedy(m)));
}

static void judge_temperature(struct findings *findings, const struct burn *burn,
                              const struct burn_gpu *gpu)
{
    const struct burn_card *card = gpu->card;
    struct values peaks = {0};
    FOR_EACH (other, burn->gpus)
        if (are_siblings(gpu, other, UNIT_FP32) && burn_worker_finished(&other->load) &&
            other->card->peak_temperature > 0)
            ARRAY_ADD(peaks, other->card->peak_temperature);
    double usual = median(peaks);
    if (!gpu->has_full_speed || !usual ||
        (double)card->peak_temperature < usual + HOTTER_THAN_SIBLINGS)
        return;
    struct finding *f =
        finding_add(findings, CAUSE_BURN_CARD_HOT, subject_gpu(card->address),
                    "%s runs much hotter than the other cards of its model", card->label);
    f->severity = weigh_against_siblings(card);
    finding_evidence(f, "%s reached %lld C, and the other cards of its model %.0f C", card->address,
                     card->peak_temperature, usual);
    finding_fix(f, "%s", cooling_fix);
}

static void judge_site_temperature(const struct machine *m, struct findings *findings,
                                   const struct burn_card *card)
{
    long long most = fact_number(m, FACT_SITE_BURN_TEMPERATURE);
    if (most <= 0 || card->peak_temperature <= most)
        return;
    struct finding *f = finding_add(findings, CAUSE_BURN_CARD_HOT, subject_gpu(card->address),
                                    "%s runs hotter than the site allows", card->label);
    finding_evidence(f, "%s reached %lld C, and the pass mark is %lld C", card->address,
                     card->peak_temperature, most);
    finding_fix(f, "%s", cooling_fix);
}

static bool may_judge(const struct burn_pair *pair)
{
    return pair->from->has_full_speed && pair->to->has_full_speed && pair->result.rate;
}

static bool have_like_paths(const struct burn_pair *pair, const struct burn_pair *other)
{
    if (pair->nvlinks || other->nvlinks)
        return pair->nvlinks == other->nvlinks;
    return pair->is_direct == other->is_direct && *pair->distance &&
           text_equals(pair->distance, other->distance);
}

static struct mark sibling_pairs_mark(const struct burn *burn, const struct burn_pair *pair)
{
    struct values rates = {0};
    FOR_EACH (other, burn->pairs)
        if (other != pair && may_judge(other) && have_like_paths(pair, other) &&
            text_equals(pair->from->card->name, other->from->card->name))
            ARRAY_ADD(rates, other->result.rate);
    struct mark mark = {median(rates), least_share_of_nvlink_pairs,
                        "of other GPU pairs with the same kind of link",
                        weigh_against_siblings(pair->from->card)};
    if (!pair->nvlinks)
        mark.least_share = least_share_of_pcie_pairs;
    if (!pair->nvlinks && burn->is_in_virtual_machine)
        mark.severity = SEVERITY_NOTE;
    return mark;
}

static struct mark nvlink_mark(const struct burn *burn, const struct burn_pair *pair)
{
    const struct burn_card *card = pair->from->card;
    double link_rate =
        card->nvlink_rate > 0 ? (double)card->nvlink_rate * 1e6 : slowest_nvlink_rate;
    bool may_be_barred =
        !pair->is_direct && (burn->is_in_virtual_machine || card->is_for_consumers);
    return (struct mark){link_rate * (double)pair->nvlinks, least_share_of_nvlink,
                         text_format("of %lld NVLink%s", pair->nvlinks, text_plural(pair->nvlinks)),
                         may_be_barred ? SEVERITY_NOTE : SEVERITY_WARNING};
}

static void judge_pair(const struct machine *m, struct findings *findings, const struct burn *burn,
                       const struct burn_pair *pair)
{
    if (!may_judge(pair))
        return;
    const char *from = pair->from->card->address, *to = pair->to->card->address;
    const char *what =
        text_format("from %s to %s%s", from, to, pair->is_direct ? "" : ", through the host");
    struct shortfall shortfall = {0};
    if (pair->nvlinks)
        hold_against(&shortfall, what, UNIT_UPLOAD, pair->result.rate,
                     site_mark_or(m, "nvlink", nvlink_mark(burn, pair)));
    hold_against(&shortfall, what, UNIT_UPLOAD, pair->result.rate, sibling_pairs_mark(burn, pair));
    add_finding(findings, CAUSE_BURN_LINK_SLOW, subject_pair(from, to), &shortfall,
                "copies between two GPUs are slow",
                pair->nvlinks
                    ? "Look at their links: nvidia-smi nvlink --status"
                    : "Look at the path between them, and its ACS settings: nvidia-smi topo -m");
}

void judge_burn_speeds(const struct machine *m, struct findings *findings)
{
    const struct burn *burn = burn_read(m);
    if (!burn)
        return;
    FOR_EACH (gpu, burn->gpus) {
        judge_rates(m, findings, burn, gpu);
        judge_temperature(findings, burn, gpu);
    }
    FOR_EACH (card, burn->cards)
        judge_site_temperature(m, findings, card);
    FOR_EACH (pair, burn->pairs)
        judge_pair(m, findings, burn, pair);
}
