/* The wheels in PyTorch's own indexes, for x86-64. */
#ifndef CATALOG_TORCH_BUILDS_H
#define CATALOG_TORCH_BUILDS_H

#include "builds.h"

struct torch_build {
    const char *version; /* "2.7.1", without the CUDA */
    int cuda;
};

/*
 * The wheel that suits: of the installed version if there is one, else of the nearest release. For
 * a release that is too new to be known, only the CUDA is set. Neither is if nothing suits.
 */
struct torch_build torch_build_for(const struct build_needs *needs);
bool torch_is_newer_than_known(const char *version);
/* The newest Python 3.N that any release has wheels for. */
int newest_known_python(void);
/* The least version of cuDNN that the wheel comes with. */
const char *torch_build_cudnn(struct torch_build build);

/* "2.5.1" and "2.5.1+cu124" are; "2.6.0a0+nv24" and "2.6.0.dev20241101" are not. */
bool is_final_release(const char *version);
/* "2.5.1" from "2.5.1+cu124". */
const char *public_version(const char *version);

/* These come from PyTorch's own index, and compare their CUDA with its own when imported. */
bool is_torchs_companion(const char *package);
/* The very CUDA that PyTorch must have for this companion to import, or 0 if the major suffices. */
int companions_exact_cuda(const char *package, const char *version);
/* The companion's version for that wheel of PyTorch and Python 3.N; NULL if none is known. */
const char *torchs_companion_version(const char *companion, struct torch_build torch, int python);
/* The release of PyTorch, such as "2.5", that this one of torchvision needs; NULL if not known. */
const char *torch_for_companion(const char *companion, const char *version);
/* False only if the wheels of this release and CUDA are known to have no code for the GPU. */
bool torch_may_have_code(const char *version, int cuda, int arch);

#endif
