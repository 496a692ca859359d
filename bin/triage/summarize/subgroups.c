#include "subgroups.h"

#include "common/cli.h"
#include "common/json.h"
#include "hostlist.h"

struct subgroup {
    const char *name;
    struct list hosts;
};

void subgroups_add(struct catalog *subgroups, const char *name, const char *host)
{
    struct subgroup *subgroup = catalog_get(subgroups, name, sizeof *subgroup);
    hostlist_add(&subgroup->hosts, host);
}

json_t *subgroups_to_json(struct catalog *subgroups, json_t *(*describe)(const char *name))
{
    json_t *array = json_array();
    catalog_sort(subgroups);
    for (size_t i = 0; i < subgroups->records.count; i++) {
        struct subgroup *subgroup = subgroups->records.items[i];
        json_t *object = cli_allocated(describe(subgroup->name));
        json_merge(object, hostlist_to_json(&subgroup->hosts));
        json_array_append_new(array, object);
    }
    return array;
}

void subgroups_free(struct catalog *subgroups)
{
    for (size_t i = 0; i < subgroups->records.count; i++)
        list_free(&((struct subgroup *)subgroups->records.items[i])->hosts);
    catalog_free(subgroups);
}
