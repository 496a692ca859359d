#include "cores.h"

#include "observe/system.h"
#include "triage/sources/core/core.h"
#include "triage/sources/process/proc.h"
#include "triage/watch/exports.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Never add skip_abort: with it, a program whose kernel faults sees no error and exits with 0. */
static const char *const generation_flags[] = {"skip_nonrelocated_elf_images", "skip_global_memory",
                                               "skip_shared_memory", "skip_local_memory",
                                               "skip_constbank_memory"};

static const char *const settings[] = {
    "CUDA_ENABLE_COREDUMP_ON_EXCEPTION",
    "CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION",
    "CUDA_ENABLE_LIGHTWEIGHT_COREDUMP",
    "CUDA_ENABLE_USER_TRIGGERED_COREDUMP",
    "CUDA_COREDUMP_FILE",
    "CUDA_COREDUMP_GENERATION_FLAGS",
};

static bool has_users_setting(void)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (getenv(settings[i]))
            return true;
    return false;
}

static const char *users_pattern(void)
{
    const char *name = getenv("CUDA_COREDUMP_FILE");
    if (!name)
        name = "core_%t_%h_%p.nvcudmp";
    struct utsname system;
    uname(&system);
    name = text_replace(glob_literal(name), "%h", system.nodename);
    return text_replace(text_replace(name, "%p", "*"), "%t", "*");
}

static const char *our_pattern(const struct cores *cores)
{
    return text_format("%s/core.%%p", cores->directory);
}

void cores_prepare(struct cores *cores)
{
    /* The clock by which files are dated. */
    clock_gettime(CLOCK_REALTIME_COARSE, &cores->started_at);
    cores->users_pattern = has_users_setting() ? users_pattern() : NULL;
}

/* A driver prints a warning for each flag that it does not know. */
static struct strings flags_known_to(const char *driver)
{
    struct strings flags = {0};
    size_t size;
    char *bytes = map_file(driver, &size);
    if (!bytes)
        return flags;
    for (size_t i = 0; i < COUNT_OF(generation_flags); i++)
        if (memmem(bytes, size, generation_flags[i], strlen(generation_flags[i])))
            ARRAY_ADD(flags, generation_flags[i]);
    munmap(bytes, size);
    return flags;
}

void cores_switch_on(struct cores *cores, const char *directory, const char *driver)
{
    if (cores->users_pattern)
        return;
    cores->directory = directory;
    setenv("CUDA_ENABLE_COREDUMP_ON_EXCEPTION", "1", true);
    setenv("CUDA_COREDUMP_FILE", our_pattern(cores), true);
    /* Without one of these, the driver would write out all of the GPU's memory. */
    struct strings flags = flags_known_to(driver);
    if (flags.count)
        setenv("CUDA_COREDUMP_GENERATION_FLAGS", text_join(flags, ","), true);
    else
        setenv("CUDA_ENABLE_LIGHTWEIGHT_COREDUMP", "1", true);
    /* The abort would otherwise leave no trace of where Python was. */
    setenv("PYTHONFAULTHANDLER", "1", false);
}

static int compare_times(struct timespec first, struct timespec second)
{
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec < second.tv_sec ? -1 : 1;
    return (first.tv_nsec > second.tv_nsec) - (first.tv_nsec < second.tv_nsec);
}

static struct timespec written_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtim : (struct timespec){0};
}

static int compare_ages(const void *first, const void *second)
{
    return compare_times(written_at(*(char *const *)first), written_at(*(char *const *)second));
}

static struct strings oldest_first(const char *pattern)
{
    struct strings paths = {0};
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_ages);
    for (size_t i = 0; i < found.gl_pathc; i++)
        strings_add(&paths, "%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

static struct strings our_files(const struct cores *cores)
{
    if (!cores->directory)
        return (struct strings){0};
    return oldest_first(text_format("%s/core.*", glob_literal(cores->directory)));
}

static const char *path_of(const struct cores *cores, const struct core_file *file)
{
    return text_format("%s/core.%d", cores->directory, file->pid);
}

static void take_note(struct cores *cores, const char *path)
{
    pid_t pid = atoi(strrchr(path, '.') + 1);
    for (int i = 0; i < cores->count; i++)
        if (cores->files[i].pid == pid)
            return;
    if (cores->count < CORES_MOST) {
        cores->files[cores->count++] = (struct core_file){.pid = pid};
    } else {
        cores->uncounted++;
        unlink(path);
    }
}

void cores_look(struct cores *cores)
{
    POOL_SCOPE;
    struct strings paths = our_files(cores);
    FOR_EACH (path, paths)
        take_note(cores, *path);

    long long room = CORES_MOST_BYTES;
    for (struct core_file *file = cores->files; file < cores->files + cores->count; file++) {
        struct stat status;
        if (stat(path_of(cores, file), &status) != 0)
            continue;
        if (status.st_size <= room)
            room -= status.st_size;
        else
            file->is_removed = unlink(path_of(cores, file)) == 0;
    }
}

void cores_record(const struct cores *cores, struct snapshot *snapshot)
{
    if (cores->directory)
        snapshot_set_number(snapshot, FACT_RUN_CORES_WRITTEN, cores->count);
    for (int i = 0; i < cores->count; i++) {
        const struct core_file *file = &cores->files[i];
        snapshot_set_number(snapshot, key_at(FACT_CORE_N_PID, i), file->pid);
        if (file->is_removed) {
            const char *limit = text_bytes(CORES_MOST_BYTES);
            core_record_problem(snapshot, i,
                                text_format("core dumps are limited to %s in total", limit));
            continue;
        }
        core_record(snapshot, i, path_of(cores, file));
        snapshot_set(snapshot, key_at(FACT_CORE_N_PATH, i), path_of(cores, file));
    }
    if (cores->uncounted)
        snapshot_set_number(snapshot, FACT_RUN_UNREAD_CORES, cores->uncounted);
}

void cores_record_users(const struct cores *cores, struct snapshot *snapshot)
{
    if (!cores->users_pattern)
        return;
    struct strings paths = oldest_first(cores->users_pattern);
    int count = 0;
    FOR_EACH (path, paths) {
        if (compare_times(written_at(*path), cores->started_at) < 0 || !is_gpu_core(*path))
            continue;
        core_record(snapshot, count, *path);
        snapshot_set(snapshot, key_at(FACT_CORE_N_PATH, count++), *path);
    }
}

bool cores_may_follow(const struct cores *cores)
{
    if (!cores->directory)
        return false;
    struct strings processes = system_glob(system_here(), "/proc/[0-9]*");
    FOR_EACH (process, processes) {
        POOL_SCOPE;
        struct strings environment = process_strings(atoi(basename(*process)), "environ");
        const char *pattern = variable_in(environment, "CUDA_COREDUMP_FILE");
        if (pattern && text_equals(pattern, our_pattern(cores)))
            return true;
    }
    return false;
}

void cores_disable(void)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        unsetenv(settings[i]);
}
