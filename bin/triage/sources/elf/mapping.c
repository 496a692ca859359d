#include "mapping.h"

#include "base/pool.h"

#include <errno.h>
#include <sys/mman.h>

/* Reading this much takes as long as mapping and unmapping it. */
enum { MOST_BYTES_READ = 16 << 10 };

static size_t place_in_page(uint64_t address)
{
    return address % (uint64_t)getpagesize();
}

bool mapping_open(struct mapping *mapping, struct extent file, const GElf_Shdr *section)
{
    mapping_close(mapping);
    if (!section->sh_size || !extent_holds(file, section->sh_offset, section->sh_size))
        return false;
    if (section->sh_size <= MOST_BYTES_READ) {
        *mapping = (struct mapping){pool_alloc(section->sh_size), section->sh_size};
        return extent_read(file, section->sh_offset, mapping->bytes, mapping->size);
    }
    uint64_t start = file.start + section->sh_offset;
    size_t lead = place_in_page(start);
    char *page =
        mmap(NULL, lead + section->sh_size, PROT_READ, MAP_PRIVATE, file.fd, (off_t)(start - lead));
    /* Our own lack of memory must not pass for damage to the file. */
    if (page == MAP_FAILED && errno == ENOMEM)
        pool_note_failure();
    if (page == MAP_FAILED)
        return false;
    *mapping = (struct mapping){page + lead, section->sh_size};
    return true;
}

void mapping_close(struct mapping *mapping)
{
    size_t lead = place_in_page((uintptr_t)mapping->bytes);
    if (mapping->size > MOST_BYTES_READ)
        munmap(mapping->bytes - lead, lead + mapping->size);
    *mapping = (struct mapping){0};
}

const char *mapping_string(struct mapping strings, uint64_t offset)
{
    bool is_whole =
        offset < strings.size && memchr(strings.bytes + offset, '\0', strings.size - offset);
    return is_whole ? strings.bytes + offset : NULL;
}
