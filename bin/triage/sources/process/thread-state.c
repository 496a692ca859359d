#include "thread-state.h"

#include "task.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc 2.17 has neither. */
enum { SEIZE = 0x4206, INTERRUPT = 0x4207 };

static long trace(int request, pid_t thread, uintptr_t address, uintptr_t data)
{
    return ptrace(request, thread, address, data);
}

static void copy_stack(const struct process_memory *memory, struct thread_state *state)
{
    ssize_t size = pread(memory->file, state->stack, sizeof state->stack,
                         (off_t)state->registers[STACK_REGISTER]);
    state->stack_size = size > 0 ? (size_t)size : 0;
}

static bool copy_registers(pid_t thread, struct thread_state *state)
{
    struct user_regs_struct r;
    struct iovec place = {&r, sizeof r};
    if (trace(PTRACE_GETREGSET, thread, NT_PRSTATUS, (uintptr_t)&place) != 0 ||
        place.iov_len != sizeof r)
        return false;
#if defined(__x86_64__)
    const uint64_t in_order[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                 r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    memcpy(state->registers, in_order, sizeof in_order);
    state->program_counter = r.rip;
    /* It had just entered a call that the stop has cut short. This makes Linux repeat the call. */
    enum { RESTART_UNLESS_HANDLED = 514 };
    if ((long long)r.orig_rax >= 0 && (long long)r.rax == -EINTR) {
        r.rax = (unsigned long long)-RESTART_UNLESS_HANDLED;
        trace(PTRACE_SETREGSET, thread, NT_PRSTATUS, (uintptr_t)&place);
    }
    return true;
#elif defined(__aarch64__)
    memcpy(state->registers, r.regs, sizeof r.regs);
    state->registers[STACK_REGISTER] = r.sp;
    state->program_counter = r.pc;
    return true;
#else
    return false;
#endif
}

/* It runs in a process of its own, whose end lets the thread go. Returns 0 or an errno. */
static int hold_and_copy(const struct process_memory *memory, pid_t thread,
                         struct thread_state *state)
{
    sigset_t all_but_alarm;
    sigfillset(&all_but_alarm);
    sigdelset(&all_but_alarm, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &all_but_alarm, NULL);
    memset(state->stack, 0, sizeof state->stack);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, LONGEST_HOLD_MS * 1000L}}, NULL);
    if (trace(SEIZE, thread, 0, 0) != 0 || trace(INTERRUPT, thread, 0, 0) != 0)
        return errno;
    /* A signal that the thread has stopped for is lost if its stop is consumed and we then die. */
    siginfo_t info;
    if (waitid(P_PID, (id_t)thread, &info, WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0 ||
        info.si_code != CLD_TRAPPED)
        return ESRCH;
    state->has_all_registers = copy_registers(thread, state);
    if (state->has_all_registers)
        copy_stack(memory, state);
    bool is_for_a_signal = info.si_status >> 8 == 0;
    trace(PTRACE_DETACH, thread, 0, is_for_a_signal ? (uintptr_t)info.si_status : 0);
    return state->has_all_registers ? 0 : ENOTSUP;
}

static void copy_by_stopping(const struct process_memory *memory, pid_t thread,
                             struct thread_state *state)
{
    struct thread_state *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t holder = shared == MAP_FAILED ? -1 : fork();
    if (holder == 0)
        _exit(hold_and_copy(memory, thread, shared));
    int status = 0;
    if (holder < 0 || waitpid(holder, &status, 0) != holder)
        state->problem = strerror(errno);
    else if (!WIFEXITED(status))
        state->problem = "the thread did not stop in time";
    else if (WEXITSTATUS(status))
        state->problem = why_refused(memory->pid, WEXITSTATUS(status));
    else
        *state = *shared;
    if (shared != MAP_FAILED)
        munmap(shared, sizeof *shared);
}

struct thread_state *thread_state_copy(const struct process_memory *memory, pid_t thread,
                                       bool is_spinning)
{
    struct thread_state *state = pool_alloc(sizeof *state);
    if (memory->file < 0) {
        state->problem = why_refused(memory->pid, memory->error);
        return state;
    }
    struct blocked_call call = task_call(memory->pid, thread);
    char letter = task_read(memory->pid, thread).state;
    if ((letter == 'S' && call.is_resumed) || (letter == 'R' && is_spinning)) {
        copy_by_stopping(memory, thread, state);
    } else if (call.stack_pointer) {
        state->registers[STACK_REGISTER] = call.stack_pointer;
        state->program_counter = call.program_counter;
        copy_stack(memory, state);
    } else {
        state->problem = memory->error ? why_refused(memory->pid, memory->error)
                                       : "the thread is running, and was not interrupted";
    }
    return state;
}
