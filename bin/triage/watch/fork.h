#ifndef TRIAGE_WATCH_FORK_H
#define TRIAGE_WATCH_FORK_H

#include <stddef.h>

/* pthread_atfork itself is in a static part of glibc, which this library is not linked with. */
static inline void call_in_forked_child(void (*handler)(void))
{
    extern int __register_atfork(void (*before)(void), void (*in_parent)(void),
                                 void (*in_child)(void), void *library);
    __register_atfork(NULL, NULL, handler, NULL);
}

#endif
