/* The dynamic symbols of an ELF file, looked up through its own hash table as the loader does. */
#ifndef SOURCES_ELF_SYMBOLS_H
#define SOURCES_ELF_SYMBOLS_H

#include "mapping.h"

#include "base/text.h"

struct symbol_version {
    unsigned index;
    const char *name;
    const char *library; /* that must define it; NULL if this file does */
    bool is_weak;
};

/* How a GNU hash table begins. */
struct gnu_hash_header {
    uint32_t bucket_count, first_symbol, filter_count, filter_shift;
};

/* Its strings point into the file, and last until it is closed. */
struct symbols {
    struct mapping names; /* also of the libraries and paths in the dynamic section */
    struct mapping table, gnu_hash, sysv_hash, version_indexes;
    struct gnu_hash_header gnu_header;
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

/* For a 64-bit file of our byte order, with its names mapped. Returns false if it is damaged. */
bool symbols_read(struct symbols *symbols, Elf *elf, struct extent file);
void symbols_close(struct symbols *symbols);
/* Leaves out weak symbols, which may stay undefined. */
struct imports symbols_imported(const struct symbols *symbols);
bool symbols_define(const struct symbols *symbols, const struct import *import);
/* Also true of a file that has no versions at all, which the loader accepts. */
bool symbols_define_version(const struct symbols *symbols, const char *name);

#endif
