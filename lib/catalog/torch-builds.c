#include "torch-builds.h"

#include "versions.h"

#include <stdlib.h>
#include <string.h>

bool is_final_release(const char *version)
{
    size_t length = strspn(version, "0123456789.");
    return length && length == strcspn(version, "+");
}

const char *public_version(const char *version)
{
    return text_format("%.*s", (int)strcspn(version, "+"), version);
}

/* 100 x major + minor: 211 for 2.11. */
static int release_of(const char *version)
{
    int number = cuda_version_parse(version);
    return 100 * cuda_major(number) + cuda_minor(number);
}

static const struct torch_release *known_release(const char *version)
{
    FOR_EACH (release, torch_table)
        if (release_of(release->name) == release_of(version))
            return release;
    return NULL;
}

static const struct torch_release *newest_release(void)
{
    const struct torch_release *newest = torch_table.items;
    FOR_EACH (release, torch_table)
        if (release_of(release->name) > release_of(newest->name))
            newest = release;
    return newest;
}

bool torch_is_newer_than_known(const char *version)
{
    return release_of(version) > release_of(newest_release()->name);
}

/* PyTorch compiles some kernels as it runs, so its NVRTC must know the very architecture. */
static bool wheels_suit(const struct torch_wheels *wheels, const struct build_needs *needs)
{
    const struct targets *targets = &needs->targets;
    FOR_EACH (arch, targets->archs)
        if (*arch < wheels->first_arch || *arch / 10 > wheels->last_arch / 10)
            return false;
    int major = cuda_major(wheels->cuda);
    return wheels->cuda >= targets_first_cuda(targets) &&
           (!targets->driver_cuda || major <= cuda_major(targets->driver_cuda)) &&
           (!needs->required_major || major == needs->required_major);
}

/* Of the versions of CUDA up to the limit the newest is best, and beyond it the oldest. */
static bool is_better_cuda(int cuda, int best, int limit)
{
    return !best || (best > limit ? cuda < best : cuda > best && cuda <= limit);
}

/*
 * The newest that the driver supports in full. Failing that, the oldest: it relies least on the
 * compatibility of minor versions. An unknown driver is taken to support CUDA 12.1.
 */
static int cuda_for(const struct torch_release *release, const struct build_needs *needs)
{
    int best = 0, driver = needs->targets.driver_cuda ? needs->targets.driver_cuda : 12010;
    FOR_EACH (wheels, torch_wheels_table)
        if (strings_have(wheels->releases, release->name) && wheels_suit(wheels, needs) &&
            is_better_cuda(wheels->cuda, best, driver))
            best = wheels->cuda;
    return best;
}

/* The release's wheels whose CUDA is nearest to this one, or NULL. */
static const struct torch_wheels *nearest_wheels(const struct torch_release *release, int cuda)
{
    const struct torch_wheels *best = NULL;
    FOR_EACH (wheels, torch_wheels_table)
        if (strings_have(wheels->releases, release->name) &&
            is_better_cuda(wheels->cuda, best ? best->cuda : 0, cuda))
            best = wheels;
    return best;
}

static bool suits_python(const struct torch_release *release, const struct build_needs *needs)
{
    if (needs->is_free_threaded && needs->python < 14)
        return false;
    /* Releases before 2.3 cannot use NumPy 2, which is no reason to leave the installed one. */
    int number = release_of(release->name);
    if (number < 203 && number != release_of(needs->version) && release_branch(needs->numpy) >= 2)
        return false;
    return !needs->python ||
           (needs->python >= release->first_python && needs->python <= release->last_python);
}

struct torch_build torch_build_for(const struct build_needs *needs)
{
    const struct torch_release *newest = newest_release();
    int installed = release_of(needs->version);
    int wanted = installed ? installed : release_of(newest->name);
    if (!needs->is_x86)
        return (struct torch_build){0};
    if (torch_is_newer_than_known(needs->version) && cuda_for(newest, needs))
        return (struct torch_build){NULL, cuda_for(newest, needs)};

    struct torch_build best = {0};
    int least_distance = 0;
    FOR_EACH (release, torch_table) {
        int number = release_of(release->name), cuda = cuda_for(release, needs);
        bool is_kept = number == installed && is_final_release(needs->version);
        const char *version = is_kept ? public_version(needs->version) : release->last_version;
        /* Of two that are equally far, the later wins. */
        int distance = 2 * abs(number - wanted) + (number < wanted);
        if (version && cuda && suits_python(release, needs) &&
            (!best.cuda || distance < least_distance)) {
            best = (struct torch_build){version, cuda};
            least_distance = distance;
        }
    }
    return best;
}

const char *torch_build_cudnn(struct torch_build build)
{
    const struct torch_release *release = known_release(build.version);
    if (!release && !torch_is_newer_than_known(build.version))
        return "8";
    const struct torch_wheels *wheels =
        nearest_wheels(release ? release : newest_release(), build.cuda);
    return wheels ? wheels->cudnn : "9";
}

bool is_torchs_companion(const char *package)
{
    return text_equals(package, "torchvision") || text_equals(package, "torchaudio");
}

static bool has_patch(const char *version)
{
    return text_split(version, ".").count == 3;
}

const char *torchs_companion_version(const char *companion, struct torch_build torch, int python)
{
    const struct torch_release *release = known_release(torch.version);
    if (!release || !has_patch(torch.version))
        return NULL;
    int patch = release_branch(strrchr(torch.version, '.') + 1);
    const struct torch_wheels *oldest = nearest_wheels(release, 0);
    if (has_patch(release->torchvision) &&
        (patch || (oldest && torch.cuda && torch.cuda < oldest->cuda)))
        return NULL;

    bool is_audio = text_equals(companion, "torchaudio");
    if (is_audio && release->later_torchaudio && torch.cuda > release->torchaudio_last_cuda)
        return release->later_torchaudio;
    if (is_audio && release->torchaudio_last_python && python > release->torchaudio_last_python)
        return NULL;
    const char *version = is_audio ? release->torchaudio : release->torchvision;
    return has_patch(version) ? version
                              : text_format("%s.%d", version, patch + release->patches_ahead);
}

int newest_known_python(void)
{
    return newest_release()->last_python;
}

const char *torch_for_companion(const char *companion, const char *version)
{
    if (!text_equals(companion, "torchvision") || !is_final_release(version))
        return NULL;
    FOR_EACH (release, torch_table) {
        struct strings known = text_split(release->torchvision, ".");
        if (known.count > 1 &&
            text_starts_with(version, text_format("%s.%s.", known.items[0], known.items[1])))
            return release->name;
    }
    return NULL;
}

bool torch_may_have_code(const char *version, int cuda, int arch)
{
    if (!is_final_release(version))
        return true;
    const struct torch_release *release = known_release(version);
    const struct torch_wheels *wheels = release ? nearest_wheels(release, cuda) : NULL;
    if (wheels && wheels->cuda == cuda && arch < wheels->first_arch)
        return false;
    /* Its wheels hold next to no PTX, and machine code serves only its own family. */
    return cuda >= cuda_first_for_arch(arch / 10 * 10);
}

int companions_exact_cuda(const char *package, const char *version)
{
    const char *build = strstr(version, "+cu");
    if (!build || !text_equals(package, "torchaudio") || !is_final_release(version) ||
        release_compare(version, "0.13") < 0 || release_compare(version, "2.11.1") >= 0)
        return 0;
    return cuda_of_build(build);
}
