/* The state and the counters of a process or a thread. Anyone may read all but the bytes. */
#ifndef TRIAGE_SOURCES_PROCESS_TASK_H
#define TRIAGE_SOURCES_PROCESS_TASK_H

#include "proc.h"

#include <stdint.h>

struct task {
    pid_t id, parent;
    const char *name;
    char state;        /* as ps shows it; 0 if the task has gone */
    long long started; /* in clock ticks since the boot */
    long long cpu_ms, system_ms, children_cpu_ms;
    bool has_lost_main_thread; /* its other threads live on */
    /* Only task_read_all sets the rest. */
    pid_t inner_id; /* in its own container */
    uid_t user;
    long long queued_ms; /* ready to run, without a core */
    long long sleeps, bytes_read, bytes_written;
};

/* With a thread of 0, these read the whole process. */
struct task task_read(pid_t process, pid_t thread);
struct task task_read_all(pid_t process, pid_t thread);
/* Its number, if it has no name. */
const char *user_name(uid_t user);
struct pids task_ids(pid_t process);
struct pids all_processes(void);

/* What a thread that is not running waits in. */
struct blocked_call {
    const char *name;    /* "" if it runs or may not be read, and "other" for a rare call */
    const char *file;    /* that the call was given, or "" */
    const char *channel; /* the kernel's function, or "" */
    /* Linux resumes it unseen after a stop. Others can fail with EINTR, or return short. */
    bool is_resumed;
    uint64_t stack_pointer, program_counter; /* 0 if not known */
};

struct blocked_call task_call(pid_t process, pid_t thread);
/* Reading a process's variables or mappings hangs for as long as the driver holds its memory. */
bool task_memory_is_readable(const struct task *task);

#endif
