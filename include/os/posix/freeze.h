/* Holds processes still, so that a helper can read their stacks.
 *
 * rtest attaches itself, since Yama admits only an ancestor. It takes just the registers, and opens
 * the memory. Reading that can block on a process that is stuck in a driver, so the helper does.
 * Only for a sample does rtest copy a little of it, from a process that is not stuck. */
#ifndef RTEST_OS_POSIX_FREEZE_H
#define RTEST_OS_POSIX_FREEZE_H

#include <stdint.h>

#include "os/process_tree.h"

enum {
    MOST_REGISTERS = 32
};

/* A thread that has stopped on its way to die of a signal. Zeroed, there is none. */
struct crash {
    process_id process;
    process_id thread;
    int signal;
    bool was_raised; /* by the program, and not by the processor */
};

struct frozen_thread {
    process_id id;
    bool is_attached;
    bool has_stopped; /* so that all its registers are known */
    bool is_held;     /* it has not been let go since */
    int signal;       /* that it was about to get, or 0 */

    /* As DWARF numbers them. Of a thread that did not stop, only the stack pointer is known. */
    uint64_t registers[MOST_REGISTERS];
    uint64_t counter;  /* 0 if that is unknown too */
    const char *sleep; /* then the kernel's function in which it sleeps, or NULL */

    /* Of a sample: a copy of the innermost part of its stack, which may be empty. */
    uint64_t stack_start;
    size_t stack_size;
    const char *stack;
};

struct frozen_process {
    process_id id;
    int memory;            /* a descriptor, or -1 */
    bool may_block_reader; /* a thread may be stuck in a driver, with the lock of that memory */
    VEC(struct frozen_thread) threads;
};

struct frozen {
    VEC(struct frozen_process) processes;
    struct crash crash;
    const char *refusal; /* why the system did not let rtest attach to one, or NULL */
};

/* Of this processor: how many of the registers are used, and the number of the stack pointer. */
extern const unsigned FREEZE_REGISTERS;
extern const unsigned FREEZE_STACK_POINTER;

/* It waits only a moment for threads that cannot stop. The thread of a crash comes first. */
struct frozen freeze(struct arena *arena, const member_list *members, struct crash crash);

/* For a test that may yet pass, and so must lose no time. Each thread goes on as soon as its
 * registers and the innermost part of its stack are copied, so none is held when this returns. A
 * thread in a wait that would start all over is not stopped at all. */
struct frozen freeze_sample(struct arena *arena, const member_list *members);

/* Why rtest is not attached to a thread, although it has tried. NULL if it is, or if that is gone.
 */
const char *freeze_refusal(struct arena *arena, process_id thread);

/* Lets them go on, and leaves `frozen` empty. */
void freeze_release(struct frozen *frozen);

/* Tracing makes calls such as epoll_wait fail in a stopped thread. This has the call made again. */
void freeze_hide_interruption(process_id thread);

/* A call through a bad pointer leaves no frame. This takes the thread back to that call. */
void freeze_undo_call(const struct frozen_process *process, struct frozen_thread *thread);

/* Whether all the bytes could be read. What a sample has copied is read from that copy. */
bool freeze_read(const struct frozen_process *process, uint64_t address, void *out, size_t size);

#endif
