#include "job.h"

#include "catalog/libraries.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum field_type { FIELD_TEXT, FIELD_NUMBER, FIELD_FLAG };

/* A fact, and the member that holds it. A table ends with a key without text. */
struct field {
    struct key key;
    enum field_type type;
    size_t offset;
};

#define TYPE_OF(value)                                                                             \
    _Generic(value, const char * : FIELD_TEXT, int : FIELD_NUMBER, bool : FIELD_FLAG)
#define FIELD(tag, member, name)                                                                   \
    {                                                                                              \
        name, TYPE_OF(((struct tag *)NULL)->member), offsetof(struct tag, member)                  \
    }

static const struct field job_fields[] = {
    FIELD(job, path, FACT_JOB_PATH),
    FIELD(job, problem, FACT_JOB_PROBLEM),
    FIELD(job, not_followed, FACT_JOB_NOT_FOLLOWED),
    FIELD(job, search_path.tag, FACT_JOB_SEARCH_TAG),
    FIELD(job, search_path.entries, FACT_JOB_SEARCH_PATH),
    FIELD(job, search_path.stubs, FACT_JOB_STUBS),
    FIELD(job, search_path.stubs_with_libcuda, FACT_JOB_STUBS_WITH_LIBCUDA),
    FIELD(job, search_path.needs_libcuda, FACT_JOB_NEEDS_LIBCUDA),
    FIELD(job, python.prefix, FACT_PYTHON_PREFIX),
    FIELD(job, python.interpreter, FACT_PYTHON_INTERPRETER),
    FIELD(job, python.version, FACT_PYTHON_VERSION),
    FIELD(job, python.kind, FACT_PYTHON_KIND),
    FIELD(job, python.conda, FACT_PYTHON_CONDA),
    FIELD(job, python.machine, FACT_PYTHON_MACHINE),
    FIELD(job, python.user_site, FACT_PYTHON_USER_SITE),
    FIELD(job, python.problem, FACT_PYTHON_PROBLEM),
    FIELD(job, python.unread, FACT_PYTHON_UNREAD),
    FIELD(job, python.numpy, FACT_PYTHON_NUMPY),
    FIELD(job, python.wheels, FACT_PYTHON_WHEELS),
    FIELD(job, python.is_free_threaded, FACT_PYTHON_FREE_THREADED),
    FIELD(job, python.is_locked, FACT_PYTHON_LOCKED),
    FIELD(job, python.nvcc, FACT_PYTHON_NVCC),
    FIELD(job, python.nvcc_variable, FACT_PYTHON_NVCC_VARIABLE),
    FIELD(job, python.nvcc_cuda, FACT_PYTHON_NVCC_CUDA),
    FIELD(job, python.was_read, FACT_PYTHON_READ),
    {.key = {NULL}},
};

/* Every item of a list has the first field of its table. */
static const struct field binary_fields[] = {
    FIELD(job_binary, path, FACT_BINARY_N_PATH),
    FIELD(job_binary, package, FACT_BINARY_N_PACKAGE),
    FIELD(job_binary, is_needed, FACT_BINARY_N_NEEDED),
    FIELD(job_binary, is_program, FACT_BINARY_N_PROGRAM),
    FIELD(job_binary, runtime_library, FACT_BINARY_N_RUNTIME_LIBRARY),
    FIELD(job_binary, compiler_cuda, FACT_BINARY_N_COMPILER_CUDA),
    {.key = {NULL}},
};

static const struct field library_fields[] = {
    FIELD(job_library, path, FACT_NEEDED_N_PATH),
    FIELD(job_library, name, FACT_NEEDED_N_NAME),
    {.key = {NULL}},
};

