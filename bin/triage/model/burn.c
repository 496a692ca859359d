#include "burn.h"

#include "burn-card.h"
#include "burn-coverage.h"
#include "burn-worker.h"
#include "model/gpus.h"

#include <stdlib.h>
#include <sys/param.h>

/* The driver's own share of an idle GPU's memory is far less. */
static const double share_that_shows_use = 0.25;

static const char *text_of(const struct machine *m, struct key prefix, struct key field)
{
    return text_printable(fact_text(m, key_in(prefix, field)));
}

static long long number_of(const struct machine *m, struct key prefix, struct key field)
{
    return fact_number(m, key_in(prefix, field));
}

static long long count_of(const struct machine *m, struct key prefix, struct key field)
{
    long long count = number_of(m, prefix, field);
    return MAX(count, 0);
}

static struct burn_result read_result(const struct machine *m, struct key prefix)
{
    struct burn_result result = {
        .passes = count_of(m, prefix, FACT_BURN_GPU_N_NAME_PASSES),
        .rate = count_of(m, prefix, FACT_BURN_GPU_N_NAME_RATE),
        .wrong = count_of(m, prefix, FACT_BURN_GPU_N_NAME_WRONG),
        .sms = count_of(m, prefix, FACT_BURN_GPU_N_NAME_SMS),
        .wrong_sms = text_of(m, prefix, FACT_BURN_GPU_N_NAME_WRONG_SMS),
        .wrong_bits = strtoull(text_of(m, prefix, FACT_BURN_GPU_N_NAME_BITS), NULL, 16),
    };
    for (int i = 0; *text_of(m, prefix, key_at(FACT_BURN_GPU_N_NAME_WORD_N_ADDRESS, i)); i++)
        ARRAY_ADD(result.words,
                  {.address = text_of(m, prefix, key_at(FACT_BURN_GPU_N_NAME_WORD_N_ADDRESS, i)),
                   .expected = text_of(m, prefix, key_at(FACT_BURN_GPU_N_NAME_WORD_N_EXPECTED, i)),
                   .actual = text_of(m, prefix, key_at(FACT_BURN_GPU_N_NAME_WORD_N_ACTUAL, i)),
                   .pattern = text_of(m, prefix, key_at(FACT_BURN_GPU_N_NAME_WORD_N_PATTERN, i))});
    return result;
}

/*
 * A container may hide other people's processes, but not their memory. Memory that the kernel
 * manages stays in use after a job, so it counts only where the list of processes may be short.
 */
static const char *read_use(const struct machine *m, struct key prefix, const struct burn_gpu *gpu)
{
    long long processes = number_of(m, prefix, FACT_BURN_GPU_N_PROCESS_COUNT);
    long long total = count_of(m, prefix, FACT_BURN_GPU_N_TOTAL_MEMORY);
    long long used = total - count_of(m, prefix, FACT_BURN_GPU_N_FREE_MEMORY);
    const char *name = text_of(m, prefix, key_at(FACT_BURN_GPU_N_PROCESS_N_NAME, 0));
    if (processes > 0)
        return text_format("process %lld%s%s is using it",
                           number_of(m, prefix, key_at(FACT_BURN_GPU_N_PROCESS_N_PID, 0)),
                           *name ? text_format(" (%s)", name) : "",
                           processes > 1 ? ", among others," : "");
    if ((double)used <= share_that_shows_use * (double)total)
        return processes == NOT_KNOWN && !total ? "NVML cannot tell whether others are using it"
                                                : "";
    if (!gpu->has_kernels_memory)
        return text_format("other processes hold %s of its memory", text_bytes(used));
    if (processes == 0 && !m->in_container)
        return "";
    return text_format("%s of its memory holds either the kernel's caches or a job that cannot be "
                       "seen from here",
                       text_bytes(used));
}

static void read_figures(const struct machine *m, struct key prefix, struct burn_gpu *gpu)
{
    gpu->capability = number_of(m, prefix, FACT_BURN_GPU_N_CAPABILITY);
    gpu->sm_count = number_of(m, prefix, FACT_BURN_GPU_N_NAME_SMS);
    gpu->clock_khz = number_of(m, prefix, FACT_BURN_GPU_N_CLOCK_KHZ);
    gpu->cache_bytes = count_of(m, prefix, FACT_BURN_GPU_N_CACHE_BYTES);
    gpu->free_bytes = count_of(m, prefix, FACT_BURN_GPU_N_MEMORY_FREE);
    gpu->tested_bytes = count_of(m, prefix, FACT_BURN_GPU_N_MEMORY_BYTES);
    gpu->total_bytes = count_of(m, prefix, FACT_BURN_GPU_N_MEMORY_TOTAL);
    gpu->is_integrated = number_of(m, prefix, FACT_BURN_GPU_N_INTEGRATED) == 1 ||
                         gpu->card->mounting == MOUNTING_INTEGRATED;
    gpu->drives_display = number_of(m, prefix, FACT_BURN_GPU_N_DRIVES_DISPLAY) == 1;
    gpu->has_kernels_memory = gpu->is_integrated || gpu->card->mounting == MOUNTING_SUPERCHIP ||
                              number_of(m, prefix, FACT_BURN_GPU_N_NUMA_NODE) >= 0;
    /* Each pin carries two bits in a cycle. A capture may hold any number. */
    long long khz = count_of(m, prefix, FACT_BURN_GPU_N_MEMORY_CLOCK_KHZ);
    long long bits = count_of(m, prefix, FACT_BURN_GPU_N_MEMORY_BUS_BITS);
    gpu->pin_rate = MIN(khz, 1 << 30) * 1000 * 2 * MIN(bits, 1 << 20) / 8;
}

