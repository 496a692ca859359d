#include "fleet.h"

#include "bad-run.h"
#include "common/cli.h"
#include "common/json.h"
#include "gaps.h"
#include "groups.h"
#include "hostlist.h"
#include "member.h"
#include "stacks.h"
#include "subgroups.h"
#include "triage/report/report.h"

#include <sys/param.h>

/* Cards are counted only to compare nodes, and none has nearly so many. */
enum { MOST_CARDS_COUNTED = 1024 };

static const char *const state_names[] = {"ok",      "warning", "partial",
                                          "unknown", "error",   "missing"};

static const char *part_before(const char *text, const char *separator)
{
    char *part = text_copy(text);
    part[strcspn(part, separator)] = '\0';
    return part;
}

static struct node *node_of(struct fleet *fleet, const json_t *object, const char *label)
{
    const char *name = hostlist_plain_name(member_text(object, "host"));
    if (strchr(name, '.'))
        catalog_keep(&fleet->aliases, part_before(name, "."));
    /* pdsh and clush label a node with the name that they were given; srun with a task's number. */
    const char *reached_as = part_before(label, ":");
    bool is_task = !label[strspn(label, "0123456789: ")];
    if (!is_task && strcasecmp(reached_as, name) != 0)
        catalog_keep(&fleet->aliases, reached_as);
    return catalog_get(&fleet->nodes, name, sizeof(struct node));
}

static void worsen(struct node *node, enum state state)
{
    node->state = state > node->state ? state : node->state;
}

static void add_findings(struct fleet *fleet, struct node *node, json_t *findings)
{
    static const enum state states[] = {STATE_OK, STATE_WARNING, STATE_ERROR};
    worsen(node, states[groups_add(&fleet->groups, node->name, findings)]);
}

static void take_verdict(struct fleet *fleet, struct node *node, json_t *report)
{
    static const enum state verdicts[] = {STATE_OK, STATE_WARNING, STATE_ERROR};
    enum state state = STATE_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        if (member_is(report, "status", state_names[verdicts[i]]))
            state = verdicts[i];
    worsen(node, state);
    const char *why = member_text(report, "why_unknown");
    if (*why)
        subgroups_add(&fleet->unknown_reasons, why, node->name);
    add_findings(fleet, node, json_object_get(report, "findings"));
}

/* Reports from the first release have no coverage, and tell this only by a layer's state. */
static void take_log_coverage(struct node *node, const json_t *report)
{
    const json_t *coverage = json_object_get(report, "coverage"), *layer;
    const char *source = source_name(SOURCE_LOG);
    if (*member_text(coverage, source)) {
        bool was_read = member_is(coverage, source, coverage_name(COVERAGE_OBSERVED));
        node->log_was_read |= was_read;
        node->log_was_unread |= !was_read;
        return;
    }
    for (size_t i = 0; (layer = json_array_get(json_object_get(report, "layers"), i)); i++)
        node->log_was_unread |= member_is(layer, "name", "kernel log") &&
                                member_is(layer, "state", layer_state_name(LAYER_NOT_CHECKED));
}

static void take_equipment(struct fleet *fleet, struct node *node, const json_t *report)
{
    census_add(&fleet->census, node->name, report);
    inventory_add(&fleet->inventory, node->name, report);
    upgrade_judge(&fleet->upgrade, node, report);
}

static void take_check(struct fleet *fleet, struct node *node, json_t *report)
{
    take_verdict(fleet, node, report);
    take_log_coverage(node, report);
    take_equipment(fleet, node, report);
    fleet->repeated_reports += node->results[RESULT_CHECK];
    node->results[RESULT_CHECK] = 1;
    node->had_full_check |= json_is_false(json_object_get(report, "passive"));

    const json_t *gpus = json_object_get(report, "gpus");
    unsigned count = json_array_size(gpus), verified = 0;
    for (size_t i = 0; i < count; i++)
        verified += json_is_true(json_object_get(json_array_get(gpus, i), "verified"));
    node->gpus = MAX(node->gpus, count);
    node->results[RESULT_KERNEL] = MAX(node->results[RESULT_KERNEL], verified);
}

