/* Starts programs and watches them from one loop.
 *
 * Each gets a process group of its own, on Windows in a job object, and one pipe for both output
 * streams. A process is over when it has exited and its pipe has closed; whatever holds the pipe
 * for longer is ended. */
#ifndef RTEST_OS_PROCESS_H
#define RTEST_OS_PROCESS_H

#include "base/error.h"
#include "base/lines.h"
#include "os/ending.h"
#include "os/loopback.h"
#include "os/process_tree.h"

/* Seconds: for the pipe to close after the exit; and for a process to be gone once it is ended,
 * which one that is stuck in a GPU's driver never is. */
#define PROCESS_LINGER 0.5
#define PROCESS_KILL_GRACE 1.0

struct crash;
struct watch_request;

struct launch {
    const char *path;
    str_list argv;
    str_list env;
    const char *directory;
    bool inherit_stdin; /* unless it is a terminal, which would stop a background group */
    bool discard_stderr;
    bool outlasts_signals; /* tool_run lets it finish although rtest is asked to stop */
    const char
        *traced; /* the program whose crash is to be caught, or NULL; needs the handler `crashed` */
    const struct watch_request *watched; /* or NULL */
};

/* What a process and its descendants held of the GPUs at one moment. */
struct gpu_use {
    double time;
    size_t memory; /* MiB */
    int busy;      /* as in struct gpu_client; negative if others' processes have a part in that */
};

/* Handlers may start and stop processes. `ended` comes last, once; then the process is gone. */
struct process_handlers {
    lines_handler *output;
    /* Bytes from the listener's connections, which are numbered from 0. */
    void (*report)(void *context, size_t connection, const char *bytes, size_t length);
    void (*ended)(void *context, const struct ending *ending);
    /* Optional. Called many times a second while the process is seen on a GPU. */
    void (*gpu)(void *context, const struct gpu_use *use);
    /* A thread of a traced program is about to die. The handler has to take and release it, as in
     * os/hold.h. */
    void (*crashed)(void *context, process_id pid, const struct crash *crash);
};

struct process;
struct supervisor;

struct supervisor *supervisor_create(struct error *err);

/* Ends whatever the processes left running, and returns how many those were. */
size_t supervisor_end_strays(struct supervisor *supervisor);
/* Does that too. */
void supervisor_destroy(struct supervisor *supervisor);

/* Waits for activity, a signal or the deadline, and calls the handlers. */
void supervisor_wait(struct supervisor *supervisor, double deadline);

/* Takes over `listener`, which may be NULL, also when it fails and returns NULL. */
struct process *process_start(struct supervisor *supervisor, const struct launch *launch,
                              const struct listener *listener,
                              const struct process_handlers *handlers, void *context,
                              struct error *err);

/* Those of its tree that live. */
member_list process_members(struct arena *arena, const struct process *process);

/* Whether all of it has ended, and only its footprint is still to come. */
bool process_is_being_read(const struct process *process);

/* From now on it counts as stopped, unless it has exited. */
void process_condemn(struct process *process);

/* Asks the process and all that it started to end, and soon insists. A helper is not
 * asked. */
void process_stop(struct process *process);

/* Asks only what the process started to end, and spares any process of this name. The process then
 * counts as stopped. Returns whether there was anything to ask. */
bool process_stop_others(struct process *process, const char *name);

/* Sends a signal to the process alone, which then counts as stopped. Returns whether it was still
 * there. */
bool process_signal(struct process *process, int number);

#endif
