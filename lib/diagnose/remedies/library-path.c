#include "library-path.h"

#include "driver-parts.h"

#include <string.h>

const char *directory_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    while (slash && slash > path && slash[-1] == '/')
        slash--;
    return slash ? text_format("%.*s", (int)(slash - path), path) : text_format(".");
}

static bool is_from_variable(const struct library *library)
{
    return text_equals(library->origin, "LD_LIBRARY_PATH");
}

/* The module's own libcuda, if the loader would find it were this one gone; or NULL. */
static const struct library *stand_in_for(const struct machine *m, const struct library *library)
{
    FOR_EACH (copy, m->copies) {
        bool is_found = text_equals(copy->origin, "system") || *copy->origin == '/';
        if (is_found && copy->size > 0 && *copy->release &&
            text_equals(copy->release, m->loaded.release) &&
            !text_equals(copy->file, library->file))
            return copy;
    }
    return NULL;
}

void advise_searching_first(const char *directory, struct finding *f)
{
    finding_fix(f, "export LD_LIBRARY_PATH=%s${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}",
                text_shell_word(directory));
}

static void advise_unlisting(const struct machine *m, const struct library *library,
                             struct finding *f)
{
    const struct library *stand_in = stand_in_for(m, library);
    finding_evidence(f, "%s is listed in %s", directory_of(library->path), library->origin);
    if (m->in_container)
        finding_fix(f, "In the image, remove that line from %s, and run ldconfig.",
                    library->origin);
    else
        finding_fix(f, "Take that line out: sudoedit %s && sudo ldconfig",
                    text_shell_word(library->origin));
    if (stand_in) {
        finding_fix(f, "Or put the driver's own library first on the search path:");
        advise_searching_first(directory_of(stand_in->path), f);
    }
}

/* A runtime mounts the image's compat library there, so that it cannot be removed from inside. */
static void advise_passing_over(const struct library *stand_in, struct finding *f)
{
    finding_fix(f, "export LD_PRELOAD=%s", text_shell_word(stand_in->file));
    finding_fix(f, "For a lasting fix, build the image without a libcuda of its own, and without "
                   "/usr/local/cuda/compat.");
}

void advise_removing_library(const struct machine *m, const struct library *library,
                             struct finding *f)
{
    const char *directory = directory_of(library->path);
    bool is_listed = library->origin[0] == '/';
    bool is_system = text_equals(library->origin, "system");
    const struct library *stand_in = is_system ? stand_in_for(m, library) : NULL;
    f->who = (is_listed || is_system) && !m->in_container ? WHO_ADMIN : WHO_USER;
    if (is_from_variable(library)) {
        finding_evidence(f, "%s is in LD_LIBRARY_PATH", directory);
        finding_fix(f,
                    "export LD_LIBRARY_PATH=$(echo \"$LD_LIBRARY_PATH\" | tr : '\\n' | sed "
                    "'s,/*$,,' | grep -vxF %s | paste -sd:)",
                    text_shell_word(directory));
    } else if (is_listed) {
        advise_unlisting(m, library, f);
    } else if (stand_in && m->in_container && m->runtime != RUNTIME_LXC) {
        advise_passing_over(stand_in, f);
    } else if (stand_in) {
        finding_fix(f, "sudo rm %s && sudo ldconfig", text_shell_word(library->file));
    } else if (is_system && m->runtime == RUNTIME_LXC) {
        finding_fix(f,
                    "Run NVIDIA's .run installer of the host's release, %s, with "
                    "--no-kernel-module.",
                    m->loaded.release);
    } else if (is_system && m->in_container) {
        finding_fix(f, "Build the image without the driver's libraries, so that the runtime can "
                       "mount the host's.");
    } else if (is_system) {
        advise_libcuda(m, true, f);
    } else if (strstr(fact_text(m, key_named(FACT_ENV_NAME, "LD_PRELOAD")), "libcuda")) {
        finding_fix(f, "Take libcuda out of LD_PRELOAD.");
    } else {
        finding_fix(
            f, "Take %s out of the program's rpath, or out of the loader's cache with ldconfig.",
            directory);
    }
}