/* A card's MIG instances are listed one after another. */
static unsigned count_burnt_cards(const json_t *burn)
{
    unsigned count = 0;
    const json_t *gpu;
    const char *latest = "";
    for (size_t i = 0; (gpu = json_array_get(json_object_get(burn, "gpus"), i)); i++) {
        count += !member_is(gpu, "pci_address", latest);
        latest = member_text(gpu, "pci_address");
    }
    return MAX(count, 1);
}

static void take_burn(struct fleet *fleet, struct node *node, json_t *report)
{
    const json_t *burn = json_object_get(report, "burn");
    take_verdict(fleet, node, report);
    take_log_coverage(node, report);
    take_equipment(fleet, node, report);
    speeds_add_burn(&fleet->speeds, node->name, burn);
    node->gpus = MAX(node->gpus, json_array_size(json_object_get(report, "gpus")));
    node->results[RESULT_BURN] = MAX(node->results[RESULT_BURN], count_burnt_cards(burn));
}

/* A job's own fault is listed with the causes, but only what an admin must fix counts for its node.
 */
static void take_job(struct fleet *fleet, struct node *node, json_t *report)
{
    json_t *findings = json_object_get(report, "findings"), *finding;
    groups_add(&fleet->groups, node->name, findings);
    stacks_add(&fleet->jobs, node->name, json_object_get(report, "jobs"));
    for (size_t i = 0; (finding = json_array_get(findings, i)); i++)
        if (member_is(finding, "who", "admin") && !member_is(finding, "severity", "note"))
            worsen(node, member_is(finding, "severity", "error") ? STATE_ERROR : STATE_WARNING);
}

static void take_look(struct fleet *fleet, struct node *node, json_t *report)
{
    take_job(fleet, node, report);
    if (member_is(report, "status", state_names[STATE_UNKNOWN]))
        worsen(node, STATE_PARTIAL);
}

static void count_card(struct fleet *fleet, struct node *node, const json_t *device)
{
    const char *name = member_text(device, "pci_address");
    if (!*name)
        name = text_format("%g", member_number(device, "index"));
    name = catalog_keep(&fleet->card_names, name);
    for (size_t i = 0; i < node->cards.count; i++)
        if (node->cards.items[i] == name)
            return;
    if (node->cards.count < MOST_CARDS_COUNTED)
        list_add(&node->cards, (void *)name);
    node->results[RESULT_VECADD] = node->cards.count;
}

static void take_run(struct fleet *fleet, struct node *node, json_t *run)
{
    count_card(fleet, node, json_object_get(run, "device"));
    double promised = member_number(run, "device_count");
    if (promised > node->promised_cards && promised <= MOST_CARDS_COUNTED)
        node->promised_cards = (unsigned)promised;
    if (member_is(run, "result", "ok") || member_is(run, "result", "slow"))
        speeds_add(&fleet->speeds, node->name, run);
    if (member_is(run, "result", "ok"))
        return;
    json_t *findings = bad_run_findings(run);
    add_findings(fleet, node, findings);
    json_decref(findings);
}

static bool has_result(const json_t *run)
{
    return *member_text(run, "result");
}

static bool has_verdict(const json_t *report)
{
    return *member_text(report, "status") && json_is_array(json_object_get(report, "findings"));
}

static const struct reader {
    const char *tool;
    bool (*is_whole)(const json_t *object);
    void (*take)(struct fleet *fleet, struct node *node, json_t *object);
} readers[] = {
    {"cuda-triage", has_verdict, take_check},     {"", has_verdict, take_check},
    {"cuda-triage burn", has_verdict, take_burn}, {"cuda-triage run", has_verdict, take_job},
    {"cuda-triage ps", has_verdict, take_look},   {"cuda-vecadd", has_result, take_run},
};

static const struct reader *find_reader(const json_t *object)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (member_is(object, "tool", readers[i].tool))
            return &readers[i];
    return NULL;
}

