#include "ld-cache.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static const char magic[] = "glibc-ld.so.cache1.1";

struct cache_header {
    char magic[sizeof magic - 1];
    uint32_t entry_count;
    uint32_t unused[6];
};

/* The strings' offsets count from the header. */
struct cache_entry {
    uint32_t flags, name, path, unused;
    uint64_t processor_features;
};

static const char *string_at(const char *start, size_t size, size_t offset)
{
    return offset < size && memchr(start + offset, '\0', size - offset) ? start + offset : "";
}

/* Most names begin alike, and a cache has thousands, so the end is compared first. */
static bool is_name_at(const char *start, size_t size, size_t offset, const char *name,
                       size_t length)
{
    return offset < size && length < size - offset && start[offset + length] == '\0' &&
           memcmp(start + offset, name, length) == 0;
}

const char *ld_cache_next(const char *cache, size_t size, const char *name, size_t *position)
{
    struct cache_header header;
    struct cache_entry entry;
    /* Before glibc 2.32, a table in an older format comes first. */
    const char *start = memmem(cache, size, magic, sizeof header.magic);
    size = start ? size - (size_t)(start - cache) : 0;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, start, sizeof header);
    if (header.entry_count > (size - sizeof header) / sizeof entry)
        return NULL;
    size_t length = strlen(name);
    while (*position < header.entry_count) {
        memcpy(&entry, start + sizeof header + (*position)++ * sizeof entry, sizeof entry);
        /* A copy that is tuned for newer processors has the symbols of the plain one. */
        if (entry.processor_features || !is_name_at(start, size, entry.name, name, length))
            continue;
        const char *path = string_at(start, size, entry.path);
        if (*path)
            return path;
    }
    return NULL;
}
