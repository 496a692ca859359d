/*
 * Driver releases ("580.95.05") and CUDA versions (1000 x major + 10 x minor), and which go
 * together.
 */
#ifndef CATALOG_VERSIONS_H
#define CATALOG_VERSIONS_H

#include "catalog/tables.h"

enum { RELEASE_SIZE = 24, OLDEST_KNOWN_CUDA = 11 };

/* Copies the first word of the form N.N or N.N.N whose first part has three digits; else "". */
void release_find(char release[RELEASE_SIZE], const char *text);
/* As strcmp, but part by part as numbers. */
int release_compare(const char *a, const char *b);
int release_branch(const char *release);
/* Whether its number shows that it was made for desktops alone, and so has no Fabric Manager. */
bool release_is_for_desktops(const char *release);

static inline int cuda_major(int version)
{
    return version / 1000;
}

static inline int cuda_minor(int version)
{
    return version % 1000 / 10;
}

/* "12.4" */
char *cuda_version_text(int version);
/* NULL for a major version that is not known. */
const struct cuda_release *cuda_release_find(int major);
/* The newest major version in the tables. */
int newest_known_cuda(void);
/* The oldest driver branch that runs programs built with this CUDA; 0 if it is not known. */
int cuda_oldest_branch(int version);
/* From text that begins "12.4", "12" or "12.x"; 0 if it does not. */
int cuda_version_parse(const char *text);
/* From "+cu124", "py3.11_cuda12.1_cudnn9", "cuda126_mkl" or "cupy-cuda12x"; 0 without any. */
int cuda_of_build(const char *text);
/* The CUDA that a driver branch supports; 0 if the branch is older or newer than any known. */
int cuda_of_branch(int branch);
/* A driver that supports this CUDA is of this branch or a later one; 0 if that is not known. */
int first_branch_of_cuda(int version);
bool branch_is_newer_than_known(int branch);

/* An architecture is 10 x major + minor of a compute capability: 90, 121. */

/* NULL if it is not known. */
const struct architecture *architecture_find(int arch);
/* The first CUDA that compiles for the architecture, from 11 on; else 0. */
int cuda_first_for_arch(int arch);
/* The last major version that does; 0 if the newest still does. */
int cuda_last_major_for_arch(int arch);

#endif
