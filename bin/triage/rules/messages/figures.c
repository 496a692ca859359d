#include "figures.h"

#include "triage/remedies/memory-advice.h"
#include "triage/remedies/program-advice.h"

#include "catalog/libraries.h"

#include <sys/param.h>

static const char *describe_sizes(enum figures kind, const struct usage *usage)
{
    if (kind == FIGURES_ALLOCATION && usage->request > 0)
        return text_format("The GPU had no room for %s more.", text_bytes(usage->request));
    if (kind == FIGURES_SHARED_MEMORY && usage->request >= 0 && usage->total >= 0)
        return text_format("It needs %s, and a block may have %s.", text_bytes(usage->request),
                           text_bytes(usage->total));
    if (kind != FIGURES_VLLM_MEMORY || usage->free < 0 || usage->total <= usage->free)
        return NULL;
    double free = (double)usage->free / (1 << 30), total = (double)usage->total / (1 << 30);
    return text_format(
        "Only %.1f of the GPU's %.1f GiB was free, so its utilization can be %.2f at most.", free,
        total, (int)(free / total * 100 - 1) / 100.0);
}

static const char *toolkits_for(const struct architecture *entry)
{
    if (!entry->last_cuda)
        return text_format("%s or later", cuda_version_text(entry->first_cuda));
    if (!entry->first_cuda)
        return text_format("%s or earlier", cuda_version_text(entry->last_cuda));
    return text_format("%s to %s", cuda_version_text(entry->first_cuda),
                       cuda_version_text(entry->last_cuda));
}

static void advise_on_architecture(long long arch, bool is_native, struct finding *f)
{
    const struct architecture *entry = architecture_find((int)arch);
    if (is_native) {
        f->advice.usual_causes =
            "This nvcc is too old for -arch=native, which came with CUDA 11.6.";
        f->advice.fix = "Load a newer toolkit, or name the architecture, as in -arch=sm_80.";
    } else if (entry) {
        f->advice.meaning = text_format("sm_%lld needs CUDA %s.", arch, toolkits_for(entry));
        f->advice.fix = "If that is your GPU, load such a toolkit, and check nvcc --version. If it "
                        "is not, take it out of the build's list: -gencode, "
                        "CMAKE_CUDA_ARCHITECTURES or TORCH_CUDA_ARCH_LIST.";
    } else if (arch > 0) {
        f->advice.meaning = text_format(
            "%s.", not_in_table(text_format("sm_%lld", arch), "GPUs", architecture_table.date));
    }
}

static const char *origin_of(const char *name, const struct cuda_library *library)
{
    int major = cuda_library_major(name);
    if (major)
        return text_format("%s is %s of CUDA %d; no other major version of the toolkit has it.",
                           name, library->title, major);
    return text_format("%s is %s, which is %s the toolkit.", name, library->title,
                       library->is_separate ? "a separate package from" : "part of");
}

static const char *packages_of(const char *name, const struct cuda_library *library)
{
    int major = cuda_library_major(name);
    if (major && major < OLDEST_KNOWN_CUDA)
        return "That CUDA is old, and conda has it as cudatoolkit; a newer release of the program "
               "may be the easier way.";
    if (major)
        return text_format("pip has it in %s, and conda in %s.", cuda_library_wheel(library, major),
                           library->conda);
    return text_format("pip has it in %s for CUDA 12, and conda in %s; choose the release that has "
                       "this very file.",
                       cuda_library_wheel(library, 12), library->conda);
}

/* Release 0.2.0 saved its conclusions in place of the figures. */
static void take_saved_advice(const struct machine *m, const struct message *message,
                              struct finding *f)
{
    advice_refine(
        &f->advice,
        (struct advice){
            .usual_causes =
                snapshot_get(m->snapshot, key_at(FACT_MESSAGE_N_SAVED_CAUSES, message->index)),
            .fix = snapshot_get(m->snapshot, key_at(FACT_MESSAGE_N_SAVED_FIX, message->index))});
    long long blames_program = message_number(m, message, FACT_MESSAGE_N_SAVED_BLAMES_PROGRAM);
    if (blames_program != NOT_KNOWN)
        f->who = blames_program ? WHO_AUTHOR : WHO_USER;
}

void advise_from_figures(const struct machine *m, const struct message *message, struct finding *f)
{
    enum figures kind = message->topic.entry ? message->topic.entry->figures : FIGURES_NONE;
    struct usage usage = usage_of_message(m, message);
    advice_refine(&f->advice, (struct advice){.meaning = describe_sizes(kind, &usage)});
    /* A server has flags of its own for needing less. */
    bool has_own_flags = shortage_of(&usage) == SHORTAGE_OWN && has_advice_for_program(m, message);
    if (kind == FIGURES_PYTORCH_MEMORY && !has_own_flags)
        advise_on_shortage(shortage_of(&usage), &usage, f);
    if (kind == FIGURES_ARCHITECTURE)
        advise_on_architecture(message_number(m, message, FACT_MESSAGE_N_ARCH),
                               message_number(m, message, FACT_MESSAGE_N_NATIVE) == 1, f);

    long long gcc = message_number(m, message, FACT_MESSAGE_N_NEWEST_GCC);
    if (gcc >= 0)
        f->advice.fix =
            text_format("Use GCC %lld or older, as in nvcc -ccbin g++-%lld (CUDAHOSTCXX for CMake, "
                        "CC and CXX for Python extensions), or load a newer toolkit.",
                        gcc, gcc);
    const char *name = message->subjects.count ? message->subjects.items[0] : "";
    const struct cuda_library *library = kind == FIGURES_LIBRARY ? cuda_library_find(name) : NULL;
    if (library)
        f->advice.meaning =
            text_format("%s %s", origin_of(name, library), packages_of(name, library));
    take_saved_advice(m, message, f);
}
