/* The frameworks that use CUDA: how each says what it was built for, and what it loads. */
#ifndef SOURCES_PYTHON_FRAMEWORKS_H
#define SOURCES_PYTHON_FRAMEWORKS_H

#include "distributions.h"

/* How a framework treats the libraries in NVIDIA's wheels. */
enum wheel_use {
    WHEELS_LAST,  /* it looks there for what the loader does not find */
    WHEELS_FIRST, /* it loads them before the loader can find others */
    WHEELS_IF_ASKED,
};

/* A framework as it is installed. */
struct installation {
    const struct framework *framework;
    struct job_package package;
    const char *site;                               /* that holds its compiled files */
    const struct python_distribution *distribution; /* that lists them; or NULL */
    struct requirements requirements;
    enum wheel_use wheel_use;
    int cudnn_major; /* of the cuDNN that it opens by name; else 0 */
};

/* Lists of files are shell patterns under the site, between spaces. */
struct framework {
    const char *name;
    const char *directory;     /* that shows it to be installed */
    const char *build_file;    /* in that directory */
    const char *distributions; /* a pattern for the builds that install the same files */
    void (*identify)(const struct environment *environment, struct installation *installation,
                     const char *build_text);
    const char *modules;          /* that it needs in order to use a GPU at all */
    const char *kernels;          /* those of them that hold its own GPU code */
    const char *optional_modules; /* that only some of its functions load */
    const char *opens;            /* the stems of the libraries that it opens by name */
    bool searches_toolkits;       /* CUDA_HOME and the like */
};

struct installations {
    ARRAY_OF(struct installation);
};

struct installations find_frameworks(const struct environment *environment);
/* The wheels on PyPI name their build only in version.py, as in 2.5.1+cu124. */
const char *version_with_build(const struct environment *environment,
                               const struct python_distribution *distribution);

#endif
