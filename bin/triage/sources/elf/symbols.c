#include "symbols.h"

#include <limits.h>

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

static bool read_defined_versions(struct symbols *symbols, Elf_Data *data)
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
        const char *name = mapping_string(symbols->names, detail.vda_name);
        if (!add_version(symbols, (struct symbol_version){entry.vd_ndx, name, NULL, false}))
            return false;
    } while (advance(&offset, entry.vd_next));
    return true;
}

static bool read_needs_of(struct symbols *symbols, Elf_Data *data, int at, const char *library)
{
    GElf_Vernaux need;
    do {
        if (!gelf_getvernaux(data, at, &need))
            return false;
        struct symbol_version version = {need.vna_other & VERSION_INDEX_MASK,
                                         mapping_string(symbols->names, need.vna_name), library,
                                         need.vna_flags & VER_FLG_WEAK};
        if (!add_version(symbols, version))
            return false;
    } while (advance(&at, need.vna_next));
    return true;
}

static bool read_needed_versions(struct symbols *symbols, Elf_Data *data)
{
    GElf_Verneed entry;
    int offset = 0;
    do {
        int at = offset;
        if (!gelf_getverneed(data, offset, &entry) || !advance(&at, entry.vn_aux))
            return false;
        const char *library = mapping_string(symbols->names, entry.vn_file);
        if (!library || !read_needs_of(symbols, data, at, library))
            return false;
    } while (advance(&offset, entry.vn_next));
    return true;
}

/* A 32-bit word of a hash table; 0 past its end. */
static uint32_t word(struct mapping table, uint64_t index)
{
    uint32_t value = 0;
    mapping_item(table, index, &value, sizeof value);
    return value;
}

static bool read_section(struct symbols *symbols, struct extent file, Elf_Scn *section,
                         const GElf_Shdr *header)
{
    switch (header->sh_type) {
    case SHT_DYNSYM:
        return mapping_open(&symbols->table, file, header);
    case SHT_GNU_HASH:
        return mapping_open(&symbols->gnu_hash, file, header) &&
               mapping_item(symbols->gnu_hash, 0, &symbols->gnu_header, sizeof symbols->gnu_header);
    case SHT_HASH:
        return mapping_open(&symbols->sysv_hash, file, header);
    case SHT_GNU_versym:
        return mapping_open(&symbols->version_indexes, file, header);
    case SHT_GNU_verdef:
        return read_defined_versions(symbols, elf_getdata(section, NULL));
    case SHT_GNU_verneed:
        return read_needed_versions(symbols, elf_getdata(section, NULL));
    default:
        return true;
    }
}

bool symbols_read(struct symbols *symbols, Elf *elf, struct extent file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return false;
        if (header.sh_size && !read_section(symbols, file, section, &header))
            return false;
    }
    return true;
}

void symbols_close(struct symbols *symbols)
{
    mapping_close(&symbols->names);
    mapping_close(&symbols->table);
    mapping_close(&symbols->gnu_hash);
    mapping_close(&symbols->sysv_hash);
    mapping_close(&symbols->version_indexes);
}

static const struct symbol_version *version_of(const struct symbols *symbols, uint32_t symbol)
{
    Elf64_Versym index;
    if (!mapping_item(symbols->version_indexes, symbol, &index, sizeof index))
        return NULL;
    index &= VERSION_INDEX_MASK;
    if (index <= VER_NDX_GLOBAL)
        return NULL;
    FOR_EACH (version, symbols->versions)
        if (version->index == index)
            return version;
    return NULL;
}

struct imports symbols_imported(const struct symbols *symbols)
{
    struct imports imports = {0};
    Elf64_Sym symbol;
    for (uint32_t i = 1; mapping_item(symbols->table, i, &symbol, sizeof symbol); i++) {
        if (symbol.st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL)
            continue;
        const char *name = mapping_string(symbols->names, symbol.st_name);
        if (name && *name)
            ARRAY_ADD(imports,
                      (struct import){name, version_of(symbols, i), (uint32_t)elf_gnu_hash(name)});
    }
    return imports;
}

static bool satisfies(const struct symbols *symbols, uint32_t index, const struct import *import)
{
    Elf64_Sym symbol;
    if (!mapping_item(symbols->table, index, &symbol, sizeof symbol) ||
        symbol.st_shndx == SHN_UNDEF)
        return false;
    const char *name = mapping_string(symbols->names, symbol.st_name);
    if (!name || !text_equals(name, import->name))
        return false;
    const struct symbol_version *version = import->version ? version_of(symbols, index) : NULL;
    return !version || text_equals(version->name, import->version->name);
}

/* Each symbol of the file sets two bits of one 64-bit element, so most other names fail here. */
static bool passes_filter(const struct symbols *symbols, uint32_t hash)
{
    const struct gnu_hash_header *header = &symbols->gnu_header;
    uint64_t element = (hash / 64) & (header->filter_count - 1), bits = 0;
    mapping_item(symbols->gnu_hash, GNU_HEADER_WORDS / 2 + element, &bits, sizeof bits);
    return (bits >> hash % 64) & (bits >> (hash >> header->filter_shift % 32) % 64) & 1;
}

/* After the header come a Bloom filter, the buckets, then each symbol's hash in chains. */
static bool find_by_gnu_hash(const struct symbols *symbols, const struct import *import)
{
    const struct gnu_hash_header *hashes = &symbols->gnu_header;
    if (!hashes->bucket_count || !passes_filter(symbols, import->gnu_hash))
        return false;
    struct mapping table = symbols->gnu_hash;
    uint64_t buckets = GNU_HEADER_WORDS + 2 * (uint64_t)hashes->filter_count;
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
    struct mapping table = symbols->sysv_hash;
    uint64_t bucket_count = word(table, 0);
    uint32_t index = bucket_count ? word(table, 2 + elf_hash(import->name) % bucket_count) : 0;
    /* The steps are counted because a damaged chain may be a cycle. */
    for (size_t steps = table.size / sizeof index; index && steps; steps--) {
        if (satisfies(symbols, index, import))
            return true;
        index = word(table, 2 + bucket_count + index);
    }
    return false;
}

bool symbols_define(const struct symbols *symbols, const struct import *import)
{
    if (symbols->gnu_hash.size)
        return find_by_gnu_hash(symbols, import);
    return find_by_sysv_hash(symbols, import);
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
