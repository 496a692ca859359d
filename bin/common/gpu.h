/* For the commands that use libcuvet: how they name a GPU and report a failure. */
#ifndef COMMON_GPU_H
#define COMMON_GPU_H

#include "cuvet.h"

#include <jansson.h>
#include <stdbool.h>

struct gpu_identity {
    int index;
    char name[CUVET_TEXT_SIZE], uuid[CUVET_TEXT_SIZE], pci_address[CUVET_TEXT_SIZE];
};

int gpu_identify(int device, struct gpu_identity *identity);
json_t *gpu_identity_to_json(const struct gpu_identity *identity);
/* 0 for an attribute that this driver does not know. */
int gpu_attribute(int device, int attribute);
/* The theoretical memory bandwidth, in bytes a second; 0 if the GPU does not say. */
double gpu_peak_bandwidth(int device);

/* Prints why the step failed; with as_json, as a result on stdout too. The GPU may be NULL. */
void gpu_report_failure(int code, const char *step, bool as_json, const struct gpu_identity *gpu);
/* Reports a code other than 0 and exits. */
void gpu_require(int code, const char *step, bool as_json);

#endif