static const struct field package_fields[] = {
    FIELD(job_package, name, FACT_PYTHON_PACKAGE_N_NAME),
    FIELD(job_package, distribution, FACT_PYTHON_PACKAGE_N_DISTRIBUTION),
    FIELD(job_package, version, FACT_PYTHON_PACKAGE_N_VERSION),
    FIELD(job_package, directory, FACT_PYTHON_PACKAGE_N_DIRECTORY),
    FIELD(job_package, installer, FACT_PYTHON_PACKAGE_N_INSTALLER),
    FIELD(job_package, build, FACT_PYTHON_PACKAGE_N_BUILD),
    FIELD(job_package, cuda, FACT_PYTHON_PACKAGE_N_CUDA),
    FIELD(job_package, is_extension, FACT_PYTHON_PACKAGE_N_EXTENSION),
    FIELD(job_package, is_from_source, FACT_PYTHON_PACKAGE_N_FROM_SOURCE),
    FIELD(job_package, problem, FACT_PYTHON_PACKAGE_N_PROBLEM),
    FIELD(job_package, lacks_record, FACT_PYTHON_PACKAGE_N_LACKS_RECORD),
    FIELD(job_package, rivals, FACT_PYTHON_PACKAGE_N_RIVALS),
    FIELD(job_package, hides, FACT_PYTHON_PACKAGE_N_HIDES),
    FIELD(job_package, partner, FACT_PYTHON_PACKAGE_N_PARTNER),
    FIELD(job_package, partner_wanted, FACT_PYTHON_PACKAGE_N_PARTNER_WANTED),
    FIELD(job_package, partner_version, FACT_PYTHON_PACKAGE_N_PARTNER_VERSION),
    {.key = {NULL}},
};

static const struct field fault_fields[] = {
    FIELD(job_fault, kind, FACT_LOAD_N_KIND),
    FIELD(job_fault, package, FACT_LOAD_N_PACKAGE),
    FIELD(job_fault, library, FACT_LOAD_N_LIBRARY),
    FIELD(job_fault, needed_by, FACT_LOAD_N_NEEDED_BY),
    FIELD(job_fault, loaded.path, FACT_LOAD_N_PATH),
    FIELD(job_fault, loaded.origin, FACT_LOAD_N_ORIGIN),
    FIELD(job_fault, loaded.origin_file, FACT_LOAD_N_ORIGIN_FILE),
    FIELD(job_fault, loaded.module, FACT_LOAD_N_MODULE),
    FIELD(job_fault, better.path, FACT_LOAD_N_BETTER_PATH),
    FIELD(job_fault, better.origin, FACT_LOAD_N_BETTER_ORIGIN),
    FIELD(job_fault, better.origin_file, FACT_LOAD_N_BETTER_ORIGIN_FILE),
    FIELD(job_fault, better.module, FACT_LOAD_N_BETTER_MODULE),
    FIELD(job_fault, detail, FACT_LOAD_N_DETAIL),
    FIELD(job_fault, demangled, FACT_LOAD_N_DEMANGLED),
    FIELD(job_fault, wanted, FACT_LOAD_N_WANTED),
    FIELD(job_fault, count, FACT_LOAD_N_COUNT),
    FIELD(job_fault, is_optional, FACT_LOAD_N_OPTIONAL),
    FIELD(job_fault, requirement, FACT_LOAD_N_REQUIREMENT),
    FIELD(job_fault, holder, FACT_LOAD_N_HOLDER),
    FIELD(job_fault, holder_version, FACT_LOAD_N_HOLDER_VERSION),
    FIELD(job_fault, holder_installer, FACT_LOAD_N_HOLDER_INSTALLER),
    FIELD(job_fault, is_lost, FACT_LOAD_N_LOST),
    {.key = {NULL}},
};

enum { IN_NO_LIST = -1 };

static struct key key_of(const struct field *field, int place)
{
    return place == IN_NO_LIST ? field->key : key_at(field->key, place);
}

static const char *value_of(const struct field *field, const void *member)
{
    if (field->type == FIELD_TEXT)
        return *(const char *const *)member;
    int number = field->type == FIELD_NUMBER ? *(const int *)member : *(const bool *)member;
    return number ? text_format("%d", number) : NULL;
}

/* What is unknown, zero or false is left out. */
static void write_item(struct snapshot *snapshot, int place, const struct field *field,
                       const void *item)
{
    POOL_SCOPE;
    for (; field->key.text; field++) {
        const char *value = value_of(field, (const char *)item + field->offset);
        if (value && *value)
            snapshot_set(snapshot, key_of(field, place), value);
    }
}

