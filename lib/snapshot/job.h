/*
 * The facts of what a job runs: a program with its libraries, or a Python environment. Sources fill
 * these structures and the rules get them back, with "" for every string that is not known.
 */
#ifndef SNAPSHOT_JOB_H
#define SNAPSHOT_JOB_H

#include "snapshot.h"

#include "catalog/gpu-code.h"

/* An ELF file that has GPU code or tells which CUDA it needs. */
struct job_binary {
    const char *path;
    const char *package; /* the name of the job's package that it counts towards */
    bool is_needed;      /* it is loaded for another file */
    bool is_program;
    const char *runtime_library; /* its own name or a needed one, such as libcudart.so.12 */
    int compiler_cuda;           /* the newest CUDA that built any of its GPU code */
    struct fatbins fatbins;
};

/* The search path of the file that was named. */
struct job_search_path {
    const char *tag; /* "RUNPATH" or "RPATH" */
    const char *entries;
    const char *stubs;              /* the entries that name a stubs directory which exists */
    const char *stubs_with_libcuda; /* those of them that hold libcuda.so.1 */
    bool needs_libcuda;
};

/* Where the loader would find a library. */
struct job_library {
    const char *name, *path;
};

#define FAULT_MISSING "missing"
#define FAULT_DAMAGED "damaged"
#define FAULT_SYMBOL "symbol"           /* a symbol is not defined */
#define FAULT_VERSION "version"         /* nor is a version of symbols, such as GLIBC_2.34 */
#define FAULT_OLDER "older"             /* than its package asks for */
#define FAULT_MIXED "mixed"             /* a part of cuDNN is of another release than the rest */
#define FAULT_OVERWRITTEN "overwritten" /* wheels for two CUDAs installed the same file */
#define FAULT_UNSEARCHED "unsearched"   /* it is in a wheel, where this package does not look */

/* Origins say why a directory is searched. A variable's name is one too. */
#define ORIGIN_RPATH "RPATH"
#define ORIGIN_RUNPATH "RUNPATH"
#define ORIGIN_CACHE "cache"
#define ORIGIN_SYSTEM "system"
#define ORIGIN_PACKAGE "package" /* a Python package searches it by itself */
#define ORIGIN_NONE "none"       /* nothing does */

/* A copy of a library. */
struct job_copy {
    const char *path, *origin;
    const char *origin_file; /* the file whose RPATH or RUNPATH that is */
    const char *module;      /* the environment module that names its directory */
};

/* Something that would go wrong in loading. */
struct job_fault {
    const char *kind, *package;
    const char *library; /* by the name that was asked for; unknown for some symbols */
    const char *needed_by;
    struct job_copy loaded;
    struct job_copy better; /* one that would do */
    const char *detail;     /* the symbol, the version that was found, or what the damage is */
    const char *demangled;
    const char *wanted;      /* the version that is asked for */
    int count;               /* of the symbols that are missing */
    bool is_optional;        /* only a part of the package needs it */
    const char *requirement; /* the wheel that the package asks for: "nvidia-nccl-cu12==2.21.5" */
    /* The installed package that the library belongs to. */
    const char *holder, *holder_version, *holder_installer;
    bool is_lost; /* its copy of the library is gone */
};

/* A framework, an extension of PyTorch, or the package that a named file belongs to. */
struct job_package {
    const char *name;         /* a framework's is the one that is imported */
    const char *distribution; /* the name by which it was installed */
    const char *version, *directory;
    const char *installer; /* "pip", "uv" or "conda" */
    const char *build;     /* "cuda", "cpu", "rocm" or "xpu" */
    int cuda;              /* that it was built for */
    bool is_extension;
    bool is_from_source; /* or from a URL, so its name may mean something else in an index */
    const char *problem; /* with its metadata */
    bool lacks_record;   /* its list of files cannot be read, so pip cannot uninstall it */
    const char *rivals;  /* distributions that were installed over each other, between spaces */
    const char *hides;   /* the directory of a copy that comes later on sys.path */
    /* Another package that must be of one version. */
    const char *partner, *partner_wanted, *partner_version;
};

struct job_python {
    const char *prefix, *interpreter, *version;
    const char *kind;    /* "venv", "uv", "conda" or "system" */
    const char *conda;   /* the command that made a conda environment */
    const char *machine; /* "x86_64" */
    const char *user_site;
    const char *problem;
    const char *unread; /* a file that may bring more packages, and why it was not read */
    const char *numpy;  /* its version */
    /* NAME==VERSION between spaces, for the wheels that a fix must keep, replace or remove. */
    const char *wheels;
    bool is_free_threaded;
    bool is_locked; /* by a uv project */
    bool was_read;  /* to the end */
    const char *nvcc;
    const char *nvcc_variable; /* that chose it, if one did */
    int nvcc_cuda;
};

struct job {
    const char *path;         /* as it was named; "" for an environment that is simply active */
    const char *problem;      /* why it cannot be read, worded to follow the path */
    const char *not_followed; /* why its libraries were not looked for */
    struct job_search_path search_path;
    struct job_python python;
    ARRAY(struct job_binary) binaries; /* a named file comes first */
    ARRAY(struct job_library) libraries;
    ARRAY(struct job_package) packages;
    ARRAY(struct job_fault) faults;
};

void job_write(const struct job *job, struct snapshot *snapshot);
struct job job_read(const struct snapshot *snapshot);

/* NULL if there is none of that name. */
const struct job_package *job_package(const struct job *job, const char *name);
/* The version of a wheel in python->wheels, or "". */
const char *python_wheel_version(const struct job_python *python, const char *name);
/* The CUDA runtime that it needs, as 1000 x major + 10 x minor; 0 if that cannot be told. */
int binary_runtime(const struct job_binary *binary);

#endif