static struct burn_gpu read_gpu(const struct machine *m, const struct burn_card *card, int index)
{
    struct key prefix = key_at(FACT_BURN_GPU_N, index);
    struct burn_gpu gpu = {
        .card = card,
        .uuid = text_of(m, prefix, FACT_BURN_GPU_N_UUID),
        .label = card->label,
        .is_instance = number_of(m, prefix, FACT_BURN_GPU_N_MIG) == 1,
        .was_refused = number_of(m, prefix, FACT_BURN_GPU_N_REFUSED) == 1,
        .topology = text_split(text_of(m, prefix, FACT_BURN_GPU_N_TOPOLOGY), ","),
        .links = burn_read_worker(m, text_format("links-%d", index)),
        .load = burn_read_worker(m, text_format("load-%d", index)),
    };
    if (gpu.is_instance)
        gpu.label = text_format("%s (instance %s)", card->label, gpu.uuid);
    read_figures(m, prefix, &gpu);
    gpu.use = read_use(m, prefix, &gpu);
    gpu.has_full_speed =
        !gpu.is_instance && !gpu.is_integrated && !card->is_virtual_gpu && !*gpu.use;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        gpu.results[unit] =
            read_result(m, key_at(key_named(FACT_BURN_GPU_N_NAME, units[unit].name), index));
    return gpu;
}

static long long nvlinks_between(const struct burn_card *from, const struct burn_card *to)
{
    if (from->nvlinks_to_switch > 0 && to->nvlinks_to_switch > 0)
        return MIN(from->nvlinks_to_switch, to->nvlinks_to_switch);
    long long count = 0;
    FOR_EACH (peer, from->nvlink_peers)
        count += text_equals(pci_address(*peer), to->address);
    return count;
}

static void read_pairs(const struct machine *m, struct burn *burn)
{
    for (int i = 0;; i++) {
        struct key prefix = key_at(FACT_BURN_PAIR_N, i);
        size_t from = (size_t)number_of(m, prefix, FACT_BURN_PAIR_N_FROM),
               to = (size_t)number_of(m, prefix, FACT_BURN_PAIR_N_TO);
        if (from >= burn->gpus.count || to >= burn->gpus.count)
            return;
        struct burn_pair pair = {
            .from = &burn->gpus.items[from],
            .to = &burn->gpus.items[to],
            .is_direct = number_of(m, prefix, FACT_BURN_PAIR_N_DIRECT) == 1,
            .result = read_result(m, prefix),
        };
        pair.nvlinks = nvlinks_between(pair.from->card, pair.to->card);
        pair.distance = to < pair.from->topology.count ? pair.from->topology.items[to] : "";
        ARRAY_ADD(burn->pairs, pair);
    }
}

struct burn *burn_read(const struct machine *m)
{
    const char *tests = snapshot_get(m->snapshot, FACT_BURN_TESTS);
    struct burn *burn = tests ? pool_alloc(sizeof *burn) : NULL;
    if (!burn)
        return NULL;
    for (enum burn_test test = 0; test < TEST_COUNT; test++)
        burn->has_test[test] = strings_have(text_split(tests, ","), burn_test_names[test]);
    burn->was_interrupted = fact_int(m, FACT_BURN_INTERRUPTED) == 1;
    burn->is_in_virtual_machine = fact_int(m, FACT_VIRTUAL_MACHINE) == 1 || m->on_wsl;
    burn->log_was_read = m->log_was_read;
    burn->elapsed_ms = count_of(m, FACT_BURN, FACT_BURN_ELAPSED_MS);
    burn->date = burn_date(m, fact_number(m, FACT_BURN_START_UPTIME));
    burn->peers = burn_read_worker(m, "peers");
    for (int i = 0, count = snapshot_count(m->snapshot, FACT_BURN_CARD_N_ADDRESS); i < count; i++)
        ARRAY_ADD(burn->cards, burn_read_card(m, i));
    for (int i = 0;; i++) {
        size_t card = (size_t)fact_number(m, key_at(FACT_BURN_GPU_N_CARD, i));
        if (card >= burn->cards.count)
            break;
        ARRAY_ADD(burn->gpus, read_gpu(m, &burn->cards.items[card], i));
    }
    read_pairs(m, burn);
    burn_list_untested(burn);
    return burn;
}