static void read_item(const struct snapshot *snapshot, int place, const struct field *field,
                      void *item)
{
    for (; field->key.text; field++) {
        POOL_SCOPE;
        struct key key = key_of(field, place);
        const char *text = snapshot_get(snapshot, key);
        long long number = snapshot_number(snapshot, key, 0);
        void *member = (char *)item + field->offset;
        if (field->type == FIELD_TEXT)
            *(const char **)member = text ? text : "";
        else if (field->type == FIELD_NUMBER)
            *(int *)member = number > 0 && number < INT_MAX / 2 ? (int)number : 0;
        else
            *(bool *)member = number != 0;
    }
}

#define WRITE_LIST(snapshot, fields, array)                                                        \
    for (size_t i = 0; i < (array).count; i++)                                                     \
    write_item(snapshot, (int)i, fields, &(array).items[i])

#define READ_LIST(snapshot, fields, array)                                                         \
    for (int i = 0, count = snapshot_count(snapshot, (fields)->key); i < count; i++) {             \
        __typeof__(*(array).items) item = {0};                                                     \
        read_item(snapshot, i, fields, &item);                                                     \
        ARRAY_ADD(array, item);                                                                    \
    }

static struct key fatbins_key(size_t binary, int group)
{
    return key_at(key_at(FACT_BINARY_N_FATBINS_N, group), (int)binary);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A library has thousands of fat binaries, but few kinds, so each kind is written once. */
static void write_fatbins(struct snapshot *snapshot, size_t binary, struct fatbins fatbins)
{
    POOL_SCOPE;
    struct strings texts = {0};
    FOR_EACH (fatbin, fatbins)
        ARRAY_ADD(texts, fatbin_text(fatbin));
    if (texts.count)
        qsort(texts.items, texts.count, sizeof *texts.items, compare_strings);
    int group = 0;
    for (size_t first = 0, next = 0; first < texts.count; first = next) {
        while (next < texts.count && text_equals(texts.items[next], texts.items[first]))
            next++;
        snapshot_set(snapshot, fatbins_key(binary, group++),
                     text_format("%zu %s", next - first, texts.items[first]));
    }
}

static struct fatbins read_fatbins(const struct snapshot *snapshot, size_t binary)
{
    struct fatbins fatbins = {0};
    const char *text;
    for (int group = 0; (text = snapshot_get(snapshot, fatbins_key(binary, group))); group++)
        ARRAY_ADD(fatbins, fatbin_parse(text));
    return fatbins;
}

/* python.read comes last, so that a worker which is stopped midway does not seem to be done. */
void job_write(const struct job *job, struct snapshot *snapshot)
{
    POOL_SCOPE;
    WRITE_LIST(snapshot, binary_fields, job->binaries);
    for (size_t i = 0; i < job->binaries.count; i++)
        write_fatbins(snapshot, i, job->binaries.items[i].fatbins);
    WRITE_LIST(snapshot, library_fields, job->libraries);
    WRITE_LIST(snapshot, package_fields, job->packages);
    WRITE_LIST(snapshot, fault_fields, job->faults);
    write_item(snapshot, IN_NO_LIST, job_fields, job);
}

struct job job_read(const struct snapshot *snapshot)
{
    struct job job = {0};
    read_item(snapshot, IN_NO_LIST, job_fields, &job);
    READ_LIST(snapshot, binary_fields, job.binaries)
    for (size_t i = 0; i < job.binaries.count; i++)
        job.binaries.items[i].fatbins = read_fatbins(snapshot, i);
    READ_LIST(snapshot, library_fields, job.libraries)
    READ_LIST(snapshot, package_fields, job.packages)
    READ_LIST(snapshot, fault_fields, job.faults)
    return job;
}

const struct job_package *job_package(const struct job *job, const char *name)
{
    FOR_EACH (package, job->packages)
        if (text_equals(package->name, name))
            return package;
    return NULL;
}

const char *python_wheel_version(const struct job_python *python, const char *name)
{
    const char *prefix = text_format("%s==", name);
    FOR_EACH (wheel, text_split(python->wheels, " "))
        if (text_starts_with(*wheel, prefix))
            return *wheel + strlen(prefix);
    return "";
}

int binary_runtime(const struct job_binary *binary)
{
    /* A runtime is at least as new as the compiler of the kernels that it loads. */
    int library = binary->runtime_library ? 1000 * cuda_library_major(binary->runtime_library) : 0;
    return binary->compiler_cuda > library ? binary->compiler_cuda : library;
}
