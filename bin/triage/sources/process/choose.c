#include "choose.h"

#include "catalog/waits.h"
#include "memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct node {
    struct task task;
    struct node *parent;
    struct identity identity;
    bool has_identity, is_taken;
};

struct tree {
    ARRAY_OF(struct node); /* in the order of their ids */
};

static bool pids_have(struct pids pids, pid_t pid)
{
    FOR_EACH (item, pids)
        if (*item == pid)
            return true;
    return false;
}

static int compare_ids(const void *one, const void *other)
{
    return ((const struct node *)one)->task.id - ((const struct node *)other)->task.id;
}

static struct node *node_of(struct tree tree, pid_t pid)
{
    return tree.count ? bsearch(&(struct node){.task.id = pid}, tree.items, tree.count,
                                sizeof *tree.items, compare_ids)
                      : NULL;
}

static struct tree read_tree(void)
{
    struct tree tree = {0};
    FOR_EACH (pid, all_processes())
        ARRAY_ADD(tree, {.task = task_read(*pid, 0)});
    if (tree.count)
        qsort(tree.items, tree.count, sizeof *tree.items, compare_ids);
    FOR_EACH (node, tree)
        node->parent = node_of(tree, node->task.parent);
    return tree;
}

static const struct identity *identity_of(struct node *node)
{
    if (!node->has_identity)
        node->identity = identity_read(&node->task);
    node->has_identity = true;
    return &node->identity;
}

/* Ids are reused while the tree is read, so it may have a circle. */
static bool is_within(const struct node *node, const struct node *top)
{
    for (int depth = 0; node && depth < MOST_PROCESSES; node = node->parent, depth++)
        if (node == top)
            return true;
    return false;
}

static bool is_ours(const struct node *node)
{
    /* Another worker may not have taken its name yet. */
    bool is_worker = node->task.parent == getppid();
    return is_worker || text_equals(node->task.name, "cuda-triage") ||
           (node->parent && text_equals(node->parent->task.name, "cuda-triage") &&
            text_equals(node->task.name, "cat"));
}

static bool only_starts_others(const struct node *node)
{
    return is_ours(node) || wait_of_program(node->task.name) == WAIT_FOR_CHILD ||
           wait_of_program(node->task.name) == WAIT_FOR_REMOTE;
}

static bool has_context(const struct choice *choice, const struct node *node)
{
    if (pids_have(choice->on_gpus, node->task.id))
        return true;
    /* In a container NVML gives the host's ids. A forked child has the file, but not its mapping.
     */
    POOL_SCOPE;
    if (!strings_have(process_files(node->task.id), "/dev/nvidia-uvm") ||
        !task_memory_is_readable(&node->task))
        return false;
    struct process_memory memory = process_memory_open(node->task.id);
    process_memory_close(&memory);
    return process_memory_find(&memory, "/dev/nvidia-uvm");
}

static bool have_one_rank(struct node *one, struct node *other)
{
    return identity_of(one)->rank == identity_of(other)->rank &&
           one->identity.launcher == other->identity.launcher;
}

/* A notebook's kernels are jobs of their own, though their server runs the same Python. */
static bool belongs_to_parent(struct node *node)
{
    if (!node->parent || is_ours(node->parent))
        return false;
    if (identity_of(node)->rank >= 0)
        return have_one_rank(node, node->parent);
    const char *program = process_link(node->task.id, "exe");
    return *program && text_equals(program, process_link(node->parent->task.id, "exe")) &&
           !only_starts_others(node) &&
           !strings_have(process_strings(node->task.id, "cmdline"), "ipykernel_launcher");
}

/* With cuda-triage run before each rank, the launcher is one step further up. */
static const struct node *starter_of(const struct node *top)
{
    return top->parent && is_ours(top->parent) ? top->parent->parent : top->parent;
}

static bool is_fellow(struct node *node, struct node *top)
{
    const struct identity *own = identity_of(top);
    if (!own->environment.count && *own->job)
        return starter_of(node) == starter_of(top) && text_equals(identity_of(node)->job, own->job);
    return own->rank >= 0 && starter_of(node) == starter_of(top) && identity_of(node)->rank >= 0 &&
           node->identity.launcher == own->launcher &&
           text_equals(node->identity.rendezvous, own->rendezvous);
}

static void take_family(struct chosen_list *list, const struct choice *choice, struct tree tree,
                        const struct node *top)
{
    FOR_EACH (node, tree) {
        if (node->is_taken || !is_within(node, top) || is_ours(node) || !node->task.state)
            continue;
        node->is_taken = true;
        if (list->count == MOST_PROCESSES)
            list->left_out++;
        else
            ARRAY_ADD(*list, {node->task, *identity_of(node), list->job_count,
                              has_context(choice, node), true});
    }
}

static bool has_row(struct chosen_list job, long long rank, int launcher)
{
    FOR_EACH (process, job)
        if (!process->is_helper && (rank < 0 || (process->identity.rank == rank &&
                                                 process->identity.launcher == launcher)))
            return true;
    return false;
}

static int depth_of(const struct node *node)
{
    int depth = 0;
    for (; node && depth < MOST_PROCESSES; node = node->parent)
        depth++;
    return depth;
}

