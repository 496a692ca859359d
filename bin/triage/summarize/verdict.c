#include "verdict.h"

#include "common/cli.h"
#include "gaps.h"
#include "member.h"

static size_t nodes_in_state(const json_t *summary, const char *state)
{
    const json_t *nodes = json_object_get(json_object_get(summary, "nodes"), state);
    return (size_t)member_number(nodes, "count");
}

static size_t count_of(const json_t *summary, const char *name)
{
    const json_t *member = json_object_get(summary, name);
    return json_is_array(member) ? json_array_size(member) : (size_t)json_integer_value(member);
}

static void object_to(json_t *objections, size_t count, const char *words)
{
    if (count)
        json_array_append_new(objections, json_string(words));
}

/* Any of these may have hidden a fault. */
static void object_to_losses(json_t *objections, const json_t *summary)
{
    object_to(objections, count_of(summary, "damaged_reports"), "a report is cut or garbled");
    object_to(objections, count_of(summary, "newer_reports"), "a report is of a newer schema");
    object_to(objections, count_of(summary, "kill_messages"), "a command was killed");
    json_t *name;
    for (size_t i = 0; (name = json_array_get(json_object_get(summary, "empty_inputs"), i)); i++)
        object_to(objections, 1, text_format("%s has no report", json_string_value(name)));
}

static void object_strictly(json_t *objections, const json_t *summary)
{
    size_t unread_logs = 0;
    const json_t *gap;
    for (size_t i = 0; (gap = json_array_get(json_object_get(summary, "gaps"), i)); i++)
        unread_logs += member_is(gap, "lacks", GAP_KERNEL_LOG);
    object_to(objections, count_of(summary, "gaps") - unread_logs, "a node lacks results");
    object_to(objections, unread_logs, "a node's kernel log was not read, so check it as root");
    object_to(objections, nodes_in_state(summary, "warning"), "a node has a warning");
    object_to(objections, count_of(summary, "odd_ones"), "some nodes differ from the rest");
    object_to(objections, count_of(summary, "slow_cards"), "a card is slow");
    object_to(objections, count_of(summary, "hot_cards"), "a card is hot");
}

static size_t nodes_with_outcome(const json_t *summary, const char *outcome)
{
    return nodes_in_state(json_object_get(summary, "upgrade"), outcome);
}

int verdict_add(json_t *summary, bool is_strict)
{
    json_t *objections = json_array();
    object_to_losses(objections, summary);
    if (is_strict)
        object_strictly(objections, summary);
    else
        object_to(objections, nodes_in_state(summary, "partial"), "a node lacks results");
    size_t stranded = nodes_with_outcome(summary, "stranded");
    object_to(objections, stranded, "that driver cannot run a node's GPUs");
    object_to(objections, nodes_with_outcome(summary, "unknown"),
              "it is not known whether that driver fits a node");
    size_t stuck = 0;
    const json_t *job;
    for (size_t i = 0; (job = json_array_get(json_object_get(summary, "jobs"), i)); i++)
        stuck += member_is(job, "verdict", "stuck");
    object_to(objections, stuck, "a job is stuck");
    bool has_broken_node = nodes_in_state(summary, "error") || nodes_in_state(summary, "unknown") ||
                           nodes_in_state(summary, "missing") || stranded;

    const char *verdict = nodes_in_state(summary, "warning") ? "warning" : "ok";
    int status = STATUS_OK;
    if (has_broken_node || stuck || (is_strict && json_array_size(objections))) {
        verdict = "error";
        status = STATUS_FAILED;
    } else if (json_array_size(objections)) {
        verdict = "unknown";
        status = STATUS_NO_VERDICT;
    }
    json_object_set_new(summary, "status", json_string(verdict));
    json_object_set_new(summary, "strict", json_boolean(is_strict));
    json_object_set_new(summary, "objections", objections);
    return status;
}
