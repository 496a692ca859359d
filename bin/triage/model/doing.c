#include "doing.h"

#include "base/python-paths.h"
#include "progress.h"

#include <ctype.h>
#include <string.h>

struct strings thread_stack(const struct watched_thread *thread)
{
    return thread->python.count ? thread->python : thread->native;
}

struct strings process_stack(const struct watched_process *process)
{
    return process->lead->python.count || !process->threads.items->python.count
               ? thread_stack(process->lead)
               : process->threads.items->python;
}

static const char *function_of(const char *frame)
{
    const char *end = strstr(frame, " (");
    return end ? text_format("%.*s", (int)(end - frame), frame) : frame;
}

/* "train.py:141" */
static const char *place_of(const char *frame)
{
    const char *start = strstr(frame, " (");
    char *place = text_copy(basename(start ? start + strlen(" (") : ""));
    if (text_ends_with(place, ")"))
        place[strlen(place) - 1] = '\0';
    return place;
}

static bool is_programs_own(const char *frame)
{
    bool is_library = python_is_library(frame) || strstr(frame, ".so") || strstr(frame, "([vdso]");
    /* A program that is linked with CUDA's runtime holds its functions. */
    return !is_library && !text_has_form(function_of(frame), "\\?|\\.\\.\\.|_*(lib)?cuda.*|_start");
}

/* The index of the innermost frame of the program's own, or of the innermost of all. */
static size_t own_frame(struct strings stack)
{
    for (size_t i = 0; i < stack.count; i++)
        if (is_programs_own(stack.items[i]))
            return i;
    return 0;
}

const char *operation_name(const char *operation)
{
    char *name = pool_alloc(2 * strlen(operation) + 1), *end = name;
    for (const char *at = operation; *at; at++) {
        if (at > operation && isupper((unsigned char)*at))
            *end++ = '_';
        *end++ = (char)tolower((unsigned char)*at);
    }
    return name;
}

/* NCCL's call returns at once, so a rank usually waits for it in some later call. */
static const char *collective_of(const struct watched_job *job,
                                 const struct watched_process *process)
{
    struct strings stack = process_stack(process);
    for (size_t i = 0; process->wait == WAIT_FOR_COLLECTIVE && i < stack.count; i++)
        if (wait_find(&(struct thread_signs){
                {stack.items + i, 1}, {stack.items + i, 1}, "", "", "", "", false}) ==
            wait_find(&(struct thread_signs){stack, stack, "", "", "", "", false}))
            return text_replace(function_of(stack.items[i]), "PMPI_", "MPI_");
    FOR_EACH (rank, job->behind)
        if (rank->process == process)
            return NULL;
    return job->behind.count ? operation_name(job->behind.items->operation) : NULL;
}

static const char *verb_of(const struct watched_process *process)
{
    static const char *const verbs[WAIT_FOR_COUNT] = {
        [WAIT_FOR_NONE] = "waits",
        [WAIT_FOR_COLLECTIVE] = "waits for the other ranks",
        [WAIT_FOR_CONNECTING] = "connects to the other ranks",
        [WAIT_FOR_RENDEZVOUS] = "waits for the other ranks to start",
        [WAIT_FOR_GPU] = "waits for the GPU",
        [WAIT_FOR_DRIVER] = "waits for the driver",
        [WAIT_FOR_STORAGE] = "waits for storage",
        [WAIT_FOR_LOADER] = "waits for a batch",
        [WAIT_FOR_COMPILER] = "compiles",
        [WAIT_FOR_CHECKPOINT] = "saves or loads",
        [WAIT_FOR_LOCK] = "waits for a lock",
        [WAIT_FOR_INPUT] = "waits for input",
        [WAIT_FOR_OUTPUT] = "waits to write",
        [WAIT_FOR_SLEEP] = "sleeps",
        [WAIT_FOR_CHILD] = "waits for a worker",
        [WAIT_FOR_REMOTE] = "waits for remote work",
        [WAIT_FOR_REQUEST] = "waits for a request",
        [WAIT_FOR_HELPER] = "waits"};
    const struct watched_process *helper = process->busy_helper;
    if (process_is_stopped(process))
        return process->threads.items->state == 't' ? "is held by a debugger" : "is stopped";
    if (helper && helper->wait == WAIT_FOR_COMPILER)
        return text_format("compiles with %s", helper->name);
    bool is_incidental = process->wait == WAIT_FOR_NONE || process->wait == WAIT_FOR_LOCK ||
                         process->wait == WAIT_FOR_INPUT || process->wait == WAIT_FOR_OUTPUT;
    return process->works && is_incidental ? "works" : verbs[process->wait];
}

