/*
 * One table of a file, mapped by itself. A framework's libraries have gigabytes in all, which would
 * pass the ulimit -v of many login nodes if each were mapped whole.
 */
#ifndef SOURCES_ELF_MAPPING_H
#define SOURCES_ELF_MAPPING_H

#include "extent.h"

#include <gelf.h>
#include <string.h>

/* All zeros is an empty table. */
struct mapping {
    char *bytes;
    size_t size;
};

/* Replaces what was mapped. Returns false if the file does not hold the section. */
bool mapping_open(struct mapping *mapping, struct extent file, const GElf_Shdr *section);
void mapping_close(struct mapping *mapping);
/* NULL if no whole string begins there. */
const char *mapping_string(struct mapping strings, uint64_t offset);

/* Copies an item, since a damaged file's table may be misaligned. Returns false past its end. */
static inline bool mapping_item(struct mapping table, uint64_t index, void *item, size_t size)
{
    if (index >= table.size / size)
        return false;
    memcpy(item, table.bytes + index * size, size);
    return true;
}

#endif
