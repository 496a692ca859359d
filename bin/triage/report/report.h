/*
 * The result of a diagnosis: all that a renderer may read. It lives in the pool, and its text is
 * safe on a terminal. A string that is not known is "", and a number 0.
 */
#ifndef TRIAGE_REPORT_REPORT_H
#define TRIAGE_REPORT_REPORT_H

#include "diagnose/finding.h"
#include "jobs.h"
#include "snapshot/coverage.h"
#include "triage/model/guard.h"
#include "triage/model/use.h"
#include "vendor.h"

enum verdict { VERDICT_OK, VERDICT_WARNING, VERDICT_ERROR, VERDICT_UNKNOWN };
enum layer_state { LAYER_OK, LAYER_NOT_CHECKED, LAYER_WARNING, LAYER_FAILED };

struct report_layer {
    const char *name, *title; /* for programs, and for people */
    enum layer_state state;
    const char *text;
    bool is_absent;      /* it was looked for, and its absence is no fault here */
    bool is_of_a_device; /* the result of the test kernel on one of them */
};

struct report_gpu {
    const char *pci_address; /* 0000:3b:00.0 */
    const char *uuid, *name;
    int pcie_width, pcie_max_width;
    bool verified;     /* a kernel ran on it and gave the right result */
    bool is_for_guest; /* it is set aside for a virtual machine */
    int pci_id;
};

struct report_xid {
    int number;
    const char *pci_address;
    long long time;
};

struct report {
    const char *host;
    long long time;         /* in seconds since 1970 */
    const char *job, *user; /* under a scheduler; a run always has a user */
    const char *record_to;  /* "syslog", or a directory, whose name may hold any byte */
    bool is_of_drained_node;
    struct strings clearances; /* how each cause of that drain was cleared, if all were */
    enum verdict verdict;
    const char *why_unknown; /* for that verdict: what is missing, as a clause */
    bool passive, strict;
    bool is_of_a_run;        /* of a command or a GPU core, and not of a machine alone */
    const char *conclusion;  /* of a run: who is at fault, as a sentence */
    const char *driver;      /* the loaded kernel module's release: 580.95.05 */
    const char *flavor;      /* of that module: "open" or "proprietary" */
    const char *driver_cuda; /* the newest CUDA that libcuda supports: 13.0 */
    const char *toolkit;     /* the user's toolkit: 12.6 */
    enum source_coverage coverage[SOURCE_COUNT];
    ARRAY(struct report_layer) layers;
    ARRAY(struct report_gpu) gpus;     /* the machine's, whether visible or not */
    ARRAY(struct finding) findings;    /* errors, warnings, notes; each in the catalogue's order */
    ARRAY(struct report_xid) job_xids; /* of --ended-job */
    struct vendor_cards vendor_cards;
    struct report_jobs jobs;
    struct gpu_uses uses;
    struct guard_coverage guard;
    struct burn *burn; /* NULL unless this is the report of a burn */
};

/* "ok", "warning", "error", "unknown" */
const char *verdict_name(enum verdict verdict);
/* "ok", "not checked", "warning", "failed" */
const char *layer_state_name(enum layer_state state);
int count_verified_gpus(const struct report *report);
int count_findings(const struct report *report, enum severity severity);

#endif
