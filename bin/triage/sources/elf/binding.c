#include "binding.h"

#include "elsewhere.h"
#include "triage/sources/core/demangle.h"

#include "catalog/libraries.h"

#include <stdlib.h>

/* Another copy of a library that is loaded. */
struct spare {
    const struct loaded *original;
    struct job_copy copy;
    struct elf_file *file;
};

struct spares {
    ARRAY_OF(struct spare);
};

struct binder {
    struct process *process;
    enum binding binding;
    size_t first_fault;
    ARRAY(const struct symbols *) definers; /* those of every loaded file */
    bool has_spares;
    struct spares spares;
};

static void add_spares_of(struct binder *binder, const struct loaded *original)
{
    FOR_EACH (copy, other_copies(binder->process, loaded_name(original), original->loader)) {
        struct elf_file *file = elf_file_open(system_path(binder->process->system, copy->path));
        if (file->problem || file->status.st_ino == original->file->status.st_ino)
            elf_file_close(file);
        else
            ARRAY_ADD(binder->spares, (struct spare){original, *copy, file});
    }
}

/* They are looked for only once something is missing. */
static struct spares spares_of(struct binder *binder)
{
    const struct process *process = binder->process;
    for (size_t i = 1; i < process->loaded.count && !binder->has_spares; i++)
        add_spares_of(binder, process->loaded.items[i]);
    binder->has_spares = true;
    return binder->spares;
}

/* library may be NULL, for any. */
static const struct spare *find_spare(struct binder *binder, const struct loaded *library,
                                      const struct import *import)
{
    FOR_EACH (spare, spares_of(binder)) {
        if (library && spare->original != library)
            continue;
        if (symbols_define(&spare->file->symbols, import))
            return spare;
    }
    return NULL;
}

/* A file takes most symbols from a few others, so the latest to define one is asked first. */
static bool is_defined(struct binder *binder, const struct import *import)
{
    const struct symbols **order = binder->definers.items;
    for (size_t i = 0; i < binder->definers.count; i++) {
        const struct symbols *definer = order[i];
        if (!symbols_define(definer, import))
            continue;
        for (; i > 0; i--)
            order[i] = order[i - 1];
        order[0] = definer;
        return true;
    }
    return false;
}

/* Whether anything that is not known, a missing library for one, could define a symbol. */
static bool has_gaps(const struct process *process, const struct loaded *user)
{
    FOR_EACH (item, process->loaded) {
        const struct loaded *ancestor = *item;
        while (ancestor != user && ancestor->loader)
            ancestor = ancestor->loader;
        if (!(*item)->file->is_dynamic || (ancestor == user && (*item)->lacks_a_library))
            return true;
    }
    for (const struct loaded *loader = user->loader; loader; loader = loader->loader)
        if (loader->lacks_a_library)
            return true;
    return false;
}

/* A library by itself may leave PyTorch's symbols to the parts that it is not linked with. */
static const struct loaded *find_torch(const struct process *process)
{
    bool has_all =
        process_find(process, "libtorch.so") || process_find(process, "libtorch_python.so");
    FOR_EACH (item, process->loaded)
        if (is_torch_library(loaded_name(*item)) && (has_all || !process->lacks_its_program))
            return *item;
    return NULL;
}

/* The loaded library that should have the symbol, going by its version or its name; or NULL. */
static const struct loaded *owner_of(const struct process *process, const struct import *import)
{
    if (import->version && import->version->library)
        return process_find(process, import->version->library);
    if (is_torch_symbol(import->name))
        return find_torch(process);
    const struct cuda_library *library = cuda_library_of_symbol(import->name);
    FOR_EACH (item, process->loaded)
        if (library && cuda_library_find(loaded_name(*item)) == library)
            return *item;
    return NULL;
}

/* NULL if it is no C++ name. */
static const char *demangled(const char *symbol)
{
    const char *plain = demangle(symbol);
    return text_equals(plain, symbol) ? NULL : plain;
}

/*
 * One fault stands for all that is lacking in one library, which may be NULL. It tells of the first
 * file that needs it, so this returns NULL for any other.
 */
static struct job_fault *fault_between(struct binder *binder, const struct loaded *user,
                                       const struct loaded *library)
{
    struct process *process = binder->process;
    struct job_fault fault = {FAULT_SYMBOL, .needed_by = user->copy.path};
    if (library) {
        fault.library = loaded_name(library);
        fault.loaded = library->copy;
    }
    for (size_t i = binder->first_fault; i < process->faults.count; i++) {
        struct job_fault *same = &process->faults.items[i];
        if (same->loaded.path == fault.loaded.path)
            return same->needed_by == fault.needed_by ? same : NULL;
    }
    ARRAY_ADD(process->faults, fault);
    return &process->faults.items[process->faults.count - 1];
}

/* The loader checks these first, whether or not a symbol has that version. */
static void check_versions(struct binder *binder, const struct loaded *user)
{
    FOR_EACH (version, user->file->symbols.versions) {
        if (!version->library || version->is_weak)
            continue;
        const struct loaded *library = process_find(binder->process, version->library);
        if (!library || symbols_define_version(&library->file->symbols, version->name))
            continue;
        struct job_fault *fault = fault_between(binder, user, library);
        if (!fault)
            continue;
        fault->kind = FAULT_VERSION;
        fault->wanted = text_copy(version->name);
        fault->better = (struct job_copy){0};
        FOR_EACH (spare, spares_of(binder))
            if (spare->original == library && !fault->better.path &&
                symbols_define_version(&spare->file->symbols, version->name))
                fault->better = spare->copy;
    }
}

static void note_undefined(struct binder *binder, const struct loaded *user,
                           const struct import *import)
{
    bool names_its_library = import->version && import->version->library;
    const struct loaded *owner = owner_of(binder->process, import);
    if (names_its_library && (!owner || !owner->file->is_dynamic))
        return;
    if (!names_its_library && has_gaps(binder->process, user))
        return;
    /* Without a version, the name is only a hint at which library is hidden. */
    const struct spare *spare = find_spare(binder, names_its_library ? owner : NULL, import);
    owner = spare ? spare->original : owner;
    if (!owner && binder->binding != BIND_EVERYTHING)
        return;
    struct job_fault *fault = fault_between(binder, user, owner);
    if (!fault || fault->count++)
        return;
    fault->detail = text_copy(import->name);
    fault->demangled = demangled(import->name);
    if (spare && !fault->wanted)
        fault->better = spare->copy;
}

/* Extensions get these from a Python, which may be another than the one that is at hand. */
static bool is_pythons(const char *symbol)
{
    return text_starts_with(symbol, "Py") || text_starts_with(symbol, "_Py");
}

static void check_symbols(struct binder *binder, const struct loaded *user)
{
    FOR_EACH (import, symbols_imported(&user->file->symbols)) {
        if (is_pythons(import->name) || is_defined(binder, import))
            continue;
        if (!is_driver_symbol(import->name))
            note_undefined(binder, user, import);
    }
}

void process_bind(struct process *process, enum binding binding)
{
    struct binder binder = {process, binding, .first_fault = process->faults.count};
    FOR_EACH (item, process->loaded)
        ARRAY_ADD(binder.definers, &(*item)->file->symbols);
    for (; process->bound < process->loaded.count; process->bound++) {
        const struct loaded *user = process->loaded.items[process->bound];
        if (is_driver_library(user->name))
            continue;
        check_versions(&binder, user);
        check_symbols(&binder, user);
    }
    FOR_EACH (spare, binder.spares)
        elf_file_close(spare->file);
}
