/* What the CPU's caches mean for a copy. */
#ifndef API_COPY_CACHE_H
#define API_COPY_CACHE_H

#include <stddef.h>

/* memcpy that writes past the caches, so that the destination is not read first. */
void copy_uncached(char *destination, const char *source, size_t bytes);

#endif
