#include "file.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

static const char damaged[] = "is damaged or cut short: its ELF sections cannot be read";
static const char damaged_archive[] = "is a damaged archive";

static bool read_dynamic(struct elf_file *file, Elf_Scn *section)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        GElf_Sxword tag = entry.d_tag;
        if (tag == DT_FLAGS_1) {
            file->is_program |= (entry.d_un.d_val & DF_1_PIE) != 0;
            file->skips_system_paths = entry.d_un.d_val & DF_1_NODEFLIB;
        }
        if (tag != DT_NEEDED && tag != DT_SONAME && tag != DT_RUNPATH && tag != DT_RPATH)
            continue;
        const char *text = mapping_string(file->symbols.names, entry.d_un.d_val);
        if (!text)
            return false;
        if (tag == DT_NEEDED)
            ARRAY_ADD(file->needed, text_copy(text));
        else if (tag == DT_SONAME)
            file->soname = text_copy(text);
        else if (tag == DT_RUNPATH)
            file->runpath = text_copy(text);
        else
            file->rpath = text_copy(text);
    }
    file->is_dynamic = true;
    return data;
}

static const char *read_interpreter(struct extent segment)
{
    char path[PATH_MAX];
    size_t size = MIN(segment.size, sizeof path);
    return extent_read(segment, 0, path, size) && memchr(path, '\0', size) ? text_copy(path) : NULL;
}

static bool read_segments(struct elf_file *file, Elf *elf, struct extent whole)
{
    size_t count;
    if (elf_getphdrnum(elf, &count) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, (int)i, &segment))
            return false;
        if (!segment.p_filesz || (segment.p_type != PT_LOAD && segment.p_type != PT_INTERP))
            continue;
        if (!extent_holds(whole, segment.p_offset, segment.p_filesz))
            return false;
        if (segment.p_type == PT_INTERP)
            file->interpreter =
                read_interpreter(extent_part(whole, segment.p_offset, segment.p_filesz));
    }
    return true;
}

static bool read_sections(struct elf_file *file, Elf *elf, struct extent whole)
{
    size_t count;
    if (elf_getshdrnum(elf, &count) != 0 || count == 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header, names;
        if (!gelf_getshdr(section, &header))
            return false;
        if (header.sh_type != SHT_DYNAMIC)
            continue;
        if (!gelf_getshdr(elf_getscn(elf, header.sh_link), &names) || names.sh_type != SHT_STRTAB ||
            !mapping_open(&file->symbols.names, whole, &names) || !read_dynamic(file, section))
            return false;
    }
    return true;
}

static const char *read_object(struct elf_file *file, Elf *elf, struct extent whole)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return damaged;
    if (header.e_machine == EM_CUDA)
        return "is a bare cubin; inspect reads programs and libraries, and cuobjdump reads this";
    file->class = gelf_getclass(elf);
    file->machine = header.e_machine;
    file->is_program = header.e_type == ET_EXEC;
    if (!read_segments(file, elf, whole))
        return damaged;
    /* The loader needs no section table, so a library without one is whole, but tells nothing. */
    if (header.e_shoff == 0)
        return NULL;
    if (!read_sections(file, elf, whole))
        return damaged;
    /* CUDA runs on no other kind of processor, so no other file's libraries are followed. */
    bool may_be_followed =
        file->is_dynamic && file->class == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB;
    return !may_be_followed || symbols_read(&file->symbols, elf, whole) ? NULL : damaged;
}

static const char *read_headers(struct elf_file *file, Elf *elf, struct extent whole)
{
    if (!elf)
        return damaged;
    if (elf_kind(elf) == ELF_K_ELF)
        return read_object(file, elf, whole);
    if (elf_kind(elf) == ELF_K_AR)
        return NULL;
    char start[SELFMAG + 1] = "";
    extent_read(whole, 0, start, MIN(whole.size, SELFMAG));
    if (text_equals(start, ELFMAG))
        return damaged;
    if (text_starts_with(start, "#!"))
        return "is a script, not an ELF file; inspect the program or the libraries that it runs";
    return whole.size ? "is not an ELF program, library or object file"
                      : "is empty, not an ELF file";
}

