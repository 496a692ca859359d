#include "use-chart.h"

#include <sys/param.h>

/* Only nothing at all is drawn as a space. */
static void print_bars(FILE *stream, const char *label, struct series series, long long full)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    fprintf(stream, "  %-9s |", label);
    FOR_EACH (value, series)
        fputs(bars[MIN(howmany(8LL * *value, MAX(full, 1)), 8)], stream);
    fputs("| ", stream);
}

static const char *energy_text(long long millijoules)
{
    double watt_hours = (double)millijoules / 3.6e6;
    return watt_hours < 1000 ? text_format("%.1f Wh", watt_hours)
                             : text_format("%.1f kWh", watt_hours / 1000);
}

static void print_gpu(FILE *stream, const struct gpu_use *use, long long milliseconds)
{
    fprintf(stream, "\nGPU %d (%s) over %s%s\n", use->number, use->name,
            text_duration((milliseconds + 500) / 1000),
            !use->was_used    ? ": the command was not seen on it"
            : use->was_shared ? ", with other processes' use too"
                              : "");
    if (!use->was_used)
        return;
    if (use->mean_busy >= 0) {
        print_bars(stream, "busy", use->busy, 100);
        fprintf(stream, "%d%% while the command held it\n", use->mean_busy);
    }
    if (use->total_bytes > 0) {
        print_bars(stream, "memory", use->mebibytes, use->total_bytes >> 20);
        fprintf(stream, "at most %s of %s\n", text_bytes(use->most_bytes),
                text_bytes(use->total_bytes));
    }
    if (use->millijoules >= 0)
        fprintf(stream, "  energy    %s, or %lld W on average\n", energy_text(use->millijoules),
                use->millijoules / MAX(milliseconds, 1));
    if (use->power_capped > 0)
        fprintf(stream,
                "  throttled by its power limit for %d%% of the time, as is usual at full load\n",
                use->power_capped);
    if (use->slowed > 0)
        fprintf(stream,
                "  throttled by heat or its power supply for %d%% of the time; tell the admin\n",
                use->slowed);
}

void print_use_chart(FILE *stream, const struct gpu_uses *uses)
{
    FOR_EACH (use, *uses)
        print_gpu(stream, use, uses->milliseconds);
    if (!uses->count)
        fprintf(stream, "\nThe command was not seen on any GPU.\n");
}
