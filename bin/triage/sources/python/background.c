#include "background.h"

#include <sys/resource.h>

static void *run(void *argument)
{
    struct background *background = argument;
    background->work(background->argument);
    background->allocated = pool_mark();
    return NULL;
}

void background_start(struct background *background, void (*work)(void *), void *argument)
{
    *background = (struct background){.work = work, .argument = argument};
    /* glibc reserves 64 MiB of addresses for each thread's heap, which ulimit -v may not spare. */
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur == RLIM_INFINITY)
        background->has_thread = pthread_create(&background->thread, NULL, run, background) == 0;
}

void background_finish(struct background *background)
{
    if (!background->has_thread) {
        background->work(background->argument);
        return;
    }
    pthread_join(background->thread, NULL);
    pool_adopt(&background->allocated);
}
