#include "groups.h"

#include "catalog/causes.h"
#include "common/cli.h"
#include "common/host-patterns.h"
#include "common/json.h"
#include "hostlist.h"
#include "member.h"
#include "subgroups.h"

struct finding_group {
    const char *name;
    enum severity severity;
    struct list hosts;
    struct catalog companions; /* by id, of the nodes whose first cause this is */
    struct catalog subjects;   /* by "KIND NAME" */
    struct catalog fixes;      /* groups of the same findings, one for each different fix */
    json_t *example;
    const char *example_host;
};

static enum severity severity_of(const json_t *finding)
{
    if (member_is(finding, "severity", severity_names[SEVERITY_ERROR]))
        return SEVERITY_ERROR;
    return member_is(finding, "severity", severity_names[SEVERITY_WARNING]) ? SEVERITY_WARNING
                                                                            : SEVERITY_NOTE;
}

static const char *id_of(const json_t *finding)
{
    return *member_text(finding, "id") ? member_text(finding, "id") : cause_id(CAUSE_UNKNOWN);
}

/* cuda-triage looks deeper than cuda-vecadd, which does not say who can fix a fault. */
static bool is_from_triage(const json_t *finding)
{
    return *member_text(finding, "who");
}

/* The choice does not depend on the order in which nodes answer. */
static void consider_example(struct finding_group *group, const char *host, json_t *finding)
{
    if (group->example) {
        int better = is_from_triage(finding) - is_from_triage(group->example);
        if (better < 0 || (better == 0 && hostlist_compare(host, group->example_host) >= 0))
            return;
    }
    json_decref(group->example);
    group->example = json_incref(finding);
    group->example_host = host;
}

static json_t *strings_of(const json_t *finding, const char *name)
{
    json_t *line, *lines = json_array();
    for (size_t i = 0; (line = json_array_get(json_object_get(finding, name), i)); i++)
        if (json_is_string(line))
            json_array_append(lines, line);
    return lines;
}

/* The same for fixes that differ only in the subject or the host that they name. */
static const char *key_of_fix(const json_t *finding, const char *host)
{
    struct strings lines = {0};
    json_t *line;
    for (size_t i = 0; (line = json_array_get(json_object_get(finding, "fix"), i)); i++)
        if (json_is_string(line))
            ARRAY_ADD(lines, json_string_value(line));
    const char *subject = member_text(json_object_get(finding, "subject"), "name");
    return text_replace(text_replace(text_join(lines, "\n"), subject, ""), without_domain(host),
                        "");
}

static struct finding_group *add_to_group(struct catalog *groups, const char *key, const char *host,
                                          json_t *finding)
{
    struct finding_group *group = catalog_get(groups, key, sizeof *group);
    group->severity = severity_of(finding);
    hostlist_add(&group->hosts, host);
    consider_example(group, host, finding);

    /* Reports from the first release have no subjects. */
    const json_t *subject = json_object_get(finding, "subject");
    const char *kind = member_text(subject, "kind"), *name = member_text(subject, "name");
    if (*kind && *name && !member_is(subject, "kind", "host"))
        subgroups_add(&group->subjects, text_format("%s %s", kind, name), host);
    return group;
}

static struct finding_group *add_finding(struct catalog *groups, const char *host, json_t *finding)
{
    POOL_SCOPE;
    const char *key = text_format("%s %s", severity_names[severity_of(finding)], id_of(finding));
    struct finding_group *group = add_to_group(groups, key, host, finding);
    add_to_group(&group->fixes, key_of_fix(finding, host), host, finding);
    return group;
}

enum severity groups_add(struct catalog *groups, const char *host, json_t *findings)
{
    json_t *finding, *first = NULL;
    for (size_t i = 0; (finding = json_array_get(findings, i)); i++)
        if (severity_of(finding) > severity_of(first))
            first = finding;
    if (!first)
        return SEVERITY_NOTE;

    struct finding_group *group = add_finding(groups, host, first);
    for (size_t i = 0; (finding = json_array_get(findings, i)); i++) {
        if (finding == first || severity_of(finding) == SEVERITY_NOTE)
            continue;
        add_finding(groups, host, finding);
        if (!text_equals(id_of(finding), id_of(first)))
            subgroups_add(&group->companions, id_of(finding), host);
    }
    return group->severity;
}

static json_t *describe_companion(const char *id)
{
    return json_pack("{ss}", "id", id);
}

static json_t *describe_subject(const char *key)
{
    size_t length = strcspn(key, " ");
    return json_pack("{ss% ss}", "kind", key, length, "name", key + length + 1);
}

static json_t *example_to_json(struct finding_group *group)
{
    const json_t *example = group->example;
    json_t *object = json_pack(
        "{ss ss so ss so so ss so}", "id", id_of(example), "severity",
        severity_names[group->severity], "who", json_text_or_null(member_text(example, "who")),
        "summary", member_text(example, "summary"), "evidence", strings_of(example, "evidence"),
        "fix", strings_of(example, "fix"), "example_host", group->example_host, "subjects",
        subgroups_to_json(&group->subjects, describe_subject));
    json_merge(cli_allocated(object), hostlist_to_json(&group->hosts));
    return object;
}

/* The findings for which the example's fix is not the right one. */
static json_t *other_fixes_to_json(struct finding_group *group)
{
    POOL_SCOPE;
    json_t *array = json_array();
    const struct finding_group *shown =
        catalog_find(&group->fixes, key_of_fix(group->example, group->example_host));
    catalog_sort(&group->fixes);
    for (size_t i = 0; i < group->fixes.records.count; i++) {
        struct finding_group *other = group->fixes.records.items[i];
        if (other != shown && *other->name)
            json_array_append_new(array, example_to_json(other));
    }
    return array;
}

static json_t *group_to_json(struct finding_group *group)
{
    json_t *object = example_to_json(group);
    json_object_set_new(object, "also", subgroups_to_json(&group->companions, describe_companion));
    json_object_set_new(object, "other_fixes", other_fixes_to_json(group));
    return object;
}

static int compare_groups(const void *a, const void *b)
{
    const struct finding_group *first = *(struct finding_group *const *)a,
                               *second = *(struct finding_group *const *)b;
    if (first->severity != second->severity)
        return first->severity > second->severity ? -1 : 1;
    if (first->hosts.count != second->hosts.count)
        return first->hosts.count > second->hosts.count ? -1 : 1;
    return strcmp(first->name, second->name);
}

json_t *groups_to_json(struct catalog *groups)
{
    for (size_t i = 0; i < groups->records.count; i++)
        hostlist_sort(&((struct finding_group *)groups->records.items[i])->hosts);
    list_sort(&groups->records, compare_groups);
    json_t *array = json_array();
    for (size_t i = 0; i < groups->records.count; i++)
        json_array_append_new(array, group_to_json(groups->records.items[i]));
    return array;
}

static void free_group(struct finding_group *group)
{
    subgroups_free(&group->companions);
    subgroups_free(&group->subjects);
    list_free(&group->hosts);
    json_decref(group->example);
}

void groups_free(struct catalog *groups)
{
    for (size_t i = 0; i < groups->records.count; i++) {
        struct finding_group *group = groups->records.items[i];
        for (size_t j = 0; j < group->fixes.records.count; j++)
            free_group(group->fixes.records.items[j]);
        catalog_free(&group->fixes);
        free_group(group);
    }
    catalog_free(groups);
}
