/* Holds processes still, so that a helper can read their stacks.
 *
 * rtest attaches itself, since Yama admits only an ancestor. It takes just the registers, and opens
 * the memory. Reading that can block on a process that is stuck in a driver, so the helper does. */
#ifndef RTEST_OS_FREEZE_H
#define RTEST_OS_FREEZE_H

#include <stdint.h>

#include "os/process_tree.h"

enum {
    MOST_REGISTERS = 32
};

/* A thread that has stopped on its way to die of a signal. Zeroed, there is none. */
struct crash {
    pid_t process;
    pid_t thread;
    int signal;
    bool was_raised; /* by the program, and not by the processor */
};

struct frozen_thread {
    pid_t id;
    bool is_attached;
    bool is_stopped;
    int signal; /* that it was about to get, or 0 */

    /* As DWARF numbers them. Of a thread that did not stop, only the stack pointer is known. */
    uint64_t registers[MOST_REGISTERS];
    uint64_t counter;  /* 0 if that is unknown too */
    const char *sleep; /* then the kernel's function in which it sleeps, or NULL */
};

struct frozen_process {
    pid_t id;
    int memory; /* a descriptor, or -1 */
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

/* It waits only a moment for threads that cannot stop. The thread of a crash comes first. With
 * `is_gentle` it does not stop a thread in a wait that would then start all over. */
struct frozen freeze(struct arena *arena, const member_list *members, struct crash crash,
                     bool is_gentle);

/* Why rtest is not attached to a thread, although it has tried. NULL if it is, or if that is gone.
 */
const char *freeze_refusal(struct arena *arena, pid_t thread);

/* Lets them go on, and leaves `frozen` empty. */
void freeze_release(struct frozen *frozen);

/* Tracing makes calls such as epoll_wait fail in a stopped thread. This has the call made again. */
void freeze_hide_interruption(pid_t thread);

/* A call through a bad pointer leaves no frame. This takes the thread back to that call. */
void freeze_undo_call(const struct frozen_process *process, struct frozen_thread *thread);

/* Whether all the bytes could be read. */
bool freeze_read(const struct frozen_process *process, uint64_t address, void *out, size_t size);

#endif
