#include "print.h"

#include "common/cli.h"
#include "common/json.h"
#include "common/terminal.h"

enum { BAR_WIDTH = 12 };

static const char *const result_names[] = {"ok", "slow", "wrong"};

static const char *memory_name(const struct benchmark *benchmark)
{
    return benchmark->options->pinned ? "pinned" : "pageable";
}

static double sum_part(const struct benchmark *benchmark, int part, size_t index)
{
    const void *parts[] = {benchmark->host.a, benchmark->host.b, benchmark->host.c};
    return vectors_element(&benchmark->host, parts[part], index);
}

static json_t *phase_to_json(const struct measurement *run, int vectors, double seconds)
{
    return cli_allocated(
        json_pack("{sf sf}", "ms", seconds * 1e3, "gb_per_s", gb_per_s(run, vectors, seconds)));
}

static json_t *sums_to_json(const struct benchmark *benchmark)
{
    json_t *sums = json_array();
    for (size_t i = 0; i < benchmark->host.count; i++)
        json_array_append_new(sums, json_pack("[III]", (json_int_t)sum_part(benchmark, 0, i),
                                              (json_int_t)sum_part(benchmark, 1, i),
                                              (json_int_t)sum_part(benchmark, 2, i)));
    return sums;
}

static void print_json(const struct benchmark *benchmark, const struct measurement *run)
{
    json_t *result = json_new_result(cli_name());
    json_add_occasion(result);
    json_merge(result,
               json_pack("{ss so ss sI sI ss sb}", "result", result_names[run->result], "device",
                         benchmark->gpu ? gpu_identity_to_json(benchmark->gpu) : json_null(),
                         "type", element_names[benchmark->host.element], "count",
                         (json_int_t)run->count, "wrong", (json_int_t)run->wrong, "memory",
                         memory_name(benchmark), "plain", benchmark->options->plain));
    /* With this a reader can tell that the command was killed before its last GPU. */
    int device_count;
    if (benchmark->options->all && cuvet_device_count(&device_count) == 0)
        json_object_set_new(result, "device_count", json_integer(device_count));
    if (benchmark->gpu) {
        json_t *add = phase_to_json(run, 3, run->add);
        json_object_set_new(add, "share_of_peak",
                            run->share_of_peak > 0 ? json_real(run->share_of_peak) : json_null());
        json_merge(result, json_pack("{so so so}", "upload", phase_to_json(run, 2, run->upload),
                                     "add", add, "download", phase_to_json(run, 1, run->download)));
    }
    if (benchmark->options->overlap) {
        json_t *overlapped = phase_to_json(run, 3, run->overlapped);
        json_object_set_new(overlapped, "parts", json_integer((json_int_t)run->overlapped_parts));
        json_object_set_new(result, "overlapped", overlapped);
    }
    json_t *cpu = phase_to_json(run, 3, run->cpu);
    json_object_set_new(cpu, "threads", json_integer(run->cpu_threads));
    json_object_set_new(result, "cpu", cpu);
    if (benchmark->options->print && !run->wrong)
        json_object_set_new(result, "sums", sums_to_json(benchmark));
    json_print_line(stdout, result);
}

static void print_csv(const struct benchmark *benchmark, const struct measurement *run)
{
    static bool has_header;
    if (!has_header)
        printf("device,type,count,vector_bytes,memory,result,upload_ms,upload_gb_per_s,add_ms,"
               "add_gb_per_s,download_ms,download_gb_per_s,cpu_ms,cpu_gb_per_s%s\n",
               benchmark->options->overlap ? ",overlapped_ms,overlapped_gb_per_s" : "");
    has_header = true;
    printf("%s,%s,%zu,%zu,%s,%s", benchmark->gpu ? text_format("%d", benchmark->gpu->index) : "cpu",
           element_names[benchmark->host.element], run->count, run->vector_bytes,
           memory_name(benchmark), result_names[run->result]);
    if (benchmark->gpu)
        printf(",%g,%g,%g,%g,%g,%g", run->upload * 1e3, gb_per_s(run, 2, run->upload),
               run->add * 1e3, gb_per_s(run, 3, run->add), run->download * 1e3,
               gb_per_s(run, 1, run->download));
    else
        printf(",,,,,,");
    printf(",%g,%g", run->cpu * 1e3, gb_per_s(run, 3, run->cpu));
    if (benchmark->options->overlap)
        printf(",%g,%g", run->overlapped * 1e3, gb_per_s(run, 3, run->overlapped));
    putchar('\n');
}

