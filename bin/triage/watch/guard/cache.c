#include "cache.h"

#include "slack.h"
#include "triage/watch/cuda-types.h"
#include "triage/watch/kernels.h"

#include <string.h>

/* An epoch ends with an event that follows all the context's work. One event serves many frees. */
enum { FREES_IN_EPOCH = 32, EVENT_COUNT = 256 };

static struct cache {
    struct block *oldest, *newest, *oldest_pending;
    uint64_t epoch;    /* the open one */
    uint64_t finished; /* every epoch before this one is */
    int frees;
    /* For each epoch, a bit for each context that has an event. One that was waited for has none.
     */
    uint32_t recorded[EVENT_COUNT];
    void *events[EVENT_COUNT][MOST_CONTEXTS];
} caches[MOST_CONTEXTS];

static struct cache *cache_of(const struct context *context)
{
    return &caches[context - contexts];
}

static void remove_block(struct block *block)
{
    struct cache *cache = cache_of(block->context);
    *(block->older ? &block->older->newer : &cache->oldest) = block->newer;
    *(block->newer ? &block->newer->older : &cache->newest) = block->older;
    block->context->cached_bytes -= block->mapped;
}

static void make_ready(struct cache *cache)
{
    struct block *with_slack[FREES_IN_EPOCH];
    int count = 0;
    for (struct block *block; (block = cache->oldest_pending) && block->epoch < cache->finished;) {
        cache->oldest_pending = block->newer;
        block->state = BLOCK_READY;
        if (block->slack)
            with_slack[count++] = block;
        if (count == FREES_IN_EPOCH) {
            slack_check(with_slack, count);
            count = 0;
        }
    }
    slack_check(with_slack, count);
}

static bool wait_for_context(const struct context *context)
{
    IN_CONTEXT(context);
    guard_unlock();
    int code = DRIVER(cuCtxSynchronize, );
    guard_lock();
    return code == 0;
}

/* A peer's kernels may use the memory too. */
static bool may_use(const struct context *user, const struct context *owner)
{
    return user == owner || (user->handle && owner->peers >> user->device % 64 & 1);
}

static void close_epoch(struct cache *cache, uint32_t recorded)
{
    cache->recorded[cache->epoch++ % EVENT_COUNT] = recorded;
    cache->frees = 0;
}

void cache_wait(struct context *context)
{
    struct cache *cache = cache_of(context);
    close_epoch(cache, 0);
    uint64_t epoch = cache->epoch;
    for (const struct context *user = contexts; user < contexts + MOST_CONTEXTS; user++)
        if (may_use(user, context) && !wait_for_context(user))
            return;
    cache->finished = cache->finished > epoch ? cache->finished : epoch;
    make_ready(cache);
}

static bool record_events(struct context *context)
{
    struct cache *cache = cache_of(context);
    uint32_t recorded = 0;
    if (cache->epoch - cache->finished >= EVENT_COUNT)
        return false;
    for (const struct context *user = contexts; user < contexts + MOST_CONTEXTS; user++) {
        if (!may_use(user, context))
            continue;
        IN_CONTEXT(user);
        void **event = &cache->events[cache->epoch % EVENT_COUNT][user - contexts];
        if ((!*event && DRIVER(cuEventCreate, event, WITHOUT_TIMING) != 0) ||
            DRIVER(cuCtxRecordEvent, user->handle, *event) != 0)
            return false;
        recorded |= 1U << (user - contexts);
    }
    close_epoch(cache, recorded);
    return true;
}

static bool has_ended(const struct cache *cache, uint64_t epoch)
{
    for (int user = 0; user < MOST_CONTEXTS; user++) {
        void *event = cache->events[epoch % EVENT_COUNT][user];
        if (cache->recorded[epoch % EVENT_COUNT] >> user & 1 && event &&
            DRIVER(cuEventQuery, event) != 0)
            return false;
    }
    return true;
}

static void collect_events(struct context *context)
{
    struct cache *cache = cache_of(context);
    if (cache->finished == cache->epoch || kernels_are_captured())
        return;
    IN_CONTEXT(context);
    for (uint64_t epoch = cache->finished; epoch < cache->epoch && has_ended(cache, epoch); epoch++)
        if (cache->recorded[epoch % EVENT_COUNT])
            cache->finished = epoch + 1;
    make_ready(cache);
}

void cache_add(struct block *block, bool may_wait)
{
    struct cache *cache = cache_of(block->context);
    block->state = BLOCK_PENDING;
    block->epoch = cache->epoch;
    block->newer = NULL;
    block->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = block;
    cache->newest = block;
    cache->oldest_pending = cache->oldest_pending ? cache->oldest_pending : block;
    block->context->cached_bytes += block->mapped;
    /* Drivers before 555 have no such event. */
    if (++cache->frees >= FREES_IN_EPOCH && !record_events(block->context) && may_wait)
        cache_wait(block->context);
}

/* One of the same size has its pattern in place. */
static struct block *find_ready(const struct cache *cache, uint64_t mapped, uint64_t size)
{
    enum { MOST_COMPARED = 64 };
    struct block *fitting = NULL;
    int compared = 0;
    for (struct block *block = cache->oldest;
         block != cache->oldest_pending && compared < MOST_COMPARED; block = block->newer) {
        if (block->mapped != mapped || block->is_shared || block->is_imported)
            continue;
        if (block->allocation.size == size || size % LARGEST_SLACK == 0)
            return block;
        fitting = fitting ? fitting : block;
        compared++;
    }
    return fitting;
}

struct block *cache_take(struct context *context, uint64_t mapped, uint64_t size)
{
    struct block *block = find_ready(cache_of(context), mapped, size);
    if (!block) {
        collect_events(context);
        block = find_ready(cache_of(context), mapped, size);
    }
    if (block)
        remove_block(block);
    return block;
}

static void unmap_ready(struct block *block)
{
    remove_block(block);
    block_unmap(block);
}

void cache_shrink(struct context *context, uint64_t most_bytes, bool may_wait)
{
    struct cache *cache = cache_of(context);
    if (context->cached_bytes <= most_bytes || kernels_are_captured())
        return;
    collect_events(context);
    /* Waiting makes them all fit for reuse, which beats unmapping those that are in demand. */
    if (cache->oldest_pending && may_wait)
        cache_wait(context);
    else if (cache->frees)
        record_events(context);
    while (context->cached_bytes > most_bytes && cache->oldest != cache->oldest_pending)
        unmap_ready(cache->oldest);
}

void cache_evict(struct block *block)
{
    if (block->state == BLOCK_PENDING)
        cache_wait(block->context);
    if (block->state == BLOCK_READY)
        unmap_ready(block);
}

void cache_forget(struct context *context)
{
    memset(cache_of(context), 0, sizeof(struct cache));
    for (const struct context *owner = contexts; owner < contexts + MOST_CONTEXTS; owner++)
        for (int i = 0; owner->handle && i < EVENT_COUNT; i++)
            cache_of(owner)->events[i][context - contexts] = NULL;
}
