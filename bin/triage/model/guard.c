#include "guard.h"

#include "kernel-faults.h"

#include <sys/param.h>

struct guard_coverage guard_coverage_read(const struct machine *m)
{
    static const struct {
        struct key key;
        const char *name, *words;
    } kinds[] = {
        {FACT_GUARD_UNFENCED_LIBRARY, "library", "of NVIDIA's own libraries"},
        {FACT_GUARD_UNFENCED_MANAGED, "managed", "in managed memory"},
        {FACT_GUARD_UNFENCED_GRAPH, "graph", "in a graph's pool"},
        {FACT_GUARD_UNFENCED_POOL, "pool", "in the program's own pools"},
        {FACT_GUARD_UNFENCED_MAPPED, "mapped", "that the program mapped itself"},
        {FACT_GUARD_UNFENCED_NO_ROOM, "no_room", "for lack of memory"},
        {FACT_GUARD_UNFENCED_UNSUPPORTED, "unsupported", "on a GPU that cannot map memory"},
    };
    struct guard_coverage coverage = {.mode = text_printable(fact_text(m, FACT_GUARD_MODE)),
                                      .processes = fact_number(m, FACT_GUARD_PROCESSES),
                                      .fenced = fact_number(m, FACT_GUARD_FENCED),
                                      .shared = fact_number(m, FACT_GUARD_SHARED),
                                      .kept = fact_number(m, FACT_GUARD_KEPT),
                                      .extra_bytes = fact_number(m, FACT_GUARD_EXTRA_BYTES)};
    if (!*coverage.mode)
        return coverage;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        ARRAY_ADD(coverage.unfenced,
                  {kinds[i].name, kinds[i].words, MAX(fact_number(m, kinds[i].key), 0)});
    coverage.has_found = fact_number(m, FACT_GUARD_FINDINGS) > 0 || kernel_faults_read(m).count;
    coverage.cut_short = MAX(fact_number(m, FACT_GUARD_CUT_SHORT), 0);
    coverage.has_failed =
        coverage.fenced == 0 && (fact_number(m, FACT_GUARD_UNFENCED_UNSUPPORTED) > 0 ||
                                 fact_number(m, FACT_GUARD_UNFENCED_NO_ROOM) > 0);
    return coverage;
}
