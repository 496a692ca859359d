/* The whole addition in parts, so that sums come down while later parts still go up. */
#ifndef VECADD_OVERLAP_H
#define VECADD_OVERLAP_H

#include "vectors.h"

enum { OVERLAP_MOST_PARTS = 8 };

/* From the host's a and b to the host's c, through the addition's memory. Returns CUDA's code. */
int overlap_add(int device, const struct vectors *host, const struct addition *whole, size_t parts);

#endif
