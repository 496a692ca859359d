#include "pool.h"

#include <stdint.h>
#include <stdlib.h>

struct pool_block {
    struct pool_block *older;
    max_align_t memory[];
};

static _Thread_local struct pool_mark pool;
void (*pool_on_failure)(void);

void pool_note_failure(void)
{
    pool.has_failed = true;
    if (pool_on_failure)
        pool_on_failure();
}

void *pool_alloc(size_t bytes)
{
    struct pool_block *block = bytes < PTRDIFF_MAX / 2 ? calloc(1, sizeof *block + bytes) : NULL;
    if (!block) {
        pool_note_failure();
        return NULL;
    }
    block->older = pool.newest;
    pool.newest = block;
    return block->memory;
}

bool pool_has_failed(void)
{
    return pool.has_failed;
}

struct pool_mark pool_mark(void)
{
    return pool;
}

void pool_release(const struct pool_mark *mark)
{
    while (pool.newest != mark->newest) {
        struct pool_block *block = pool.newest;
        pool.newest = block->older;
        free(block);
    }
    pool.has_failed = mark->has_failed;
}

void pool_adopt(const struct pool_mark *mark)
{
    pool.has_failed |= mark->has_failed;
    for (struct pool_block *block = mark->newest, *older; block; block = older) {
        older = block->older;
        block->older = pool.newest;
        pool.newest = block;
    }
}
