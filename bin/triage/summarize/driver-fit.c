#include "driver-fit.h"

#include "catalog/advice.h"
#include "catalog/generations.h"
#include "catalog/versions.h"
#include "member.h"

#include <stdlib.h>

struct card {
    const json_t *gpu;
    const struct generation *generation; /* or NULL */
};

struct cards {
    ARRAY_OF(struct card);
};

static const struct generation *generation_of(const json_t *gpu)
{
    const char *id = member_text(gpu, "pci_id");
    bool is_id = strlen(id) == 4 && strspn(id, "0123456789abcdefABCDEF") == 4;
    return is_id ? generation_find((int)strtol(id, NULL, 16)) : NULL;
}

static const char *label_of(struct card card)
{
    const char *name = member_text(card.gpu, "name");
    return *name ? name : text_format("GPU 10de:%s", member_text(card.gpu, "pci_id"));
}

static bool was_left_behind(const json_t *report, struct card card)
{
    if (!card.generation)
        return false;
    struct driver_range range = generation_drivers(card.generation);
    return release_branch(member_text(report, "driver")) > range.last_branch ||
           (member_is(report, "module_flavor", "open") && !range.allows_open);
}

/* An old card that the present driver does not run is for the console, if there are others. */
static struct cards cards_to_run(const json_t *report)
{
    struct cards all = {0}, current = {0};
    const json_t *gpu;
    for (size_t i = 0; (gpu = json_array_get(json_object_get(report, "gpus"), i)); i++) {
        if (json_is_true(json_object_get(gpu, "for_guest")))
            continue;
        struct card card = {gpu, generation_of(gpu)};
        ARRAY_ADD(all, card);
        if (!was_left_behind(report, card))
            ARRAY_ADD(current, card);
    }
    return current.count ? current : all;
}

/* NULL unless the driver certainly does not run it. */
static const char *why_stranded(struct card card, int branch)
{
    if (!card.generation || range_has_branch(generation_drivers(card.generation), branch))
        return NULL;
    struct driver_range range = generation_drivers(card.generation);
    if (branch > range.last_branch)
        return text_format("%s needs the proprietary module of branch %d or older", label_of(card),
                           range.last_branch);
    return text_format("%s needs %sbranch %d or later", label_of(card),
                       range.allows_proprietary ? "" : "the open module of ", range.first_branch);
}

/* A generation's first branch does not know its later models, so that branch proves too little. */
static bool knows_model(const json_t *report, struct card card, const char *driver)
{
    /* The last generation has no end, but every model of the others is older than this branch. */
    if (card.generation->allows_proprietary && release_branch(driver) >= USUAL_BRANCH)
        return true;
    /* A GPU has a UUID once the present driver has started it. */
    const char *present = member_text(report, "driver");
    if (!*present || !*member_text(card.gpu, "uuid"))
        return false;
    return strchr(driver, '.') ? release_compare(driver, present) >= 0
                               : release_branch(driver) >= release_branch(present);
}

/* NULL if the driver certainly runs it. */
static const char *why_unknown(const json_t *report, struct card card, const char *driver)
{
    int branch = release_branch(driver);
    if (!card.generation)
        return "the report lacks a GPU's PCI id";
    if (branch_is_newer_than_known(branch))
        return not_in_table(text_format("branch %d", branch), "drivers", branch_table.date);
    if (!knows_model(report, card, driver))
        return text_format("%s may be newer than that driver", label_of(card));
    return NULL;
}

static struct driver_fit fit_of_flavors(struct driver_range range)
{
    if (range.allows_open && range.allows_proprietary)
        return (struct driver_fit){OUTCOME_EITHER, "with the open or the proprietary module"};
    if (range.allows_open)
        return (struct driver_fit){OUTCOME_OPEN, "only with the open module"};
    if (range.allows_proprietary)
        return (struct driver_fit){OUTCOME_PROPRIETARY, "only with the proprietary module"};
    return (struct driver_fit){OUTCOME_STRANDED, "neither module of that driver runs every GPU"};
}

static struct driver_fit fit_without_cards(const json_t *report)
{
    const json_t *coverage = json_object_get(report, "coverage");
    if (member_is(coverage, "pci", "observed") && json_is_array(json_object_get(report, "gpus")))
        return (struct driver_fit){OUTCOME_NO_GPU, "the node has no GPU for that driver to run"};
    return (struct driver_fit){OUTCOME_UNKNOWN, "the report does not show the PCI bus"};
}

struct driver_fit driver_fit_of(const json_t *report, const char *driver)
{
    struct cards cards = cards_to_run(report);
    if (!cards.count)
        return fit_without_cards(report);
    int branch = release_branch(driver);
    struct driver_range range = {branch, branch, true, true};
    const char *doubt = NULL;
    FOR_EACH (card, cards) {
        const char *reason = why_stranded(*card, branch);
        if (reason)
            return (struct driver_fit){OUTCOME_STRANDED, reason};
        if (card->generation)
            range = range_shared(range, generation_drivers(card->generation));
        if (!doubt)
            doubt = why_unknown(report, *card, driver);
    }
    if (doubt && !range_is_empty(range))
        return (struct driver_fit){OUTCOME_UNKNOWN, doubt};
    return fit_of_flavors(range);
}
