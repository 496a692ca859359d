#ifndef COMMON_CLOCK_H
#define COMMON_CLOCK_H

#include "base/clock.h"

#include <stdlib.h>

static inline int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Sorts the times. */
static inline double median_time(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

#endif
