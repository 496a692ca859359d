#include "cache.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

/*
 * The hardware's prefetching follows one page at a time and stops at its end. Reading four places
 * in turn, and a little ahead in each, makes a thread a fifth faster than reading one.
 */
enum { LINE = 64, STRETCHES = 4, PREFETCH_AHEAD = 512 };

static void stream_line(char *destination, const char *source)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < LINE; i += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(destination + i),
                         _mm_loadu_si128((const __m128i *)(source + i)));
}

void copy_uncached(char *destination, const char *source, size_t bytes)
{
    size_t head = -(uintptr_t)destination % LINE;
    if (head > bytes)
        head = bytes;
    memcpy(destination, source, head);
    size_t stretch = (bytes - head) / STRETCHES / LINE * LINE, tail = head + STRETCHES * stretch;
    for (size_t done = 0; done < stretch; done += LINE)
        for (size_t at = head + done; at < tail; at += stretch) {
            if (done + PREFETCH_AHEAD < stretch)
                _mm_prefetch(source + at + PREFETCH_AHEAD, _MM_HINT_T1);
            stream_line(destination + at, source + at);
        }
    memcpy(destination + tail, source + tail, bytes - tail);
    _mm_sfence();
}

#else

void copy_uncached(char *destination, const char *source, size_t bytes)
{
    memcpy(destination, source, bytes);
}

#endif
