/* What the CPU's caches mean for a copy. */
#ifndef API_COPY_CACHE_H
#define API_COPY_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* A guess, from the time that a few reads take. A wrong one costs only speed. */
bool seems_cached(const char *memory, size_t bytes);

/* memcpy that writes past the caches, so that the destination is not read first. */
void copy_uncached(char *destination, const char *source, size_t bytes);

#endif
