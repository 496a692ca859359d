#include "targets.h"

#include "catalog/gpu-names.h"
#include "common/cli.h"
#include "model/read.h"
#include "triage/model/job-check.h"
#include "triage/sources/gather.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARCHS = 32 };

/* The pattern's second and third groups are the numbers. */
static bool read_pair(const char *pattern, const char *text, int *first, int *second)
{
    regex_t compiled;
    regmatch_t groups[4];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE) != 0)
        cli_allocated(NULL);
    bool matched = regexec(&compiled, text, COUNT_OF(groups), groups, 0) == 0;
    regfree(&compiled);
    for (int i = 2; matched && i <= 3; i++) {
        int *number = i == 2 ? first : second;
        *number = 0;
        for (regoff_t at = groups[i].rm_so; at < groups[i].rm_eo; at++)
            *number = 10 * *number + text[at] - '0';
    }
    return matched;
}

/* 0 if the word is neither an architecture nor a GPU's name. */
static int arch_of(const char *word)
{
    int major, minor;
    if (read_pair("^(sm[-_]?|compute_|cc)?([2-9]|[12][0-9])\\.?([0-9])[af]?$", word, &major,
                  &minor))
        return 10 * major + minor;
    return gpu_name_arch(word);
}

/* Spaces may separate the architectures of a list, or the words of one name. */
static void add_item(struct targets *targets, struct strings *names, const char *item)
{
    struct strings words = text_split(item, " \t");
    struct targets each = {0};
    bool is_list = true;
    FOR_EACH (word, words) {
        is_list &= !**word || arch_of(*word);
        targets_add_arch(&each, arch_of(*word));
    }
    int whole = is_list ? 0 : gpu_name_arch(item);
    targets_add_arch(&each, whole);
    if (!is_list && (!whole || each.archs.count > 1))
        cli_refuse("--arch: \"%s\" is not an architecture such as sm_90 or 9.0, nor one known GPU "
                   "such as A100 (the table of GPUs is from %s); cuda-devinfo on a GPU node shows "
                   "the architecture",
                   item, gpu_table.date);
    FOR_EACH (arch, each.archs)
        targets_add_arch(targets, *arch);
    if (!is_list)
        ARRAY_ADD(*names, item);
    FOR_EACH (word, words)
        if (is_list && gpu_name_arch(*word))
            ARRAY_ADD(*names, *word);
}

void targets_add_archs(struct targets *targets, struct strings *names, const char *list)
{
    static const char separators[] = ",;\r\n";
    if (!list[strspn(list, ",;\r\n \t")])
        cli_refuse("--arch: \"%s\" is not an architecture such as sm_90 or 9.0", list);
    struct strings items = text_split(list, separators);
    FOR_EACH (item, items) {
        add_item(targets, names, text_trim(text_copy(*item)));
        if (targets->archs.count > MOST_ARCHS)
            cli_refuse("--arch: at most %d architectures can be compared", MOST_ARCHS);
    }
}

void targets_set_driver(struct targets *targets, const char *version)
{
    int first, second;
    const char *text = text_trim(text_copy(version));
    if (read_pair("^(cuda *)?(9|[1-9][0-9])\\.([0-9]{1,2})$", text, &first, &second)) {
        targets->driver_cuda = 1000 * first + 10 * second;
        return;
    }
    if (!read_pair("^(r|driver *)?([1-9][0-9]{2})()(\\.[0-9]+){0,2}$", text, &first, &second))
        cli_refuse(
            "--driver-cuda: \"%s\" is not a CUDA version such as 12.4, nor a driver's release "
            "such as 550.54.15; nvidia-smi shows both",
            version);
    targets->driver_cuda = cuda_of_branch(first);
    if (!targets->driver_cuda)
        cli_refuse(
            "--driver-cuda: %s; give its CUDA instead, as nvidia-smi shows it at its top right",
            not_in_table(text_format("driver %d", first), "drivers", branch_table.date));
}

void targets_observe(struct targets *targets)
{
    struct snapshot *snapshot = gather(
        &(struct gather_options){.depth = DEPTH_IDENTIFY, .timeout = DEFAULT_TIMEOUT_SECONDS});
    const struct machine *machine = machine_read(snapshot);
    FOR_EACH (device, machine->devices)
        targets_add_arch(targets, device->capability);
    if (!targets->driver_cuda)
        targets->driver_cuda = machine->libcuda_version;
    snapshot_clear(snapshot);
    free(snapshot);
}

void targets_set_facts(const struct targets *targets, struct snapshot *snapshot)
{
    struct strings archs = {0};
    FOR_EACH (arch, targets->archs)
        strings_add(&archs, "%d", *arch);
    if (archs.count)
        snapshot_set(snapshot, FACT_TARGET_ARCHS, text_join(archs, ","));
    if (targets->driver_cuda)
        snapshot_set_number(snapshot, FACT_TARGET_DRIVER_CUDA, targets->driver_cuda);
}