static const char *refusal(int error)
{
    return text_format("cannot be opened: %s", strerror(error));
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

struct elf_file *elf_file_open(const char *path)
{
    struct elf_file *file = pool_alloc(sizeof *file);
    file->path = path;
    /* Looked at first, because opening a device or a pipe can hang. */
    bool exists = stat(path, &file->status) == 0;
    if (exists && !S_ISREG(file->status.st_mode)) {
        file->problem = S_ISDIR(file->status.st_mode) ? "is a directory" : "is not a regular file";
        return file;
    }
    int fd = exists ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) {
        file->error = errno;
        file->problem = refusal(errno);
        return file;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    file->problem = read_headers(file, elf, (struct extent){fd, 0, (uint64_t)file->status.st_size});
    elf_end(elf);
    close(fd);
    return file;
}

void elf_file_close(struct elf_file *file)
{
    symbols_close(&file->symbols);
}

static const char *read_section_code(Elf *elf, const GElf_Shdr *section, size_t names,
                                     struct extent object, struct gpu_code *code)
{
    const char *name = elf_strptr(elf, names, section->sh_name);
    if (!name)
        return damaged;
    bool relocatable = text_equals(name, "__nv_relfatbin");
    if (!relocatable && !text_equals(name, ".nv_fatbin"))
        return NULL;
    if (section->sh_type == SHT_NOBITS)
        return "holds only debugging information; inspect the file that it belongs to";
    if (!extent_holds(object, section->sh_offset, section->sh_size))
        return damaged;
    if (!gpu_code_add(code, extent_part(object, section->sh_offset, section->sh_size), relocatable))
        return "is damaged: a fat binary in it cannot be read";
    return NULL;
}

static const char *read_object_code(Elf *elf, struct extent object, struct gpu_code *code)
{
    GElf_Ehdr header;
    size_t count, names;
    if (gelf_getehdr(elf, &header) && header.e_shoff == 0)
        return "has no ELF section table, so its GPU code cannot be found";
    if (elf_getshdrnum(elf, &count) != 0 || count == 0 || elf_getshdrstrndx(elf, &names) != 0)
        return damaged;
    const char *problem = NULL;
    for (Elf_Scn *section = NULL; !problem && (section = elf_nextscn(elf, section));) {
        GElf_Shdr entry;
        bool is_read = gelf_getshdr(section, &entry);
        problem = is_read ? read_section_code(elf, &entry, names, object, code) : damaged;
    }
    return problem;
}

static const char *read_archive_code(Elf *archive, struct extent whole, struct gpu_code *code)
{
    uint64_t end = SARMAG;
    const char *problem = NULL;
    Elf_Cmd command = ELF_C_READ;
    for (Elf *member; !problem && (member = elf_begin(whole.fd, command, archive));
         elf_end(member)) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        uint64_t start = (uint64_t)elf_getbase(member);
        if (!header || !extent_holds(whole, start, (uint64_t)header->ar_size)) {
            problem = damaged_archive;
            continue;
        }
        struct extent object = extent_part(whole, start, (uint64_t)header->ar_size);
        end = start + object.size;
        if (elf_kind(member) == ELF_K_ELF)
            problem = read_object_code(member, object, code);
        command = elf_next(member);
    }
    /* A member may be followed by one byte of padding. */
    return problem || end + 1 >= whole.size ? problem : damaged_archive;
}

const char *elf_file_read_code(const struct elf_file *file, struct gpu_code *code)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return refusal(errno);
    posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
    struct extent whole = {fd, 0, (uint64_t)file->status.st_size};
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const char *problem = elf_kind(elf) == ELF_K_AR ? read_archive_code(elf, whole, code)
                                                    : read_object_code(elf, whole, code);
    elf_end(elf);
    close(fd);
    return problem;
}
