/*
 * Temporary memory, so that strings and arrays can grow without an owner for each. Every thread has
 * its own pool. What is allocated outside any POOL_SCOPE lasts as long as the process.
 */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed memory. NULL if there is none, which pool_has_failed then reports. */
void *pool_alloc(size_t bytes);
/* Counts another allocator's failure as the pool's own. */
void pool_note_failure(void);
/* Whether an allocation has failed, outside the scopes that have ended. */
bool pool_has_failed(void);
/* A command that would rather exit than go on without memory sets this. */
extern void (*pool_on_failure)(void);

struct pool_mark {
    struct pool_block *newest;
    bool has_failed;
};

struct pool_mark pool_mark(void);
/* Frees everything that was allocated since the mark. */
void pool_release(const struct pool_mark *mark);
/* Takes over the pool of a thread that has ended, from the last mark that it made. */
void pool_adopt(const struct pool_mark *mark);

/*
 * Frees, when the enclosing block ends, everything that was allocated in it. An array from outside
 * the block must not grow inside it.
 */
#define POOL_SCOPE                                                                                 \
    __attribute__((cleanup(pool_release), unused)) const struct pool_mark pool_scope = pool_mark()

#endif
