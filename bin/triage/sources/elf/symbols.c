#include "symbols.h"

#include <limits.h>
#include <string.h>

enum { VERSION_INDEX_MASK = 0x7fff, GNU_HEADER_WORDS = 4 };

/* Each record gives the distance to the next. Returns false at the end, or if that is too far. */
static bool advance(int *offset, GElf_Word distance)
{
    if (distance == 0 || distance > (GElf_Word)(INT_MAX - *offset))
        return false;
    *offset += (int)distance;
    return true;
}

static bool add_version(struct symbols *symbols, struct symbol_version version)
{
    if (!version.name || symbols->versions.count > VERSION_INDEX_MASK)
        return false;
    ARRAY_ADD(symbols->versions, version);
    return true;
}

static bool read_defined_versions(struct symbols *symbols, Elf_Data *data, size_t names)
{
    GElf_Verdef entry;
    int offset = 0;
    do {
        GElf_Verdaux detail;
        int at = offset;
        if (!gelf_getverdef(data, offset, &entry) || !advance(&at, entry.vd_aux))
            return false;
        if (!gelf_getverdaux(data, at, &detail))
            return false;
        const char *name = elf_strptr(symbols->elf, names, detail.vda_name);
        if (!add_version(symbols, (struct symbol_version){entry.vd_ndx, name, NULL, false}))
            return false;
    } while (advance(&offset, entry.vd_next));
    return true;
}

static bool read_needs_of(struct symbols *symbols, Elf_Data *data, size_t names, int at,
                          const char *library)
{
    GElf_Vernaux need;
    do {
        if (!gelf_getvernaux(data, at, &need))
            return false;
        struct symbol_version version = {need.vna_other & VERSION_INDEX_MASK,
                                         elf_strptr(symbols->elf, names, need.vna_name), library,
                                         need.vna_flags & VER_FLG_WEAK};
        if (!add_version(symbols, version))
            return false;
    } while (advance(&at, need.vna_next));
    return true;
}

static bool read_needed_versions(struct symbols *symbols, Elf_Data *data, size_t names)
{
    GElf_Verneed entry;
    int offset = 0;
    do {
        int at = offset;
        if (!gelf_getverneed(data, offset, &entry) || !advance(&at, entry.vn_aux))
            return false;
        const char *library = elf_strptr(symbols->elf, names, entry.vn_file);
        if (!library || !read_needs_of(symbols, data, names, at, library))
            return false;
    } while (advance(&offset, entry.vn_next));
    return true;
}

/* A 32-bit word of a hash table; 0 past its end. */
static uint32_t word(const Elf_Data *table, uint64_t index)
{
    uint32_t value = 0;
    if (index < table->d_size / sizeof value)
        memcpy(&value, (const char *)table->d_buf + index * sizeof value, sizeof value);
    return value;
}

static bool read_gnu_hash(struct symbols *symbols, Elf_Data *table)
{
    if (table)
        symbols->gnu_hash =
            (struct gnu_hash){table,
                              word(table, 0),
                              word(table, 1),
                              word(table, 2),
                              word(table, 3) % 32,
                              .filter_bits = gelf_getclass(symbols->elf) == ELFCLASS64 ? 64 : 32};
    return table;
}

static bool read_section(struct symbols *symbols, Elf_Scn *section, const GElf_Shdr *header)
{
    switch (header->sh_type) {
    case SHT_DYNSYM:
        symbols->names = header->sh_link;
        return (symbols->table = elf_getdata(section, NULL));
    case SHT_GNU_HASH:
        return read_gnu_hash(symbols, elf_rawdata(section, NULL));
    case SHT_HASH:
        return (symbols->sysv_hash = elf_rawdata(section, NULL));
    case SHT_GNU_versym:
        return (symbols->version_indexes = elf_getdata(section, NULL));
    case SHT_GNU_verdef:
        return read_defined_versions(symbols, elf_getdata(section, NULL), header->sh_link);
    case SHT_GNU_verneed:
        return read_needed_versions(symbols, elf_getdata(section, NULL), header->sh_link);
    default:
        return true;
    }
}

bool symbols_read(struct symbols *symbols, Elf *elf)
{
    symbols->elf = elf;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return false;
        if (header.sh_size && !read_section(symbols, section, &header))
            return false;
    }
    return true;
}

