#include "allocator.h"

#include "cache.h"
#include "findings.h"
#include "launches.h"
#include "sites.h"
#include "slack.h"
#include "triage/watch/allocations.h"
#include "triage/watch/cuda-types.h"
#include "triage/watch/kernels.h"
#include "triage/watch/shortage.h"

#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* cudaMalloc gives this alignment, and textures need it. */
enum { USUAL_ALIGNMENT = 512 };
/* The shares of the GPU's memory that padding and the cache may take. */
enum { WASTE_DIVISOR = 8, CACHE_DIVISOR = 4 };
/* Unmapping is slow, so a program that frees more often than this gets the cache. */
enum { MOST_UNMAPPED_AT_ONCE = 1000 };
enum { EXIT_WAIT_MS = 10000 };

static enum { FENCE_AFTER, FENCE_EXACT, FENCE_BEFORE } mode;
static pid_t owner;

void allocator_start(const char *name)
{
    mode = strcmp(name, GUARD_EXACT) == 0    ? FENCE_EXACT
           : strcmp(name, GUARD_BEFORE) == 0 ? FENCE_BEFORE
                                             : FENCE_AFTER;
}

static void check_at_exit(void *unused)
{
    (void)unused;
    allocator_check_all(NULL);
}

/* The driver and the runtime have registered their own ends by now, so ours comes before them. */
static void arrange_last_check(void)
{
    extern int __cxa_atexit(void (*function)(void *), void *argument, void *library);
    if (!owner) {
        owner = getpid();
        __cxa_atexit(check_at_exit, NULL, NULL);
    }
}

void allocator_count_unfenced(enum unfenced reason, const void *caller)
{
    guard_lock();
    guard_counts()->unfenced[is_in_nvidia_library(caller) ? UNFENCED_LIBRARY : reason]++;
    guard_unlock();
}

static struct block *find_block(struct context *context, uint64_t size)
{
    uint64_t mapped = roundup(size, GRANULE);
    struct block *block = cache_take(context, mapped, size) ?: block_map(context, mapped, 0);
    if (block || !context->cached_bytes)
        return block;
    cache_shrink(context, 0, true);
    return block_map(context, mapped, 0);
}

static void place_in(struct block *block, uint64_t size)
{
    uint64_t former_end = block->allocation.start + block->allocation.size;
    uint64_t room = mode == FENCE_BEFORE  ? block->mapped
                    : mode == FENCE_EXACT ? size
                                          : roundup(size, USUAL_ALIGNMENT);
    block->state = BLOCK_LIVE;
    block->allocation =
        (struct allocated){block->base + block->mapped - room, size, .made = site_here()};
    block->users = (struct users){0};
    /* A graph may use it long after the program has freed it. */
    block->is_kept = kernels_are_captured();
    slack_fill(block, MIN(room - size, LARGEST_SLACK), former_end);
}

static void count_block(const struct block *block)
{
    struct guard_counts *counts = guard_counts();
    struct context *context = block->context;
    context->wasted_bytes += block->mapped - block->allocation.size;
    counts->fenced++;
    counts->most_extra_bytes =
        MAX(counts->most_extra_bytes, context->wasted_bytes + context->cached_bytes);
    allocations_add(block->allocation.start, block->allocation.size, true);
    shortage_note_allocation();
}

/* NVIDIA's libraries may share their own buffers, or rely on more than the usual alignment. */
uint64_t allocator_take(uint64_t size, const void *caller)
{
    if (!size)
        return 0;
    struct context *context = context_current();
    guard_lock();
    arrange_last_check();
    enum unfenced reason = is_in_nvidia_library(caller)      ? UNFENCED_LIBRARY
                           : !context || !context->can_fence ? UNFENCED_UNSUPPORTED
                                                             : UNFENCED_NO_ROOM;
    bool is_wanted =
        reason == UNFENCED_NO_ROOM && size <= context->total_bytes &&
        (size >= GRANULE || context->wasted_bytes < context->total_bytes / WASTE_DIVISOR);
    struct block *block = is_wanted ? find_block(context, size) : NULL;
    if (block) {
        place_in(block, size);
        count_block(block);
    } else {
        guard_counts()->unfenced[reason]++;
    }
    guard_unlock();
    return block ? block->allocation.start : 0;
}

