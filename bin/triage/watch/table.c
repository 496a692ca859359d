#include "table.h"

#include "fork.h"

#include <pthread.h>

/* It is recursive, since a signal's handler may call exit, and the runtime then calls the driver.
 */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void table_lock(void)
{
    pthread_mutex_lock(&lock);
}

void table_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* The thread that held the lock does not exist in a forked child. */
static void free_lock(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    call_in_forked_child(free_lock);
}
