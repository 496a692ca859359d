/* Work that a thread does meanwhile. If none can be started, it is done when it is awaited. */
#ifndef SOURCES_PYTHON_BACKGROUND_H
#define SOURCES_PYTHON_BACKGROUND_H

#include "base/pool.h"

#include <pthread.h>

struct background {
    void (*work)(void *argument);
    void *argument;
    pthread_t thread;
    bool has_thread;
    struct pool_mark allocated;
};

/* It must stay in place until it is finished. */
void background_start(struct background *background, void (*work)(void *), void *argument);
/* Waits for the work. What that has allocated is then in the caller's pool. */
void background_finish(struct background *background);

#endif
