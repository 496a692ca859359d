#include "identity.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

enum { CONTAINER_ID = 64, SHORT_ID = 12 };

static const struct {
    const char *rank, *ranks, *local_ranks;
} launchers[] = {
    {"RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", ""},
};

static long long number_of(struct strings environment, const char *name)
{
    const char *value = variable_in(environment, name);
    size_t digits = value ? strspn(value, "0123456789") : 0;
    return digits && digits < 10 && !value[digits] ? strtoll(value, NULL, 10) : -1;
}

static const char *job_of(const char *cgroups, struct strings environment)
{
    const char *mark = strstr(cgroups, "slurm") ? strstr(cgroups, "/job_") : NULL;
    const char *id = mark ? mark + strlen("/job_") : variable_in(environment, "SLURM_JOB_ID");
    return id ? text_format("%.*s", (int)strspn(id, "0123456789"), id) : "";
}

static const char *container_of(const char *cgroups)
{
    FOR_EACH (part, text_split(cgroups, "/-.:\n"))
        if (strlen(*part) == CONTAINER_ID && strspn(*part, "0123456789abcdef") == CONTAINER_ID)
            return text_format("%.*s", SHORT_ID, *part);
    return "";
}

struct identity identity_from(const char *cgroups, struct strings environment)
{
    struct identity identity = {
        job_of(cgroups, environment), container_of(cgroups), environment, -1, -1, -1, -1, ""};
    for (int i = 0; i < (int)COUNT_OF(launchers) && identity.rank < 0; i++) {
        long long ranks = number_of(environment, launchers[i].ranks);
        /* srun numbers a single task too. */
        if (number_of(environment, launchers[i].rank) < 0 || ranks < (i ? 2 : 1))
            continue;
        identity.rank = number_of(environment, launchers[i].rank);
        identity.ranks = ranks;
        identity.local_ranks = number_of(environment, launchers[i].local_ranks);
        identity.launcher = i;
    }
    const char *host = variable_in(environment, "MASTER_ADDR"),
               *port = variable_in(environment, "MASTER_PORT");
    if (host && port)
        identity.rendezvous = text_format("%.200s:%.8s", host, port);
    return identity;
}

struct identity identity_read(const struct task *task)
{
    char cgroups[8192] = "";
    file_read(text_format("/proc/%d/cgroup", task->id), cgroups, sizeof cgroups);
    return identity_from(cgroups, task_memory_is_readable(task)
                                      ? process_strings(task->id, "environ")
                                      : (struct strings){0});
}