static void print_heading(const struct benchmark *benchmark)
{
    fputs(terminal_colour(stdout, COLOUR_BOLD), stdout);
    if (benchmark->gpu)
        printf("GPU %d: %s, from %s memory%s", benchmark->gpu->index, benchmark->gpu->name,
               memory_name(benchmark), benchmark->options->plain ? ", the textbook way" : "");
    else
        printf("CPU only: no GPU is used");
    puts(terminal_colour(stdout, COLOUR_NONE));
}

static void print_phase(const char *name, const struct measurement *run, int vectors,
                        double seconds, const char *remark)
{
    printf("  %-10s %10.3f ms %9.1f GB/s%s%s\n", name, seconds * 1e3,
           gb_per_s(run, vectors, seconds), *remark ? "   " : "", remark);
}

static void print_phases(const struct benchmark *benchmark, const struct measurement *run)
{
    printf("%zu %s%s, %s per vector\n", run->count, element_names[benchmark->host.element],
           text_plural((long long)run->count), text_bytes(run->vector_bytes));
    char *remark = text_format("%d thread%s", run->cpu_threads, text_plural(run->cpu_threads));
    double total = run->upload + run->add + run->download;
    /* After a wrong result with overlap, the phases are not run. */
    if (total > 0) {
        print_phase("upload", run, 2, run->upload, "");
        print_phase("add", run, 3, run->add,
                    run->share_of_peak > 0
                        ? text_format("%.1f%% of peak bandwidth", run->share_of_peak * 100)
                        : "");
        print_phase("download", run, 1, run->download, "");
        print_phase("GPU total", run, 3, total, "");
    }
    if (benchmark->options->overlap) {
        total = run->overlapped;
        print_phase("overlapped", run, 3, total,
                    run->overlapped_parts > 1 ? "both directions of the bus at once"
                                              : "in one part: both directions at once were slower");
    }
    if (benchmark->gpu)
        remark = text_format("%s; the %s is %.1f times as fast", remark,
                             total < run->cpu ? "GPU" : "CPU",
                             total < run->cpu ? run->cpu / total : total / run->cpu);
    print_phase("CPU", run, 3, run->cpu, remark);
}

static void print_bar(double value, double longest)
{
    int length = longest > 0 ? (int)(value / longest * BAR_WIDTH + 0.999) : 0;
    printf(" %7.1f %s%-*.*s%s", value, terminal_colour(stdout, COLOUR_GREEN), BAR_WIDTH, length,
           "################", terminal_colour(stdout, COLOUR_NONE));
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static void print_sweep(const struct benchmark *benchmark, const struct measurement *runs,
                        int count)
{
    double best_copy = 0, best_add = 0;
    for (const struct measurement *run = runs; run < runs + count; run++) {
        best_copy = larger(best_copy, gb_per_s(run, 2, run->upload));
        best_copy = larger(best_copy, gb_per_s(run, 1, run->download));
        best_add = larger(best_add, gb_per_s(run, 3, benchmark->gpu ? run->add : run->cpu));
    }
    if (benchmark->gpu)
        printf("%9s  %-20s %-20s %-19s %7s\n", "vector", "upload GB/s", "add GB/s", "download GB/s",
               "CPU add");
    else
        printf("%9s  add GB/s\n", "vector");
    for (const struct measurement *run = runs; run < runs + count; run++) {
        printf("%9s", text_bytes(run->vector_bytes));
        if (benchmark->gpu) {
            print_bar(gb_per_s(run, 2, run->upload), best_copy);
            print_bar(gb_per_s(run, 3, run->add), best_add);
            print_bar(gb_per_s(run, 1, run->download), best_copy);
            printf(" %7.1f", gb_per_s(run, 3, run->cpu));
        } else {
            print_bar(gb_per_s(run, 3, run->cpu), best_add);
        }
        putchar('\n');
    }
}

static void print_text(const struct benchmark *benchmark, const struct measurement *runs, int count)
{
    for (size_t i = 0; benchmark->options->print && i < benchmark->host.count; i++)
        printf("%.0f + %.0f = %.0f\n", sum_part(benchmark, 0, i), sum_part(benchmark, 1, i),
               sum_part(benchmark, 2, i));
    print_heading(benchmark);
    if (benchmark->options->sweep)
        print_sweep(benchmark, runs, count);
    else
        print_phases(benchmark, runs);
    if (!runs[count - 1].wrong)
        printf("%sVerified:%s every element is right.\n", terminal_colour(stdout, COLOUR_GREEN),
               terminal_colour(stdout, COLOUR_NONE));
}

void print_runs(const struct benchmark *benchmark, const struct measurement *runs, int count)
{
    if (benchmark->options->as_json || benchmark->options->as_csv)
        for (int i = 0; i < count; i++)
            (benchmark->options->as_json ? print_json : print_csv)(benchmark, &runs[i]);
    else
        print_text(benchmark, runs, count);
    fflush(stdout);
}