/* The highest process of that rank, or of any if it is -1, that does work of its own. */
static void give_row(struct chosen_list job, struct tree tree, long long rank, int launcher)
{
    struct chosen *best = NULL;
    int best_depth = 0;
    FOR_EACH (process, job) {
        const struct node *node = node_of(tree, process->task.id);
        int depth = depth_of(node) +
                    (only_starts_others(node) || process->task.state == 'Z' ? MOST_PROCESSES : 0);
        bool fits =
            rank < 0 || (process->identity.rank == rank && process->identity.launcher == launcher);
        /* Of a pipeline's programs, the busiest is the job. */
        if (fits && (!best || depth < best_depth ||
                     (depth == best_depth && process->task.cpu_ms > best->task.cpu_ms))) {
            best = process;
            best_depth = depth;
        }
    }
    if (best)
        best->is_helper = false;
}

/* Rows go to the processes on a GPU, and to the ranks that have none yet. */
static void give_rows(struct chosen_list job, struct tree tree)
{
    int launcher = -1;
    FOR_EACH (process, job)
        if (process->identity.rank >= 0 && (launcher < 0 || process->identity.launcher < launcher))
            launcher = process->identity.launcher;
    FOR_EACH (process, job) {
        if (process->identity.launcher != launcher)
            process->identity.rank = -1;
        process->is_helper = !process->has_gpu || (launcher >= 0 && process->identity.rank < 0);
    }
    FOR_EACH (process, job)
        if (process->identity.rank >= 0 && !has_row(job, process->identity.rank, launcher))
            give_row(job, tree, process->identity.rank, launcher);
    if (!has_row(job, -1, 0))
        give_row(job, tree, -1, 0);
}

static void take_job(struct chosen_list *list, const struct choice *choice, struct tree tree,
                     struct node *top)
{
    size_t first = list->count;
    for (int depth = 0; !choice->is_one_job && depth < MOST_PROCESSES && belongs_to_parent(top);
         depth++)
        top = top->parent;
    take_family(list, choice, tree, top);
    FOR_EACH (node, tree)
        if (!choice->is_one_job && is_fellow(node, top))
            take_family(list, choice, tree, node);
    if (list->count == first)
        return;
    give_rows((struct chosen_list){list->items + first, list->count - first, 0, 0}, tree);
    list->job_count++;
}

static bool is_asked_for(const struct choice *choice, struct tree tree, struct node *node)
{
    FOR_EACH (pid, choice->named)
        if (is_within(node, node_of(tree, *pid)))
            return true;
    if (*choice->job)
        return text_equals(identity_of(node)->job, choice->job);
    return !choice->named.count;
}

/* Beside a job's program there may be a tee or a sleep, which is no job. */
static bool is_likely_a_job(const struct choice *choice, struct node *node)
{
    if (has_context(choice, node))
        return true;
    if ((!choice->named.count && !*choice->job) || only_starts_others(node))
        return false;
    return pids_have(choice->named, node->task.id) || identity_of(node)->rank >= 0 ||
           text_starts_with(basename(process_link(node->task.id, "exe")), "python");
}

static bool has_taken_below(struct tree tree, const struct node *top)
{
    FOR_EACH (node, tree)
        if (node->is_taken && is_within(node, top))
            return true;
    return false;
}

struct chosen_list choose_processes(const struct choice *choice)
{
    struct chosen_list list = {0};
    struct tree tree = read_tree();
    ARRAY(struct node *) seeds = {0};
    FOR_EACH (node, tree)
        if (!choice->is_one_job && !is_ours(node) && is_asked_for(choice, tree, node) &&
            is_likely_a_job(choice, node))
            ARRAY_ADD(seeds, node);
    /* A launcher takes its ranks with it, so it comes first. */
    for (int depth = 1; depth <= MOST_PROCESSES; depth++)
        FOR_EACH (seed, seeds)
            if (!(*seed)->is_taken && depth_of(*seed) == depth)
                take_job(&list, choice, tree, *seed);
    FOR_EACH (node, tree) {
        bool is_all_of_job = *choice->job && !seeds.count && !only_starts_others(node) &&
                             is_asked_for(choice, tree, node);
        if ((is_all_of_job || pids_have(choice->named, node->task.id)) &&
            !has_taken_below(tree, node))
            take_job(&list, choice, tree, node);
    }
    return list;
}

void choose_newcomers(struct chosen_list *list)
{
    struct tree tree = read_tree();
    size_t known = list->count;
    FOR_EACH (process, *list)
        if (node_of(tree, process->task.id))
            node_of(tree, process->task.id)->is_taken = true;
    FOR_EACH (node, tree)
        for (size_t i = 0; i < known && !node->is_taken && list->count < MOST_PROCESSES; i++) {
            const struct node *ancestor = node_of(tree, list->items[i].task.id);
            if (!ancestor || is_ours(node) || !is_within(node, ancestor))
                continue;
            node->is_taken = true;
            ARRAY_ADD(*list, {node->task, identity_from("", (struct strings){0}),
                              list->items[i].job, false, true});
        }
}
