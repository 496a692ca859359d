/* Copies of pageable memory, staged through pinned memory by several threads. */
#ifndef API_COPY_STAGED_H
#define API_COPY_STAGED_H

#include "api/region.h"
#include "pipeline.h"

/* False if a copy of this size is known not to be staged here. It asks neither CUDA nor Linux. */
bool staged_copy_is_possible(size_t bytes);

/*
 * For a copy of such a size. The owner is the region of the device end. Returns false if staging
 * would not pay, or if any step of it failed. The caller then has CUDA make the whole copy, which
 * reports what is really wrong.
 */
bool staged_copy(const struct transfer *transfer, const struct region *owner);

#endif
