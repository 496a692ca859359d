/*
 * The facts of cuda-triage burn, parsed for the rules and the renderers. It lives in the pool, and
 * its text is safe on a terminal. A number that is not known is NOT_KNOWN.
 */
#ifndef TRIAGE_MODEL_BURN_H
#define TRIAGE_MODEL_BURN_H

#include "catalog/burn-tests.h"
#include "model/machine.h"

struct burn_word {
    const char *address, *expected, *actual, *pattern;
};

/* Of one unit, or of the copies between two GPUs. Counts that were not recorded are 0. */
struct burn_result {
    long long passes, rate, wrong;
    long long sms;         /* that ran it */
    const char *wrong_sms; /* "3,17" */
    unsigned long long wrong_bits;
    ARRAY(struct burn_word) words;
};

struct burn_worker {
    const char *step, *end; /* as in struct worker_record; "stopped" if the burn ended it */
    long long silent_ms;
    const char *call; /* that failed */
    int code;         /* or 0 */
};

struct burn_xid {
    int number;
    const char *date; /* in UTC, or "" */
    const char *text; /* the log's line, or "" if only NVML told of it */
    bool is_during_burn, is_grave;
};

struct burn_card {
    const char *address, *name, *label;
    const char *serial, *part_number, *vbios;
    long long ecc_mode, power_limit_mw, slowdown_temperature;
    enum mounting mounting;
    bool is_for_consumers, is_virtual_gpu, was_stopped;
    bool has_lost_counters; /* NVML gave fewer of them at the end than at the start */
    long long samples, peak_temperature, peak_memory_temperature, peak_power_mw, clock_mhz;
    long long slowdown_samples[SLOWDOWN_COUNT];
    long long before[COUNTER_COUNT], after[COUNTER_COUNT];
    /* The best that was seen, and the best that the card, its slot and the path to it allow. */
    long long pcie_generation, pcie_width, most_pcie_generation, most_pcie_width;
    long long nvlinks_to_switch, nvlink_rate;
    struct strings nvlink_peers; /* an address for each link */
    ARRAY(struct burn_xid) xids;
    struct burn_worker watch;
};

enum burn_outcome { BURN_PASSED, BURN_WARNING, BURN_INCOMPLETE, BURN_FAILED };

/* A whole card, or a MIG instance. */
struct burn_gpu {
    const struct burn_card *card;
    const char *uuid, *label;
    bool is_instance, is_integrated, drives_display, was_refused;
    bool has_kernels_memory; /* the kernel manages it, and keeps its own caches there */
    bool has_full_speed;     /* it is neither divided nor shared, so its speed may be judged */
    const char *use; /* how others are using it, or why that is not known; "" if it is idle */
    struct strings topology; /* NVML's distance to each GPU */
    long long capability, sm_count, clock_khz, pin_rate, cache_bytes, free_bytes, tested_bytes;
    long long total_bytes; /* as CUDA gave it beside free_bytes; 0 if it is not known */
    struct burn_result results[UNIT_COUNT];
    struct burn_worker links, load;
    struct strings untested; /* what was left undone, and why */
    enum burn_outcome outcome;
};

struct burn_pair {
    const struct burn_gpu *from, *to;
    bool is_direct;
    long long nvlinks;
    const char *distance;
    struct burn_result result;
};

struct burn {
    bool has_test[TEST_COUNT];
    bool was_interrupted, is_in_virtual_machine, log_was_read;
    long long elapsed_ms;
    const char *date;
    ARRAY(struct burn_card) cards;
    ARRAY(struct burn_gpu) gpus;
    ARRAY(struct burn_pair) pairs; /* in the order in which they were begun */
    struct burn_worker peers;
    struct strings untested; /* of the node as a whole */
};

/* NULL if the snapshot is not that of a burn. */
struct burn *burn_read(const struct machine *m);

#endif