const char *process_doing(const struct watched_job *job, const struct watched_process *process)
{
    if (process->has_ended)
        return "has ended";
    struct strings stack = process_stack(process);
    if (*process->refusal && !process_is_stopped(process) && process->lead->state != 'D')
        return "not checked";
    if (!stack.count)
        return verb_of(process);
    const char *frame = stack.items[own_frame(stack)];
    bool may_wait_for_ranks =
        (process->wait == WAIT_FOR_COLLECTIVE || process->wait == WAIT_FOR_GPU) &&
        !process_is_stopped(process);
    const char *collective =
        may_wait_for_ranks && !process->works ? collective_of(job, process) : NULL;
    if (collective)
        return text_format("waits in %s (%s)", collective, place_of(frame));
    return text_format("%s in %s (%s)", verb_of(process), function_of(frame), place_of(frame));
}

const char *process_label(const struct watched_process *process)
{
    return process->rank >= 0 ? text_format("rank %lld", process->rank)
                              : text_format("process %lld", process->pid);
}

const char *number_ranges(const long long *numbers, size_t count)
{
    struct strings ranges = {0};
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first;
             last + 1 < count &&
             (unsigned long long)numbers[last + 1] - (unsigned long long)numbers[last] <= 1;)
            last++;
        if (numbers[last] == numbers[first])
            strings_add(&ranges, "%lld", numbers[first]);
        else
            strings_add(&ranges, "%lld-%lld", numbers[first], numbers[last]);
    }
    return text_join(ranges, ", ");
}

const char *processes_label(struct watched_processes processes)
{
    bool are_ranks = processes.count && processes.items[0]->rank >= 0;
    if (processes.count == 1)
        return process_label(processes.items[0]);
    ARRAY(long long) numbers = {0};
    FOR_EACH (process, processes)
        ARRAY_ADD(numbers, are_ranks ? (*process)->rank : (*process)->pid);
    return text_format("%s %s", are_ranks ? "ranks" : "processes",
                       number_ranges(numbers.items, numbers.count));
}

static const char *stack_key(const struct watched_job *job, const struct watched_process *process)
{
    return text_format("%s\n%s", process_doing(job, process),
                       text_join(process_stack(process), "\n"));
}

struct stack_groups fold_stacks(const struct watched_job *job)
{
    struct stack_groups groups = {0};
    struct strings keys = {0};
    FOR_EACH (row, job->rows) {
        const char *key = stack_key(job, *row);
        size_t at = 0;
        while (at < keys.count && !text_equals(keys.items[at], key))
            at++;
        if (at == keys.count) {
            ARRAY_ADD(keys, key);
            ARRAY_ADD(groups, {{0}});
        }
        if (at < groups.count)
            ARRAY_ADD(groups.items[at].processes, *row);
    }
    for (size_t i = 1; i < groups.count; i++)
        for (size_t at = i;
             at && groups.items[at].processes.count > groups.items[at - 1].processes.count; at--) {
            struct stack_group larger = groups.items[at];
            groups.items[at] = groups.items[at - 1];
            groups.items[at - 1] = larger;
        }
    return groups;
}

const char *frame_shortened(const char *frame)
{
    const char *path = strstr(frame, " (/"), *package = path ? strstr(path, "-packages/") : NULL;
    return package
               ? text_format("%.*s (%s", (int)(path - frame), frame, package + strlen("-packages/"))
               : frame;
}
