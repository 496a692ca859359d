#include "cache.h"

#include "base/clock.h"

#include <stdint.h>
#include <string.h>

enum { PROBES = 8 };
/* A server's caches answer in half of this or less, and its memory takes longer. */
static const double slowest_cached_read = 80e-9;

bool seems_cached(const char *memory, size_t bytes)
{
    /* Each address depends on the byte before, or the CPU would make all the reads at once. */
    static const volatile size_t zero;
    double start = clock_seconds();
    size_t at = bytes / PROBES / 2;
    for (int i = 0; i < PROBES; i++)
        at += bytes / PROBES + (((const volatile unsigned char *)memory)[at] & zero);
    return clock_seconds() - start < PROBES * slowest_cached_read;
}

#ifdef __SSE2__
#include <emmintrin.h>

/* The hardware's own prefetching stops at each page's end. */
enum { LINE = 64, PREFETCH_AHEAD = 2048 };

void copy_uncached(char *destination, const char *source, size_t bytes)
{
    size_t at = -(uintptr_t)destination % LINE;
    if (at > bytes)
        at = bytes;
    memcpy(destination, source, at);
    for (; at + LINE <= bytes; at += LINE) {
        if (at + PREFETCH_AHEAD < bytes)
            _mm_prefetch(source + at + PREFETCH_AHEAD, _MM_HINT_T1);
#pragma GCC unroll 4
        for (size_t i = 0; i < LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(destination + at + i),
                             _mm_loadu_si128((const __m128i *)(source + at + i)));
    }
    memcpy(destination + at, source + at, bytes - at);
    _mm_sfence();
}

#else

void copy_uncached(char *destination, const char *source, size_t bytes)
{
    memcpy(destination, source, bytes);
}

#endif
