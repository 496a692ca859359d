/* Packages with compiled code that is linked with PyTorch, such as torchvision and flash-attn. */
#ifndef SOURCES_PYTHON_EXTENSIONS_H
#define SOURCES_PYTHON_EXTENSIONS_H

#include "background.h"
#include "distributions.h"

#include "triage/sources/elf/process.h"

/* Finding them means reading every package's list of files, which a thread does meanwhile. */
struct extension_search {
    const struct environment *environment;
    bool *is_extension; /* for each of the environment's distributions */
    struct background background;
};

/* The search must stay in place until its background is finished. */
void extension_search_start(struct extension_search *search, const struct environment *environment);

/* Loads each that a finished search has found into PyTorch's process, and adds it to the job. */
void load_extensions(struct job *job, const struct extension_search *search,
                     struct process *process, const struct job_package *torch);

#endif
