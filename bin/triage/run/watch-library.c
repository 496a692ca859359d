#include "watch-library.h"

#include "triage/sources/elf/search.h"
#include "triage/watch/exports.h"
#include "triage/watch/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n"
        ".globl watch_library_start, watch_library_end\n"
        ".balign 8\n"
        "watch_library_start: .incbin \"bin/triage/watch/watch.so\"\n"
        "watch_library_end:\n"
        ".popsection");
extern const char watch_library_start[], watch_library_end[];

const char *driver_path(void)
{
    const Elf64_Ehdr *ours = (const Elf64_Ehdr *)watch_library_start;
    struct process process = {.system = system_here()};
    struct copies candidates = search_candidates(&process, DRIVER_NAME, NULL);
    FOR_EACH (candidate, candidates)
        if (loader_would_take(candidate->path, ours->e_machine))
            return candidate->path;
    return NULL;
}

/* cuda-gdb looks for the cudbg symbols in every file, and must find only the driver's own. */
static bool is_for_linking(Elf64_Sym *slot, const Elf64_Sym *export, const char *name)
{
    (void)slot;
    return ELF64_ST_TYPE(export->st_info) == STT_FUNC && !text_starts_with(name, "cudbg");
}

/* NVIDIA's has no symbol versions and no symbols that are chosen at run time. */
static bool is_plain(const struct library_file *driver)
{
    for (size_t i = 0; i < driver->section_count; i++)
        if (driver->sections[i].sh_type == SHT_GNU_verdef)
            return false;
    for (size_t i = 0; i < driver->table.count; i++)
        if (ELF64_ST_TYPE(driver->table.symbols[i].st_info) == STT_GNU_IFUNC)
            return false;
    return true;
}

static bool take_drivers_names(char *image, size_t size, const char *path)
{
    struct library_file ours, driver;
    size_t drivers_size;
    char *bytes = map_file(path, &drivers_size);
    if (!bytes)
        return false;
    bool fits = library_file_read(&driver, bytes, drivers_size) && is_plain(&driver) &&
                library_file_read(&ours, image, size) &&
                exports_mirror(&ours.table, &driver.table, is_for_linking);
    munmap(bytes, drivers_size);
    return fits;
}

/* A file that cannot be mapped as code, as under noexec, would make the job's dlopen fail. */
static bool write_runnable(const char *path, const char *image, size_t size)
{
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    errno = ENOSPC;
    void *code = write(file, image, size) == (ssize_t)size
                     ? mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0)
                     : MAP_FAILED;
    if (code != MAP_FAILED)
        munmap(code, size);
    return close(file) == 0 && code != MAP_FAILED;
}

static const char *path_in(const char *directory)
{
    return text_format("%s/" DRIVER_NAME, directory);
}

const char *watch_library_install(const char *directory, const char *driver)
{
    size_t size = (uintptr_t)watch_library_end - (uintptr_t)watch_library_start;
    char *image = memcpy(pool_alloc(size), watch_library_start, size);
    if (!driver)
        return DRIVER_NAME " was not on the library path when the command started";
    if (!take_drivers_names(image, size, driver))
        return text_format("%s is of an unsupported kind", driver);
    if (!write_runnable(path_in(directory), image, size)) {
        const char *problem = text_format("TMPDIR cannot hold a library: %s", strerror(errno));
        watch_library_remove(directory);
        return problem;
    }
    /* An empty entry would mean the current directory. */
    const char *rest = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", rest && *rest ? text_format("%s:%s", directory, rest) : directory,
           true);
    return NULL;
}

void watch_library_remove(const char *directory)
{
    unlink(path_in(directory));
}
