/* An ELF file or a static archive: what it asks of the loader, and its GPU code. */
#ifndef SOURCES_ELF_FILE_H
#define SOURCES_ELF_FILE_H

#include "fatbin.h"
#include "symbols.h"

#include <sys/stat.h>

/* A string that the file lacks is NULL. Every problem is worded to follow the file's name. */
struct elf_file {
    const char *path;
    const char *problem; /* NULL if it was read */
    int error;           /* why it could not be opened; else 0 */
    struct stat status;

    int class, machine; /* 0 for an archive */
    bool is_program;
    bool is_dynamic;
    bool skips_system_paths; /* it was linked with -z nodefaultlib */
    const char *interpreter, *soname, *rpath, *runpath;
    struct strings needed;
    struct symbols symbols;
};

/* Never NULL. It keeps no descriptor open, and must be closed even if there is a problem. */
struct elf_file *elf_file_open(const char *path);
void elf_file_close(struct elf_file *file);
/* Returns NULL, or the problem. */
const char *elf_file_read_code(const struct elf_file *file, struct gpu_code *code);

#endif