static const struct symbol_version *version_of(const struct symbols *symbols, uint32_t symbol)
{
    GElf_Versym index;
    if (!gelf_getversym(symbols->version_indexes, (int)symbol, &index))
        return NULL;
    index &= VERSION_INDEX_MASK;
    FOR_EACH (version, symbols->versions)
        if (version->index == index && index > VER_NDX_GLOBAL)
            return version;
    return NULL;
}

struct imports symbols_imported(const struct symbols *symbols)
{
    struct imports imports = {0};
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(symbols->table, i, &symbol); i++) {
        if (symbol.st_shndx != SHN_UNDEF || GELF_ST_BIND(symbol.st_info) != STB_GLOBAL)
            continue;
        const char *name = elf_strptr(symbols->elf, symbols->names, symbol.st_name);
        if (name && *name)
            ARRAY_ADD(imports, (struct import){name, version_of(symbols, (uint32_t)i),
                                               (uint32_t)elf_gnu_hash(name)});
    }
    return imports;
}

static bool satisfies(const struct symbols *symbols, uint32_t index, const struct import *import)
{
    GElf_Sym symbol;
    if (!gelf_getsym(symbols->table, (int)index, &symbol) || symbol.st_shndx == SHN_UNDEF)
        return false;
    const char *name = elf_strptr(symbols->elf, symbols->names, symbol.st_name);
    if (!name || !text_equals(name, import->name))
        return false;
    const struct symbol_version *version = import->version ? version_of(symbols, index) : NULL;
    return !version || text_equals(version->name, import->version->name);
}

/* Each symbol of the file sets two bits of one element, so most other names fail here. */
static bool passes_filter(const struct gnu_hash *hashes, uint32_t hash)
{
    bool is_wide = hashes->filter_bits == 64;
    uint64_t element = (hash >> (is_wide ? 6 : 5)) & (hashes->filter_count - 1);
    uint64_t at = GNU_HEADER_WORDS + (element << is_wide), bits = word(hashes->table, at);
    if (is_wide)
        bits |= (uint64_t)word(hashes->table, at + 1) << 32;
    uint32_t mask = hashes->filter_bits - 1;
    return (bits >> (hash & mask)) & (bits >> ((hash >> hashes->filter_shift) & mask)) & 1;
}

/* After the header come a Bloom filter, the buckets, then each symbol's hash in chains. */
static bool find_by_gnu_hash(const struct symbols *symbols, const struct import *import)
{
    const struct gnu_hash *hashes = &symbols->gnu_hash;
    if (!hashes->bucket_count || !passes_filter(hashes, import->gnu_hash))
        return false;
    const Elf_Data *table = hashes->table;
    uint64_t buckets = GNU_HEADER_WORDS + (uint64_t)hashes->filter_count * hashes->filter_bits / 32;
    uint64_t chains = buckets + hashes->bucket_count, first_symbol = hashes->first_symbol;
    uint32_t index = word(table, buckets + import->gnu_hash % hashes->bucket_count);
    for (; index && index >= first_symbol; index++) {
        uint32_t hash = word(table, chains + index - first_symbol);
        if ((hash | 1) == (import->gnu_hash | 1) && satisfies(symbols, index, import))
            return true;
        bool ends_chain = (hash & 1) || hash == 0;
        if (ends_chain)
            break;
    }
    return false;
}

/* Two words of header, the buckets, then each symbol's successor in its chain. */
static bool find_by_sysv_hash(const struct symbols *symbols, const struct import *import)
{
    const Elf_Data *table = symbols->sysv_hash;
    uint64_t bucket_count = word(table, 0);
    uint32_t index = bucket_count ? word(table, 2 + elf_hash(import->name) % bucket_count) : 0;
    /* The steps are counted because a damaged chain may be a cycle. */
    for (size_t steps = table->d_size / sizeof index; index && steps; steps--) {
        if (satisfies(symbols, index, import))
            return true;
        index = word(table, 2 + bucket_count + index);
    }
    return false;
}

bool symbols_define(const struct symbols *symbols, const struct import *import)
{
    if (symbols->gnu_hash.table)
        return find_by_gnu_hash(symbols, import);
    return symbols->sysv_hash && find_by_sysv_hash(symbols, import);
}

bool symbols_define_version(const struct symbols *symbols, const char *name)
{
    bool has_versions = false;
    FOR_EACH (version, symbols->versions) {
        if (!version->library && text_equals(version->name, name))
            return true;
        has_versions |= !version->library;
    }
    return !has_versions;
}