static void retire(struct block *block, bool is_ordered)
{
    static int unmapped_at_once;
    struct context *context = block->context;
    /* A framework expects its frees to be cheap, and relies only on the memory staying valid. */
    bool waits = !is_ordered && !is_called_by_framework();
    cache_add(block, !is_ordered);
    if (block->is_shared || (waits && unmapped_at_once++ < MOST_UNMAPPED_AT_ONCE))
        cache_evict(block);
    else if (waits)
        cache_wait(context);
    cache_shrink(context, context->total_bytes / CACHE_DIVISOR, !is_ordered);
}

int allocator_free(const char *call, uint64_t address, bool is_ordered)
{
    guard_lock();
    struct block *block = block_at(address);
    bool is_sound = block && block->state == BLOCK_LIVE && block->allocation.start == address &&
                    !block->is_imported && !block->allocation.is_freed;
    if (!is_sound) {
        record_refusal(&(struct refusal){call, CUDA_INVALID_VALUE, .to = address});
    } else if (block->is_kept || kernels_are_captured()) {
        guard_counts()->kept_for_graphs++;
        block->allocation.freed = site_here();
        block->allocation.is_freed = true;
    } else {
        allocations_free(address, 1, allocations_clock());
        block->allocation.freed = site_here();
        block->context->wasted_bytes -= block->mapped - block->allocation.size;
        retire(block, is_ordered);
    }
    guard_unlock();
    /* CUDA's own free reports an earlier kernel's fault. */
    if (is_sound && !is_ordered && kernels_have_faulted())
        return DRIVER(cuCtxSynchronize, );
    return is_sound ? 0 : CUDA_INVALID_VALUE;
}

bool allocator_make_room(void)
{
    struct context *context = context_current();
    guard_lock();
    bool has_cache = context && context->cached_bytes;
    if (has_cache)
        cache_shrink(context, 0, true);
    guard_unlock();
    return has_cache;
}

/* A kernel that never ends must not keep the process from ending. */
static bool becomes_idle(const struct context *context)
{
    IN_CONTEXT(context);
    void *event;
    if (DRIVER(cuEventCreate, &event, WITHOUT_TIMING) == 0 &&
        DRIVER(cuCtxRecordEvent, context->handle, event) == 0)
        for (int waited = 0; DRIVER(cuEventQuery, event) == CUDA_NOT_READY; waited++) {
            if (waited == EXIT_WAIT_MS)
                return false;
            poll(NULL, 0, 1);
        }
    return DRIVER(cuCtxSynchronize, ) == 0;
}

static bool check_context(const struct context *context)
{
    static struct block *with_slack[MOST_BLOCKS];
    bool is_idle = !kernels_are_captured() && becomes_idle(context);
    guard_lock();
    int count = 0;
    for (struct block *block = NULL; is_idle && (block = block_after(block));)
        if ((block->state == BLOCK_LIVE || block->state == BLOCK_PENDING) &&
            block->context == context && block->slack)
            with_slack[count++] = block;
    slack_check(with_slack, count);
    guard_unlock();
    return is_idle;
}

void allocator_check_all(const struct context *only)
{
    for (const struct context *context = contexts; context < contexts + MOST_CONTEXTS; context++)
        if (getpid() == owner && context->handle && context->can_fence &&
            (!only || context == only) && check_context(context))
            __atomic_and_fetch(&guard_counts()->unchecked_contexts, ~(1ULL << (context - contexts)),
                               __ATOMIC_RELAXED);
}

void allocator_forget(struct context *context)
{
    guard_lock();
    for (struct block *block = NULL; (block = block_after(block));) {
        if (block->state == BLOCK_UNMAPPED || block->context != context)
            continue;
        allocations_free(block->allocation.start, 1, allocations_clock());
        block_unmap(block);
    }
    cache_forget(context);
    probes_forget(context);
    launches_forget(context);
    *context = (struct context){0};
    guard_unlock();
}
