#include "os/posix/freeze.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/hold.h"
#include "os/posix/process_tree.h"

#define TRACER_FIELD "\nTracerPid:\t"

static const double PATIENCE = 0.2;
static const double RECHECK = 0.0005;

enum {
    /* The bytes of a stack that a sample copies. Frames further out seldom change, so they can be
     * read while the thread runs. */
    SAMPLED_STACK = 64 * 1024,
    RED_ZONE = 128, /* below the stack pointer, where a function may keep data too */
};

#if defined(__x86_64__)

const unsigned FREEZE_REGISTERS = 17;
const unsigned FREEZE_STACK_POINTER = 7;

static void read_registers(struct frozen_thread *thread)
{
    struct user_regs_struct r = {0};
    ptrace(PTRACE_GETREGSET, thread->id, (long)NT_PRSTATUS, &(struct iovec){&r, sizeof r});
    const uint64_t values[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                               r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    memcpy(thread->registers, values, sizeof values);
    thread->counter = r.rip;
}

static uint64_t pop_return_address(const struct frozen_process *process, uint64_t *registers)
{
    uint64_t address = 0;
    freeze_read(process, registers[FREEZE_STACK_POINTER], &address, sizeof address);
    registers[FREEZE_STACK_POINTER] += sizeof address;
    return address;
}

#elif defined(__aarch64__)

const unsigned FREEZE_REGISTERS = 32;
const unsigned FREEZE_STACK_POINTER = 31;

static void read_registers(struct frozen_thread *thread)
{
    struct user_regs_struct r = {0};
    ptrace(PTRACE_GETREGSET, thread->id, (long)NT_PRSTATUS, &(struct iovec){&r, sizeof r});
    memcpy(thread->registers, r.regs, sizeof r.regs);
    thread->registers[FREEZE_STACK_POINTER] = r.sp;
    thread->counter = r.pc;
}

static uint64_t pop_return_address(const struct frozen_process *process, uint64_t *registers)
{
    (void)process;
    return registers[30];
}

#else

const unsigned FREEZE_REGISTERS = 0;
const unsigned FREEZE_STACK_POINTER = 0;

static void read_registers(struct frozen_thread *thread)
{
    (void)thread;
}

static uint64_t pop_return_address(const struct frozen_process *process, uint64_t *registers)
{
    (void)process, (void)registers;
    return 0;
}

#endif

bool freeze_read(const struct frozen_process *process, uint64_t address, void *out, size_t size)
{
    VEC_EACH (thread, &process->threads) {
        uint64_t offset = address - thread->stack_start;
        if (offset < thread->stack_size && size <= thread->stack_size - offset) {
            memcpy(out, thread->stack + offset, size);
            return true;
        }
    }
    return pread(process->memory, out, size, (off_t)address) == (ssize_t)size;
}

void freeze_undo_call(const struct frozen_process *process, struct frozen_thread *thread)
{
    uint64_t address = pop_return_address(process, thread->registers);
    thread->counter = address > 0 ? address - 1 : thread->counter;
}

void freeze_hide_interruption(pid_t thread)
{
#ifdef __x86_64__
    /* The kernel's own code for a call that it makes again, unless a handler runs. */
    static const long long RESTART = -514;
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, thread, 0L, &registers) != 0 || (long long)registers.orig_rax < 0 ||
        (long long)registers.rax != -EINTR)
        return;
    registers.rax = (unsigned long long)RESTART;
    ptrace(PTRACE_SETREGS, thread, 0L, &registers);
#else
    (void)thread;
#endif
}

const char *freeze_refusal(struct arena *arena, pid_t thread)
{
    const char *scope = fs_read_or_null(arena, "/proc/sys/kernel/yama/ptrace_scope");
    const char *status = fs_read_or_null(arena, str_format(arena, "/proc/%d/status", thread));
    const char *field = status ? strstr(status, TRACER_FIELD) : NULL;
    int tracer = field ? number_leading(field + strlen(TRACER_FIELD)) : 0;
    if (!field || tracer == getpid())
        return NULL;
    if (tracer != 0)
        return "a debugger or a tracer is attached to the test already";
    if (scope && number_leading(scope) > 1)
        return "kernel.yama.ptrace_scope is above 1";
    return "the system refuses ptrace; a container may need --cap-add=SYS_PTRACE";
}

/* A thread that rtest traces cannot be seized again, but it can be interrupted. */
static void attach(struct arena *arena, struct frozen *frozen, struct frozen_thread *thread)
{
    ptrace(PTRACE_SEIZE, thread->id, 0L, 0L);
    thread->is_attached = ptrace(PTRACE_INTERRUPT, thread->id, 0L, 0L) == 0;
    if (!thread->is_attached && !frozen->refusal && process_tree_lives(thread->id))
        frozen->refusal = freeze_refusal(arena, thread->id);
}

/* The file `syscall` starts with the number of the call. */
static bool is_in_fragile_wait(struct arena *arena, pid_t thread)
{
    static const long fragile[] = {
        SYS_epoll_pwait,  SYS_rt_sigtimedwait, SYS_semtimedop, SYS_io_getevents,
#ifdef SYS_epoll_wait
        SYS_epoll_wait,
#endif
#ifdef SYS_epoll_pwait2
        SYS_epoll_pwait2,
#endif
    };
    const char *call = fs_read_or_null(arena, str_format(arena, "/proc/%d/syscall", thread));
    for (size_t i = 0; call && i < COUNT_OF(fragile); i++)
        if (number_leading(call) == fragile[i])
            return true;
    return false;
}

