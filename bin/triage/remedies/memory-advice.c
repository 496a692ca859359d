#include "memory-advice.h"

/* One pass through a deep model also takes memory layer by layer, but it is over sooner. */
enum { LONGEST_PASS_SECONDS = 30 };

static struct advice for_request(const struct usage *usage)
{
    return (struct advice){
        .usual_causes = text_format(
            "One array of %s is larger than the GPU's total memory, so freeing memory cannot help.",
            text_bytes(usage->request)),
        .fix = usage->tensors < 0
                   ? "Check how that size is computed: a wrong unit, a negative number or an "
                     "overflow. If the size is intended, work on the data in parts."
                   : "Make that array smaller: use a smaller batch, image or sequence, or "
                     "attention that does not build the whole matrix. Check for a wrong shape."};
}

static struct advice for_cap(const struct usage *usage)
{
    return (struct advice){
        .usual_causes =
            text_format("The process has limited PyTorch to %s, though %s of the GPU is free.",
                        text_bytes(usage->allowed), text_bytes(usage->free)),
        .fix = "Raise or remove that limit: torch.cuda.set_per_process_memory_fraction, "
               "per_process_memory_fraction in PYTORCH_CUDA_ALLOC_CONF, or the program's own "
               "memory fraction."};
}

static struct advice for_reservation(const struct usage *usage)
{
    return (struct advice){
        .usual_causes =
            text_format("Another library in the same process holds about %s, and PyTorch only %s. "
                        "JAX and TensorFlow each reserve most of a GPU when they start.",
                        text_bytes(usage->process - usage->tensors - usage->spare),
                        text_bytes(usage->tensors + usage->spare)),
        .fix =
            "Set XLA_PYTHON_CLIENT_PREALLOCATE=false for JAX, or TF_FORCE_GPU_ALLOW_GROWTH=true "
            "for TensorFlow. For CuPy or another pool, free it before PyTorch needs the memory."};
}

static struct advice for_others(const struct usage *usage)
{
    return (struct advice){
        .usual_causes =
            text_format("About %s of the GPU's %s is held by other processes%s.",
                        text_bytes(held_by_others(usage)), text_bytes(usage->total),
                        usage->process < 0 ? ", or by another library in this one" : ""),
        .fix = "See who holds memory with nvidia-smi. End those processes if they are yours, or "
               "choose a free GPU; with several ranks, check that each uses its own."};
}

static struct advice for_fragments(const struct usage *usage)
{
    return (struct advice){
        .usual_causes = text_format(
            "PyTorch holds %s that it does not use, but in pieces too small for the %s asked for.",
            text_bytes(usage->spare), text_bytes(usage->request)),
        .fix = "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True (PyTorch 2.1 and later). If "
               "that is not enough, use a smaller batch."};
}

static struct advice for_growth(const struct usage *usage)
{
    const char *fix = usage->tensors < 0
                          ? "Free in each step what it allocates, or allocate once before the loop."
                          : "Look for results that are kept from step to step: store loss.item() "
                            "or tensor.detach().cpu(), and use torch.no_grad() for inference.";
    if (usage->tensors >= 0 && usage->seconds < LONGEST_PASS_SECONDS)
        fix = text_format("%s If it failed in the very first step, use a smaller batch or gradient "
                          "checkpointing.",
                          fix);
    return (struct advice){.usual_causes =
                               text_format("Its use grew step by step, by %s in %lld steps between "
                                           "kernels, and none of that was freed.",
                                           text_bytes(usage->grown), usage->steps),
                           .fix = fix};
}

static struct advice for_own_need(const struct usage *usage)
{
    if (usage->tensors < 0)
        return (struct advice){
            .usual_causes = text_format(
                "The program had allocated %s of the GPU's %s, and asked for %s more.",
                text_bytes(usage->process), text_bytes(usage->total), text_bytes(usage->request)),
            .fix = "Ask for less at a time, as with a smaller batch, and free memory that is no "
                   "longer needed."};
    return (struct advice){
        .usual_causes = text_format(
            "The program's own tensors take %s of the GPU's %s, and it asked for %s more.",
            text_bytes(usage->tensors), text_bytes(usage->total), text_bytes(usage->request)),
        .fix =
            "Use a smaller batch, 16-bit types or gradient checkpointing, and torch.no_grad() for "
            "inference. If use grows from step to step, keep loss.item() instead of the tensor."};
}

void advise_on_shortage(enum shortage shortage, const struct usage *usage, struct finding *f)
{
    static struct advice (*const advisers[])(const struct usage *usage) = {
        [SHORTAGE_REQUEST] = for_request,
        [SHORTAGE_CAP] = for_cap,
        [SHORTAGE_RESERVATION] = for_reservation,
        [SHORTAGE_OTHERS] = for_others,
        [SHORTAGE_FRAGMENTS] = for_fragments,
        [SHORTAGE_GROWTH] = for_growth,
        [SHORTAGE_OWN] = for_own_need};
    if (shortage == SHORTAGE_UNKNOWN)
        return;
    f->who =
        shortage == SHORTAGE_OTHERS || shortage == SHORTAGE_RESERVATION ? WHO_USER : WHO_AUTHOR;
    advice_refine(&f->advice, advisers[shortage](usage));
}
