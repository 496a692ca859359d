#include "tables.h"

#include <string.h>

bool core_has_signature(const char *bytes, size_t size)
{
    Elf64_Ehdr header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    return header.e_type == ET_CORE && header.e_machine == EM_CUDA;
}

static Elf64_Shdr header_at(const struct core *core, size_t index)
{
    Elf64_Shdr header;
    memcpy(&header, core->headers + index * sizeof header, sizeof header);
    return header;
}

const char *core_open(struct core *core, char *bytes, size_t size)
{
    static const char cut_short[] = "it is cut short";
    Elf64_Ehdr header;
    if (size < sizeof header)
        return size ? cut_short : "it is empty";
    if (!core_has_signature(bytes, size))
        return "it is not a GPU core dump";
    memcpy(&header, bytes, sizeof header);
    if (!header.e_shoff || header.e_shoff > size - sizeof(Elf64_Shdr))
        return cut_short;

    *core = (struct core){bytes, size, bytes + header.e_shoff, header.e_shnum};
    /* ELF keeps a count that is too large for its header in the first section's size. */
    if (!core->table_count)
        core->table_count = header_at(core, 0).sh_size;
    return core->table_count > (size - header.e_shoff) / sizeof(Elf64_Shdr) ? cut_short : NULL;
}

struct table core_table(const struct core *core, size_t index)
{
    if (index >= core->table_count)
        return (struct table){0};
    Elf64_Shdr header = header_at(core, index);
    if (header.sh_offset > core->size || header.sh_size > core->size - header.sh_offset)
        return (struct table){0};
    return (struct table){
        .type = header.sh_type,
        .parent = header.sh_link,
        .parent_row = header.sh_info,
        .bytes = core->bytes + header.sh_offset,
        .size = header.sh_size,
        .row_size = header.sh_entsize,
        .row_count = header.sh_entsize ? header.sh_size / header.sh_entsize : 0,
    };
}

struct table core_parent(const struct core *core, struct table table, uint32_t type)
{
    struct table parent = core_table(core, table.parent);
    return parent.type == type ? parent : (struct table){0};
}

const char *core_string(const struct core *core, uint64_t offset)
{
    /* The first string table has the names in rows; a second has those of the sections. */
    for (size_t i = 0; i < core->table_count; i++) {
        struct table table = core_table(core, i);
        if (table.type != SHT_STRTAB)
            continue;
        if (offset < table.size && memchr(table.bytes + offset, '\0', table.size - offset))
            return table.bytes + offset;
        break;
    }
    return "";
}

void table_read(struct table table, size_t index, void *row, size_t row_size)
{
    memset(row, 0, row_size);
    if (index < table.row_count)
        memcpy(row, table.bytes + index * table.row_size,
               table.row_size < row_size ? table.row_size : row_size);
}
