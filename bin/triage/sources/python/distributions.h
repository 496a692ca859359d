/* What installers record of the packages in an environment. */
#ifndef SOURCES_PYTHON_DISTRIBUTIONS_H
#define SOURCES_PYTHON_DISTRIBUTIONS_H

#include "environment.h"

/* Fills environment->distributions from the names of directories alone. */
void list_distributions(struct environment *environment);
/* The first whose name matches the shell pattern, in that site if one is given; or NULL. */
const struct python_distribution *distribution_find(const struct environment *environment,
                                                    const char *pattern, const char *site);
struct contents distribution_file(const struct environment *environment,
                                  const struct python_distribution *distribution, const char *name);
/* "pip", "uv" or "conda". Without a distribution, the environment's usual one. */
const char *distribution_installer(const struct environment *environment,
                                   const struct python_distribution *distribution);
/* Or from a URL. */
bool distribution_is_from_source(const struct environment *environment,
                                 const struct python_distribution *distribution);
/* Whether its installer always leaves a whole RECORD. */
bool distribution_owes_record(const struct environment *environment,
                              const struct python_distribution *distribution);
/* For the fact python.wheels. */
const char *list_wheels(const struct environment *environment);
/* Sets the package's problem if a file that the checks rely on cannot be read. */
void note_unread_metadata(struct job_package *package, const struct environment *environment,
                          const struct python_distribution *distribution);
/* The shared libraries and modules that a RECORD lists, relative to its site. */
struct strings libraries_in_record(const char *record);

/* A Requires-Dist line that gives a version or a least version. */
struct requirement {
    const char *name, *version;
    bool is_exact;
    bool is_optional; /* it belongs to an extra */
};

struct requirements {
    ARRAY_OF(struct requirement);
};

struct requirements distribution_requirements(const struct environment *environment,
                                              const struct python_distribution *distribution);
const struct requirement *requirement_find(struct requirements requirements, const char *name);

struct holder {
    const char *name, *version, *installer; /* NULL if no package lists the file */
};

/* The wheel or conda package that installed a file, or one of this name that is now gone. */
struct holder holder_of_file(const struct environment *environment, const char *path);
struct holder holder_of_lost_file(const struct environment *environment, const char *name);
/* NULL if conda has installed no such package. */
const char *conda_package_version(const struct environment *environment, const char *name);

#endif
