#include "python-layout.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_process(const void *memory, uint64_t address, void *buffer, size_t size)
{
    return process_memory_read(memory, address, buffer, size);
}

struct python_reader python_reader_of(const struct process_memory *memory,
                                      const struct python *python)
{
    return (struct python_reader){
        .read = read_process, .source = memory, .minor = python->minor, .at = python->at};
}

struct python python_at(const struct process_memory *memory, uint64_t runtime, int minor)
{
    struct python python = {.minor = minor, .runtime = runtime};
    struct python_reader reader = python_reader_of(memory, &python);
    if (minor < OLDEST_PYTHON || minor > NEWEST_PYTHON)
        python.problem = text_format("Python 3.%d is not among the versions 3.%d to 3.%d", minor,
                                     OLDEST_PYTHON, NEWEST_PYTHON);
    else if (!python_find_layout(&reader, runtime))
        python.problem = "this kind of Python build is not supported";
    python.at = reader.at;
    return python;
}

struct runtime_symbols {
    uint64_t runtime, version;
};

static uint64_t first_address(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            return segment.p_vaddr - segment.p_offset;
    return 0;
}

static struct runtime_symbols symbols_in(Elf *elf, uint64_t start)
{
    struct runtime_symbols found = {0};
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; !found.runtime && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            const char *name =
                symbol.st_shndx ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
            if (name && text_equals(name, "_PyRuntime"))
                found.runtime = start - first_address(elf) + symbol.st_value;
            if (name && text_equals(name, "Py_Version"))
                found.version = start - first_address(elf) + symbol.st_value;
        }
    }
    return found;
}

static struct runtime_symbols symbols_of(const struct process_memory *memory,
                                         const struct mapped_file *file)
{
    int descriptor = process_memory_open_file(memory, file);
    if (descriptor < 0)
        return (struct runtime_symbols){0};
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    struct runtime_symbols found = symbols_in(elf, file->start);
    elf_end(elf);
    close(descriptor);
    return found;
}

struct python python_find(const struct process_memory *memory)
{
    const struct mapped_file *file = process_memory_find(memory, "*/libpython3.+([0-9])*.so*")
                                         ?: process_memory_find(memory, "*/python?(3*([0-9.dmt]))");
    if (!file)
        return (struct python){0};
    const char *number = strstr(basename(file->path), "3.");
    struct python unread = {.minor = number ? (int)strtol(number + strlen("3."), NULL, 10)
                                            : NEWEST_PYTHON};
    if (memory->file < 0) {
        unread.problem = why_refused(memory->pid, memory->error);
        return unread;
    }
    struct runtime_symbols symbols = symbols_of(memory, file);
    uint32_t version;
    if (symbols.version && process_memory_read(memory, symbols.version, &version, sizeof version))
        return python_at(memory, symbols.runtime, (int)(version >> 16 & 0xff));
    /* A copy named python has its version only in the names of its modules. */
    const struct mapped_file *module =
        number ? NULL : process_memory_find(memory, "*.cpython-3+([0-9])*");
    if (module)
        unread.minor =
            (int)strtol(strstr(module->path, ".cpython-3") + strlen(".cpython-3"), NULL, 10);
    if (symbols.runtime && (number || module))
        return python_at(memory, symbols.runtime, unread.minor);
    unread.problem = text_format("the runtime was not found in %s", file->path);
    return unread;
}
