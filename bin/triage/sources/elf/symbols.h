/* The dynamic symbols of an ELF file, looked up through its own hash table as the loader does. */
#ifndef SOURCES_ELF_SYMBOLS_H
#define SOURCES_ELF_SYMBOLS_H

#include "base/text.h"

#include <gelf.h>

struct symbol_version {
    unsigned index;
    const char *name;
    const char *library; /* that must define it; NULL if this file does */
    bool is_weak;
};

/* The layout of a GNU hash table. Its parts are counted in 32-bit words. */
struct gnu_hash {
    Elf_Data *table;
    uint32_t bucket_count, first_symbol, filter_count, filter_shift;
    uint32_t filter_bits; /* in each element of the Bloom filter: 32 or 64 */
};

/* Its strings point into the file, and last until that is closed. */
struct symbols {
    Elf *elf;
    Elf_Data *table, *sysv_hash, *version_indexes;
    struct gnu_hash gnu_hash;
    size_t names; /* the section that holds them */
    ARRAY(struct symbol_version) versions;
};

/* A symbol that a file needs and does not define. */
struct import {
    const char *name;
    const struct symbol_version *version; /* or NULL */
    uint32_t gnu_hash;
};

struct imports {
    ARRAY_OF(struct import);
};

/* Returns false if the tables are damaged. */
bool symbols_read(struct symbols *symbols, Elf *elf);
/* Leaves out weak symbols, which may stay undefined. */
struct imports symbols_imported(const struct symbols *symbols);
bool symbols_define(const struct symbols *symbols, const struct import *import);
/* Also true of a file that has no versions at all, which the loader accepts. */
bool symbols_define_version(const struct symbols *symbols, const char *name);

#endif