static void add_process(struct arena *arena, struct frozen *frozen, pid_t pid)
{
    const struct crash *crash = &frozen->crash;
    struct frozen_process process = {
        pid, .memory = open(str_format(arena, "/proc/%d/mem", pid), O_RDONLY | O_CLOEXEC)};
    if (crash->process == pid)
        VEC_PUSH(arena, &process.threads,
                 (struct frozen_thread){crash->thread, .is_attached = true, .has_stopped = true,
                                        .is_held = true, .signal = crash->signal});
    str_list names = fs_list(arena, str_format(arena, "/proc/%d/task", pid));
    str_list_sort_natural(&names);
    VEC_EACH (name, &names) {
        const struct frozen_thread thread = {.id = number_leading(*name)};
        if (thread.id == crash->thread || process.threads.count == MOST_THREADS)
            continue;
        process.may_block_reader |= process_tree_is_uninterruptible(thread.id);
        VEC_PUSH(arena, &process.threads, thread);
    }
    VEC_PUSH(arena, &frozen->processes, process);
}

/* Returns whether it has yet to stop. It leaves an exit for the supervisor to collect. */
static bool poll_stop(struct frozen_thread *thread)
{
    siginfo_t info = {0};
    if (!thread->is_attached || thread->has_stopped ||
        waitid(P_PID, (id_t)thread->id, &info, WSTOPPED | WNOHANG | __WALL) != 0)
        return false;
    thread->has_stopped = thread->is_held = info.si_pid != 0;
    /* The higher bits tell of an event, which is no signal. */
    thread->signal = info.si_status < NSIG ? info.si_status : 0;
    return !thread->has_stopped;
}

/* The file `syscall` ends with the stack pointer and the program counter. */
static void read_sleeper(struct arena *arena, struct frozen_thread *thread)
{
    const char *call = fs_read_or_null(arena, str_format(arena, "/proc/%d/syscall", thread->id));
    const char *sleep = fs_read_or_null(arena, str_format(arena, "/proc/%d/wchan", thread->id));
    const str_list words = str_split(arena, str_or(call, ""), WHITE_SPACE);
    thread->sleep = str_is_empty(sleep) || str_is_digit(*sleep) ? NULL : sleep;
    if (words.count < 3)
        return;
    thread->registers[FREEZE_STACK_POINTER] = strtoull(words.items[words.count - 2], NULL, 16);
    thread->counter = strtoull(words.items[words.count - 1], NULL, 16);
}

/* A thread that stops only later is let go by os/tracer.c. */
static void release_thread(struct frozen_thread *thread)
{
    if (!thread->is_held)
        return;
    freeze_hide_interruption(thread->id);
    ptrace(PTRACE_DETACH, thread->id, 0L, (long)thread->signal);
    thread->is_held = false;
}

static void copy_stack(struct arena *arena, int memory, struct frozen_thread *thread)
{
    char bytes[SAMPLED_STACK];
    thread->stack_start = thread->registers[FREEZE_STACK_POINTER] - RED_ZONE;
    ssize_t size = pread(memory, bytes, sizeof bytes, (off_t)thread->stack_start);
    thread->stack_size = (size_t)MAX(size, 0);
    thread->stack = arena_copy(arena, bytes, thread->stack_size);
}

/* Reads the threads that have stopped. Returns whether any has yet to. */
static bool read_stopped(struct arena *arena, struct frozen_process *process, bool is_sample)
{
    bool is_waiting = false;
    VEC_EACH (thread, &process->threads) {
        is_waiting |= poll_stop(thread);
        if (!thread->is_held)
            continue;
        read_registers(thread);
        if (is_sample && !process->may_block_reader)
            copy_stack(arena, process->memory, thread);
        if (is_sample)
            release_thread(thread);
    }
    return is_waiting;
}

static struct frozen stop_and_read(struct arena *arena, const member_list *members,
                                   struct crash crash, bool is_sample)
{
    struct frozen frozen = {
        .crash = crash,
        .refusal = FREEZE_REGISTERS == 0 ? "rtest reads them only on x86-64 and AArch64" : NULL};
    for (size_t i = 0; i < MIN(members->count, MOST_PROCESSES); i++)
        add_process(arena, &frozen, members->items[i].pid);
    VEC_EACH (process, &frozen.processes)
        VEC_EACH (thread, &process->threads)
            if (!thread->is_attached && !(is_sample && is_in_fragile_wait(arena, thread->id)))
                attach(arena, &frozen, thread);
    for (double deadline = clock_now() + PATIENCE;; clock_sleep(RECHECK)) {
        bool is_waiting = false;
        VEC_EACH (process, &frozen.processes)
            is_waiting |= read_stopped(arena, process, is_sample);
        if (!is_waiting || clock_now() >= deadline)
            break;
    }
    VEC_EACH (process, &frozen.processes)
        VEC_EACH (thread, &process->threads)
            if (!thread->has_stopped)
                read_sleeper(arena, thread);
    return frozen;
}

struct frozen freeze(struct arena *arena, const member_list *members, struct crash crash)
{
    return stop_and_read(arena, members, crash, false);
}

struct frozen freeze_sample(struct arena *arena, const member_list *members)
{
    return stop_and_read(arena, members, (struct crash){0}, true);
}

void freeze_release(struct frozen *frozen)
{
    VEC_EACH (process, &frozen->processes) {
        VEC_EACH (thread, &process->threads)
            release_thread(thread);
        if (process->memory >= 0)
            close(process->memory);
    }
    frozen->processes.count = 0;
}
