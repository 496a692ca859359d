#include "task.h"

#include "base/files.h"
#include "catalog/waits.h"

#include <dirent.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *task_file(pid_t process, pid_t thread, const char *name)
{
    char text[4096];
    const char *path = thread ? text_format("/proc/%d/task/%d/%s", process, thread, name)
                              : text_format("/proc/%d/%s", process, name);
    return file_read(path, text, sizeof text) > 0 ? text_copy(text) : "";
}

struct task task_read(pid_t process, pid_t thread)
{
    struct task task = {.id = thread ? thread : process, .name = ""};
    const char *line = task_file(process, thread, "stat");
    const char *open = strchr(line, '('), *close = strrchr(line, ')');
    long long user, system, children_user, children_system, threads,
        tick_ms = 1000 / sysconf(_SC_CLK_TCK);
    if (!open || !close ||
        sscanf(
            close,
            ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld %lld %lld %lld %*s %*s %lld %*s %lld",
            &task.state, &task.parent, &user, &system, &children_user, &children_system, &threads,
            &task.started) != 8)
        return (struct task){.id = task.id, .name = ""};
    task.name = text_format("%.*s", (int)(close - open - 1), open + 1);
    task.cpu_ms = (user + system) * tick_ms;
    task.system_ms = system * tick_ms;
    task.has_lost_main_thread = !thread && task.state == 'Z' && threads > 1;
    if (task.has_lost_main_thread)
        task.state = 'S';
    task.children_cpu_ms = (children_user + children_system) * tick_ms;
    return task;
}

static long long number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

struct task task_read_all(pid_t process, pid_t thread)
{
    struct task task = task_read(process, thread);
    const char *status = task_file(process, thread, "status"),
               *io = task_file(process, thread, "io");
    const char *ids = strstr(status, "\nNSpid:"), *ids_end = ids ? strchrnul(ids + 1, '\n') : NULL;
    const char *last_id = ids ? memrchr(ids, '\t', (size_t)(ids_end - ids)) : NULL;
    task.inner_id = last_id ? (pid_t)strtol(last_id, NULL, 10) : task.id;
    task.user = (uid_t)number_after(status, "\nUid:");
    task.sleeps = number_after(status, "\nvoluntary_ctxt_switches:");
    task.queued_ms = number_after(task_file(process, thread, "schedstat"), " ") / 1000000;
    task.bytes_read = number_after(io, "rchar:");
    task.bytes_written = number_after(io, "wchar:");
    return task;
}

const char *user_name(uid_t user)
{
    const struct passwd *account = getpwuid(user);
    return account ? text_copy(account->pw_name) : text_format("%u", user);
}

static struct pids numbers_in(const char *path)
{
    struct pids ids = {0};
    DIR *directory = opendir(path);
    if (!directory)
        return ids;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            ARRAY_ADD(ids, id);
    }
    closedir(directory);
    return ids;
}

struct pids task_ids(pid_t process)
{
    return numbers_in(text_format("/proc/%d/task", process));
}

struct pids all_processes(void)
{
    return numbers_in("/proc");
}

enum { RESUMED = 1, TAKES_FILE = 2 };

static const struct {
    long number;
    const char *name;
    int traits;
} calls[] = {
    {SYS_futex, "futex", RESUMED},
    {SYS_nanosleep, "sleep", RESUMED},
    {SYS_clock_nanosleep, "sleep", RESUMED},
    {SYS_restart_syscall, "other", RESUMED},
    {SYS_ppoll, "poll", RESUMED},
    {SYS_pselect6, "select", RESUMED},
    {SYS_wait4, "wait", RESUMED},
    {SYS_waitid, "wait", RESUMED},
    {SYS_flock, "flock", RESUMED | TAKES_FILE},
    {SYS_fcntl, "flock", TAKES_FILE},
    {SYS_epoll_pwait, "poll", 0},
    {SYS_read, "read", TAKES_FILE},
    {SYS_readv, "read", TAKES_FILE},
    {SYS_pread64, "read", TAKES_FILE},
    {SYS_write, "write", TAKES_FILE},
    {SYS_writev, "write", TAKES_FILE},
    {SYS_fsync, "write", TAKES_FILE},
    {SYS_ioctl, "ioctl", TAKES_FILE},
    {SYS_openat, "open", 0},
    {SYS_recvfrom, "receive", 0},
    {SYS_recvmsg, "receive", 0},
    {SYS_connect, "connect", 0},
    {SYS_accept, "accept", 0},
    {SYS_accept4, "accept", 0},
#ifdef SYS_poll /* ARM has only the newer calls. */
    {SYS_poll, "poll", RESUMED},
    {SYS_select, "select", RESUMED},
    {SYS_pause, "sleep", RESUMED},
    {SYS_epoll_wait, "poll", 0},
#endif
};

struct blocked_call task_call(pid_t process, pid_t thread)
{
    const char *channel = task_file(process, thread, "wchan");
    struct blocked_call call = {"", "", text_equals(channel, "0") ? "" : channel, false, 0, 0};
    struct strings words = text_split(task_file(process, thread, "syscall"), " ");
    if (words.count < 3)
        return call;
    call.stack_pointer = strtoull(words.items[words.count - 2], NULL, 16);
    call.program_counter = strtoull(words.items[words.count - 1], NULL, 16);
    call.name = "other";
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].number != strtol(words.items[0], NULL, 10))
            continue;
        call.name = calls[i].name;
        call.is_resumed = calls[i].traits & RESUMED;
        if (calls[i].traits & TAKES_FILE)
            call.file =
                process_link(process, text_format("fd/%ld", strtol(words.items[1], NULL, 16)));
    }
    return call;
}

bool task_memory_is_readable(const struct task *task)
{
    return task->state != 'D' || wait_of_channel(task_call(task->id, 0).channel) != WAIT_FOR_DRIVER;
}
