#include "helpers.h"

#include "base/clock.h"
#include "base/pool.h"
#include "base/resources.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum { STACK_BYTES = 1 << 20, NANOSECONDS_A_SECOND = 1000000000 };
static const double longest_poll_seconds = 50e-6;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t task_offered = PTHREAD_COND_INITIALIZER;
static pthread_cond_t helper_finished = PTHREAD_COND_INITIALIZER;
static struct task *tasks;
static int open_seats;
/* A helper that is still starting counts as idle. Only a rise may happen outside the lock. */
static atomic_int idle_helpers;

static struct timespec idle_deadline(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += HELPER_IDLE_MILLISECONDS * 1000000L;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_A_SECOND;
    deadline.tv_nsec %= NANOSECONDS_A_SECOND;
    return deadline;
}

/* Sleeps until a task has a seat. NULL if none has by the end of the idle time. */
static struct task *await_task(void)
{
    struct timespec deadline = idle_deadline();
    while (!open_seats && pthread_cond_timedwait(&task_offered, &lock, &deadline) != ETIMEDOUT)
        continue;
    struct task *task = tasks;
    while (task && !task->seats)
        task = task->next;
    return task;
}

static void *help(void *unused)
{
    pthread_setname_np(pthread_self(), "cuvet-helper");
    struct placement placement;
    placement_read(&placement);
    pthread_mutex_lock(&lock);
    for (struct task *task; (task = await_task());) {
        open_seats--;
        idle_helpers--;
        task->seats--;
        task->working++;
        pthread_mutex_unlock(&lock);
        placement_adopt(&placement, &task->callers_placement);
        task->work(task->argument);
        /* Idle first, or the caller's next offer would start another helper. */
        idle_helpers++;
        bool was_last = --task->working == 0;
        pthread_mutex_lock(&lock);
        if (was_last)
            pthread_cond_broadcast(&helper_finished);
    }
    idle_helpers--;
    pthread_mutex_unlock(&lock);
    return unused;
}

/* Returns how many it could start. */
static int start_helpers(int wanted)
{
    /* They inherit the mask. A fault in the caller's buffer must still reach its handler. */
    sigset_t blocked, callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int started = 0;
    for (pthread_t thread; started < wanted && !pthread_create(&thread, &attributes, help, NULL);)
        started++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started;
}

bool helpers_offer(struct task *task, int seats)
{
    placement_read(&task->callers_placement);
    pthread_mutex_lock(&lock);
    task->seats = seats;
    task->working = 0;
    task->next = tasks;
    tasks = task;
    open_seats += seats;
    int idle = idle_helpers, missing = open_seats > idle ? open_seats - idle : 0;
    int available = atomic_fetch_add(&idle_helpers, missing) + missing;
    pthread_mutex_unlock(&lock);
    if (seats)
        pthread_cond_broadcast(&task_offered);

    /* Outside the lock, so that the first helpers are at work while the last are started. */
    int unstarted = missing ? missing - start_helpers(missing) : 0;
    if (unstarted) {
        pthread_mutex_lock(&lock);
        idle_helpers -= unstarted;
        pthread_mutex_unlock(&lock);
    }
    return available > unstarted;
}

/*
 * Waking from a sleep would add a sixth to a copy of 4 MiB, so it polls first. A helper that takes
 * longer has probably lost its core, and sleeping gives it this one.
 */
static void await_helpers(struct task *task)
{
    double deadline = clock_seconds() + longest_poll_seconds;
    while (task->working && clock_seconds() < deadline)
        sched_yield();
    if (!task->working)
        return;
    /* Cancelled in the wait, this thread would leave its helpers working on a dead stack. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    while (task->working)
        pthread_cond_wait(&helper_finished, &lock);
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
}

void helpers_withdraw(struct task *task)
{
    pthread_mutex_lock(&lock);
    struct task **link = &tasks;
    while (*link != task)
        link = &(*link)->next;
    *link = task->next;
    open_seats -= task->seats;
    pthread_mutex_unlock(&lock);
    await_helpers(task);
}

int helpers_usable_cores(void)
{
    /* The quota takes several files to read, which would show in a copy of a few MiB. */
    static atomic_int quota;
    static _Atomic time_t read_at;
    time_t now = time(NULL);
    if (now != read_at || !quota) {
        POOL_SCOPE;
        quota = cgroup_cores(CGROUP_MEMBERSHIP, CGROUP_MOUNT);
        read_at = now;
    }
    int cores = affinity_cores(), limit = quota;
    return cores < limit ? cores : limit;
}