bool fleet_take(void *context, json_t *object, const char *label)
{
    struct fleet *fleet = context;
    size_t host_length = strlen(member_text(object, "host"));
    double schema = member_number(object, "schema");
    fleet->newer_reports += schema > JSON_SCHEMA && host_length;
    const struct reader *reader = find_reader(object);
    if (schema != JSON_SCHEMA || !reader)
        return false;
    if (host_length == 0 || host_length > HOSTLIST_MAX_NAME || !reader->is_whole(object)) {
        fleet->damaged_reports++;
        return false;
    }
    reader->take(fleet, node_of(fleet, object, label), object);
    fleet->reports++;
    return true;
}

/* gpu001 and gpu001.example.org are one node, but two domains' gpu001 are two. */
static bool has_answered(const struct fleet *fleet, const char *name)
{
    POOL_SCOPE;
    return catalog_find(&fleet->nodes, name) || catalog_find(&fleet->aliases, name) ||
           catalog_find(&fleet->nodes, part_before(name, "."));
}

static void sort_into_states(const struct fleet *fleet, struct list hosts[STATES])
{
    for (size_t i = 0; i < fleet->nodes.records.count; i++) {
        const struct node *node = fleet->nodes.records.items[i];
        hostlist_add(&hosts[node->state], node->name);
    }
    for (size_t i = 0; i < fleet->expected.records.count; i++) {
        const char *name = catalog_name_at(&fleet->expected, i);
        if (!has_answered(fleet, name))
            hostlist_add(&hosts[STATE_MISSING], name);
    }
}

static json_t *states_to_json(struct list hosts[STATES])
{
    json_t *states = json_object();
    for (enum state state = STATE_OK; state < STATES; state++)
        json_object_set_new(states, state_names[state], hostlist_to_json(&hosts[state]));
    return states;
}

static json_t *describe_reason(const char *reason)
{
    return json_pack("{ss}", "reason", reason);
}

json_t *fleet_to_json(struct fleet *fleet)
{
    /* This changes the states of nodes, so it comes first. */
    json_t *gaps = gaps_find(&fleet->nodes.records);
    struct list hosts[STATES] = {{0}};
    sort_into_states(fleet, hosts);
    json_t *states = states_to_json(hosts);
    json_t *upgrade =
        upgrade_to_json(&fleet->upgrade, &fleet->nodes.records, &hosts[STATE_MISSING]);
    for (enum state state = STATE_OK; state < STATES; state++)
        list_free(&hosts[state]);
    return cli_allocated(json_pack(
        "{sI so so so so sI so so sI so so so so}", "answered",
        (json_int_t)fleet->nodes.records.count, "nodes", states, "causes",
        groups_to_json(&fleet->groups), "gaps", gaps, "odd_ones", census_to_json(&fleet->census),
        "compared_cards", (json_int_t)speeds_compared(&fleet->speeds), "slow_cards",
        speeds_to_json(&fleet->speeds), "hot_cards", speeds_hot_cards(&fleet->speeds),
        "repeated_reports", (json_int_t)fleet->repeated_reports, "inventory",
        inventory_to_json(&fleet->inventory), "upgrade", upgrade, "jobs",
        stacks_to_json(&fleet->jobs), "why_unknown",
        subgroups_to_json(&fleet->unknown_reasons, describe_reason)));
}

void fleet_free(struct fleet *fleet)
{
    groups_free(&fleet->groups);
    stacks_free(&fleet->jobs);
    census_free(&fleet->census);
    inventory_free(&fleet->inventory);
    upgrade_free(&fleet->upgrade);
    speeds_free(&fleet->speeds);
    for (size_t i = 0; i < fleet->nodes.records.count; i++)
        list_free(&((struct node *)fleet->nodes.records.items[i])->cards);
    subgroups_free(&fleet->unknown_reasons);
    catalog_free(&fleet->card_names);
    catalog_free(&fleet->nodes);
    catalog_free(&fleet->expected);
    catalog_free(&fleet->aliases);
}
