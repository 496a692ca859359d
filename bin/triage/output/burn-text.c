#include "burn-text.h"

#include "catalog/burn-tests.h"
#include "common/terminal.h"
#include "model/machine.h"
#include "triage/model/burn-coverage.h"
#include "triage/model/burn.h"
#include "vendor.h"

static const char *figure(long long value, double scale, const char *suffix)
{
    if (value <= 0)
        return "-";
    double scaled = (double)value / scale;
    int decimals = (scaled < 100) + (scaled < 1);
    return text_format("%.*f%s", decimals, scaled, suffix);
}

static const char *rate(const struct burn_gpu *gpu, enum unit unit)
{
    const struct burn_result *result = &gpu->results[unit];
    return result->wrong ? "WRONG" : figure(result->rate, units[unit].rate_scale, "");
}

static const char *whole(long long value, double scale)
{
    return value > 0 ? text_format("%.0f", (double)value / scale) : "-";
}

#define ROW "%3s %-12s %6s %5s %6s %5s %5s %5s %5s %4s %4s"

static void print_row(FILE *stream, const struct burn_gpu *gpu, long index)
{
    static const enum colour colours[] = {COLOUR_GREEN, COLOUR_YELLOW, COLOUR_YELLOW, COLOUR_RED};
    const struct burn_card *card = gpu->card;
    fprintf(stream, ROW "  %s%s%s%s\n", text_format("%ld", index), card->address,
            figure(gpu->tested_bytes, 1 << 30, ""), rate(gpu, UNIT_MEMORY), rate(gpu, UNIT_TENSOR),
            rate(gpu, UNIT_FP32), rate(gpu, UNIT_FP64), rate(gpu, UNIT_UPLOAD),
            rate(gpu, UNIT_DOWNLOAD), whole(card->peak_power_mw, 1000),
            whole(card->peak_temperature, 1), terminal_colour(stream, colours[gpu->outcome]),
            burn_outcome_name(gpu->outcome), terminal_colour(stream, COLOUR_NONE),
            gpu->is_instance ? text_format(" (%s)", gpu->uuid) : "");
}

static const char *pair_cell(const struct burn *burn, const struct burn_gpu *from,
                             const struct burn_gpu *to)
{
    FOR_EACH (pair, burn->pairs)
        if (pair->from == from && pair->to == to)
            return pair->result.wrong ? "WRONG"
                                      : figure(pair->result.rate, 1e9, pair->is_direct ? "" : "*");
    return "-";
}

static void print_matrix(FILE *stream, const struct burn *burn)
{
    bool uses_host = false;
    FOR_EACH (pair, burn->pairs)
        uses_host |= !pair->is_direct;
    fprintf(stream, "\nGB/s from each row's GPU to each column's%s\n   ",
            uses_host ? " (* through the host)" : "");
    FOR_EACH (to, burn->gpus)
        if (!to->is_instance)
            fprintf(stream, " %6td", to - burn->gpus.items);
    FOR_EACH (from, burn->gpus) {
        if (from->is_instance)
            continue;
        fprintf(stream, "\n%3td", from - burn->gpus.items);
        FOR_EACH (to, burn->gpus)
            if (!to->is_instance)
                fprintf(stream, " %6s", pair_cell(burn, from, to));
    }
    fputc('\n', stream);
}

void print_burn_table(FILE *stream, const struct burn *burn)
{
    if (!burn->gpus.count)
        return;
    fprintf(stream, "\n%17s%-12s %-18s %-11s %s\n", "", "   memory", "      TFLOP/s", " host GB/s",
            "   peak");
    fprintf(stream, ROW "  %s\n", "GPU", "address", "GiB", "GB/s", "tensor", "FP32", "FP64", "up",
            "down", "W", "C", "result");
    FOR_EACH (gpu, burn->gpus)
        print_row(stream, gpu, gpu - burn->gpus.items);
    if (burn->pairs.count)
        print_matrix(stream, burn);
}

static struct vendor_card vendor_card_of(const struct burn *burn, const struct burn_gpu *gpu)
{
    const struct burn_card *card = gpu->card;
    struct vendor_card described = {card->label,
                                    card->address,
                                    gpu->uuid,
                                    card->serial,
                                    card->part_number,
                                    card->vbios,
                                    .log_was_read = burn->log_was_read};
    for (enum counter i = 0; i < COUNTER_COUNT; i++)
        if (card->before[i] != NOT_KNOWN)
            strings_add(&described.counters, "%s: %lld before, %s after", counters[i].label,
                        card->before[i],
                        card->after[i] == NOT_KNOWN ? "not known"
                                                    : text_format("%lld", card->after[i]));
    FOR_EACH (xid, card->xids)
        strings_add(&described.xids, "%s  %s", *xid->date ? xid->date : "undated",
                    *xid->text ? xid->text : text_format("Xid %d, from NVML", xid->number));
    return described;
}

const char *burn_extent(const struct burn *burn)
{
    struct strings tests = {0};
    for (enum burn_test test = 0; test < TEST_COUNT; test++)
        if (burn->has_test[test])
            ARRAY_ADD(tests, burn_test_names[test]);
    long long count = 0;
    FOR_EACH (gpu, burn->gpus)
        count += !gpu->was_refused;
    return text_format("a burn of %.0f s on %lld GPU%s (%s)", (double)burn->elapsed_ms / 1e3, count,
                       text_plural(count), text_join(tests, ", "));
}

void print_burn_conclusion(FILE *stream, const struct report *report)
{
    static const char *const headings[] = {
        "Passed:", "Passed with warnings:", "Failed:", "No verdict:"};
    const struct burn *burn = report->burn;
    const struct burn_card *latest = NULL;
    FOR_EACH (gpu, burn->gpus)
        if (gpu->card != latest && (gpu->outcome == BURN_FAILED || gpu->outcome == BURN_WARNING)) {
            struct vendor_card card = vendor_card_of(burn, gpu);
            print_for_vendor(stream, report, &card);
            latest = gpu->card;
        }
    fprintf(stream, "\n%s%s%s ", terminal_colour(stream, COLOUR_BOLD), headings[report->verdict],
            terminal_colour(stream, COLOUR_NONE));
    if (report->verdict == VERDICT_UNKNOWN)
        fprintf(stream, "%s.\n", report->why_unknown);
    else
        fprintf(stream, "%s, %s.\n", *report->host ? report->host : "the machine",
                burn->gpus.count ? text_format("after %s", burn_extent(burn))
                                 : "which has no GPU that could be tested");
}
