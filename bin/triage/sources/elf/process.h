/* What glibc's loader would load into a process, worked out from the files alone. */
#ifndef SOURCES_ELF_PROCESS_H
#define SOURCES_ELF_PROCESS_H

#include "file.h"
#include "paths.h"

#include "snapshot/job.h"

struct loaded {
    const char *name; /* by which it was first asked for */
    struct job_copy copy;
    const char *directory;       /* what $ORIGIN means in it */
    const struct loaded *loader; /* the file that asked for it, or NULL */
    struct elf_file *file;
    bool lacks_a_library;
};

/* The name by which other files ask for it, even if it was itself opened by its path. */
const char *loaded_name(const struct loaded *loaded);

/* Set the system, and leave the rest zeroed. */
struct process {
    const struct system *system;
    /* Where a Python package looks for NVIDIA's libraries before the loader does. */
    struct strings first_directories;
    /* And where it looks for any library that the loader does not find. */
    struct strings last_directories;

    const struct loaded *program; /* or NULL */
    bool lacks_its_program;       /* it was started with a library */
    ARRAY(struct loaded *) loaded;
    size_t followed, bound; /* how many have had their libraries, and their symbols, looked for */
    ARRAY(struct job_fault) faults;

    /* Each of these is read once, when it is first needed. */
    struct contents cache;
    const char *system_directory;
    const char *wheel_site; /* the site-packages directory that nvidia_wheels is of */
    struct strings nvidia_wheels;
};

/* Starts with a program or library that has no problem, and loads what it needs. */
struct loaded *process_start(struct process *process, const char *path, struct elf_file *file);
/* As dlopen by the caller, which may be NULL. Returns NULL, and adds a fault, if that fails. */
struct loaded *process_open(struct process *process, const char *name, const struct loaded *caller);
/* What is loaded under that name, or NULL. */
struct loaded *process_find(const struct process *process, const char *name);
const struct loaded *process_find_by_prefix(const struct process *process, const char *prefix);
/* Whether the loader would take this file, and not pass it over as one for another processor. */
bool process_accepts(const struct process *process, const struct elf_file *file);
void process_end(struct process *process);

#endif
