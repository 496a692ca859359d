#include "upgrade.h"

#include "common/cli.h"
#include "common/json.h"
#include "driver-fit.h"
#include "hostlist.h"

#include <ctype.h>
#include <string.h>

static const char *const outcome_names[OUTCOMES] = {"no_gpu",      "either",  "open",
                                                    "proprietary", "unknown", "stranded"};

/* What the nodes with one reason have in common. */
struct prospect {
    const char *reason;
    enum outcome outcome;
    struct list hosts;
};

void upgrade_set_driver(struct upgrade *upgrade, const char *text)
{
    const char *driver = text_trim(text_copy(text));
    if (!text_has_form(driver, "r?[1-9][0-9]{2}(\\.[0-9]{1,3}){0,2}"))
        cli_refuse("--driver: \"%s\" is not a driver's branch such as 590, nor a release such as "
                   "590.48.01",
                   text);
    upgrade->driver = driver + (tolower((unsigned char)*driver) == 'r');
}

static struct prospect *prospect_of(struct upgrade *upgrade, enum outcome outcome,
                                    const char *reason)
{
    struct prospect *prospect = catalog_get(&upgrade->prospects, reason, sizeof *prospect);
    prospect->outcome = outcome;
    return prospect;
}

void upgrade_judge(struct upgrade *upgrade, struct node *node, const json_t *report)
{
    if (!upgrade->driver)
        return;
    struct driver_fit fit = driver_fit_of(report, upgrade->driver);
    if (!node->prospect || fit.outcome > node->prospect->outcome)
        node->prospect = prospect_of(upgrade, fit.outcome, fit.reason);
}

static void sort_into_prospects(struct upgrade *upgrade, const struct list *nodes,
                                const struct list *missing)
{
    struct prospect *unchecked =
        prospect_of(upgrade, OUTCOME_UNKNOWN, "no report from a check or a burn arrived");
    for (size_t i = 0; i < nodes->count; i++) {
        const struct node *node = nodes->items[i];
        hostlist_add(&(node->prospect ? node->prospect : unchecked)->hosts, node->name);
    }
    for (size_t i = 0; i < missing->count; i++)
        hostlist_add(&unchecked->hosts, missing->items[i]);
    catalog_sort(&upgrade->prospects);
}

/* Adds a group for each reason, and returns the set of all of their nodes. */
static json_t *add_groups(json_t *groups, const struct list *prospects, enum outcome outcome)
{
    struct list all = {0};
    for (size_t i = 0; i < prospects->count; i++) {
        struct prospect *prospect = prospects->items[i];
        if (prospect->outcome != outcome || !prospect->hosts.count)
            continue;
        json_t *group = json_pack("{ss so}", "outcome", outcome_names[outcome], "reason",
                                  json_text_or_null(prospect->reason));
        json_merge(cli_allocated(group), hostlist_to_json(&prospect->hosts));
        json_array_append_new(groups, group);
        for (size_t host = 0; host < prospect->hosts.count; host++)
            hostlist_add(&all, prospect->hosts.items[host]);
    }
    json_t *set = hostlist_to_json(&all);
    list_free(&all);
    return set;
}

json_t *upgrade_to_json(struct upgrade *upgrade, const struct list *nodes,
                        const struct list *missing)
{
    if (!upgrade->driver)
        return json_null();
    sort_into_prospects(upgrade, nodes, missing);
    json_t *sets = json_object(), *groups = json_array();
    for (int outcome = OUTCOMES - 1; outcome >= 0; outcome--)
        json_object_set_new(sets, outcome_names[outcome],
                            add_groups(groups, &upgrade->prospects.records, outcome));
    return json_pack("{ss so so}", "driver", upgrade->driver, "nodes", sets, "groups", groups);
}

void upgrade_free(struct upgrade *upgrade)
{
    for (size_t i = 0; i < upgrade->prospects.records.count; i++)
        list_free(&((struct prospect *)upgrade->prospects.records.items[i])->hosts);
    catalog_free(&upgrade->prospects);
}
