#include "os/process.h"

#include "os/clock.h"
#include "os/windows/ending.h"
#include "os/windows/gpu_meter.h"
#include "os/windows/pipe.h"
#include "os/windows/process_tree.h"
#include "os/windows/signals.h"
#include "os/windows/spawn.h"

enum {
    /* Bounds the last reads, since a leftover child could write for ever. */
    MOST_FINAL_READS = 64
};

static const double RECHECK = 0.01; /* while waiting for a stopped tree to die */

struct process {
    struct process *next;
    struct arena *arena;
    HANDLE job;
    HANDLE handle;
    HANDLE exit_wait; /* which wakes the supervisor */
    process_id id;
    struct pipe *output;
    struct process_handlers handlers;
    void *context;
    struct ending ending;
    bool exited;
    double exited_at;
    double ended_at; /* when its job is ended, or was; 0 until it is stopped */
};

struct supervisor {
    struct arena *arena;
    struct process *processes;
    size_t started;
    VEC(HANDLE) strays; /* the jobs of processes that are over, in which something still runs */
};

struct supervisor *supervisor_create(struct error *err)
{
    if (!signals_catch(err))
        return NULL;
    struct arena *arena = arena_create();
    struct supervisor *supervisor = ARENA_NEW(arena, struct supervisor);
    supervisor->arena = arena;
    return supervisor;
}

static void CALLBACK wake(void *unused, BOOLEAN has_timed_out)
{
    (void)unused, (void)has_timed_out;
    SetEvent(signals_event());
}

/* A fixture may have started a server for the tests after it, so its job stays open. */
static void release(struct supervisor *supervisor, struct process *process)
{
    if (process->exit_wait)
        UnregisterWaitEx(process->exit_wait, NULL);
    if (process->handle)
        CloseHandle(process->handle);
    if (process->job)
        VEC_PUSH(supervisor->arena, &supervisor->strays, process->job);
    size_t kept = 0;
    VEC_EACH (job, &supervisor->strays) {
        if (process_tree_is_empty(*job))
            CloseHandle(*job);
        else
            supervisor->strays.items[kept++] = *job;
    }
    supervisor->strays.count = kept;
    arena_destroy(process->arena);
}

static bool start(struct process *process, const struct launch *launch, const char *mark,
                  struct error *err)
{
    HANDLE inlet = NULL;
    process->job = process_tree_create();
    process->output = process->job ? pipe_create(process->arena, &inlet) : NULL;
    if (process->output) {
        process->handle = spawn(launch, process->job, inlet, mark, err);
        CloseHandle(inlet);
        if (!process->handle)
            return false;
        process->id = (process_id)GetProcessId(process->handle);
        if (RegisterWaitForSingleObject(&process->exit_wait, process->handle, wake, NULL, INFINITE,
                                        WT_EXECUTEONLYONCE | WT_EXECUTEINWAITTHREAD))
            return true;
    }
    error_write(err, "cannot start %s: %s", launch->path, system_describe_error(process->arena));
    process_tree_end(process->job);
    return false;
}

struct process *process_start(struct supervisor *supervisor, const struct launch *launch,
                              const struct listener *listener,
                              const struct process_handlers *handlers, void *context,
                              struct error *err)
{
    (void)listener;
    struct arena *arena = arena_create();
    struct process *process = ARENA_NEW(arena, struct process);
    *process = (struct process){
        .next = supervisor->processes, .arena = arena, .handlers = *handlers, .context = context};
    const char *mark = str_format(arena, PROCESS_TREE_VARIABLE "=%lu.%zu.", GetCurrentProcessId(),
                                  ++supervisor->started);
    if (!start(process, launch, mark, err)) {
        release(supervisor, process);
        return NULL;
    }
    if (handlers->gpu)
        gpu_meter_start();
    supervisor->processes = process;
    return process;
}

member_list process_members(struct arena *arena, const struct process *process)
{
    return process_tree_members(arena, process->job);
}

static void notice_exit(struct process *process)
{
    DWORD code = STATUS_CONTROL_C_EXIT;
    if (process->exited || WaitForSingleObject(process->handle, 0) != WAIT_OBJECT_0)
        return;
    process->exited = true;
    process->exited_at = clock_now();
    GetExitCodeProcess(process->handle, &code);
    ending_take_exit_code(&process->ending, code);
}

/* What cannot be asked is not waited for. */
static void terminate(struct process *process)
{
    if (process->ended_at > 0)
        return;
    bool is_asked = !process->exited && process_tree_ask_to_end(process->id);
    process->ended_at = clock_now() + (is_asked ? PROCESS_TREE_GRACE : 0);
    if (!is_asked)
        process_tree_end(process->job);
}

bool process_is_being_read(const struct process *process)
{
    (void)process;
    return false;
}

void process_condemn(struct process *process)
{
    process->ending.stopped = process->ending.stopped || !process->exited;
}

void process_stop(struct process *process)
{
    process_condemn(process);
    terminate(process);
}

/* Ctrl-Break would reach the whole group, so they are ended at once. */
bool process_stop_others(struct process *process, const char *name)
{
    struct arena scratch = {0};
    const member_list members = process_tree_members(&scratch, process->job);
    bool has_any = false;
    VEC_EACH (member, &members)
        if (!process->exited && member->pid != process->id && !member_runs(member, name))
            has_any = process_tree_end_member(member->pid) || has_any;
    process->ending.stopped = process->ending.stopped || has_any;
    arena_free(&scratch);
    return has_any;
}

bool process_signal(struct process *process, int number)
{
    (void)process, (void)number;
    return false;
}

/* Moves the process towards its end, and says whether it is there. */
static bool advance(struct process *process, double now)
{
    notice_exit(process);
    for (size_t i = 0; i < (process->exited ? MOST_FINAL_READS : 1); i++)
        if (!pipe_deliver(process->output, process->handlers.output, process->context))
            break;
    bool is_over = process->exited && pipe_has_ended(process->output);
    if (process->ended_at == 0) {
        if (process->exited && !is_over && now >= process->exited_at + PROCESS_LINGER) {
            const member_list members = process_members(process->arena, process);
            process->ending.leftovers = members_describe(process->arena, &members);
            terminate(process);
        }
        return is_over;
    }
    if (now >= process->ended_at)
        process_tree_end(process->job);
    if (now >= process->ended_at + PROCESS_KILL_GRACE) {
        if (!process->exited)
            ending_take_exit_code(&process->ending, STATUS_CONTROL_C_EXIT);
        return true;
    }
    return is_over && process_tree_is_empty(process->job);
}

/* When to look at it again, unless something wakes the supervisor before. */
static double next_look(const struct process *process, double now)
{
    if (pipe_is_ready(process->output) ||
        (process->exited && pipe_has_ended(process->output) && process->ended_at == 0))
        return now;
    if (process->ended_at > 0)
        return now + RECHECK;
    return process->exited ? process->exited_at + PROCESS_LINGER : NEVER;
}

static void finish(struct supervisor *supervisor, struct process *process)
{
    struct process **link = &supervisor->processes;
    while (*link != process)
        link = &(*link)->next;
    *link = process->next;
    process->handlers.ended(process->context, &process->ending);
    release(supervisor, process);
}

static void deliver_gpu_sample(const struct supervisor *supervisor)
{
    struct gpu_sample sample;
    if (!gpu_meter_read(&sample))
        return;
    const struct process *owners[GPU_SAMPLE_CAPACITY] = {0};
    for (const struct process *process = supervisor->processes; process; process = process->next)
        gpu_meter_claim(&sample, process->job, process, owners);
    struct gpu_use use;
    for (struct process *process = supervisor->processes; process; process = process->next)
        if (process->handlers.gpu && gpu_sample_use(&sample, owners, process, &use))
            process->handlers.gpu(process->context, &use);
}

void supervisor_wait(struct supervisor *supervisor, double deadline)
{
    double now = clock_now();
    for (const struct process *process = supervisor->processes; process; process = process->next)
        deadline = MIN(deadline, next_look(process, now));
    WaitForSingleObjectEx(signals_event(), (DWORD)ceil(MIN(MAX(deadline - now, 0), 3600) * 1000),
                          TRUE);
    deliver_gpu_sample(supervisor);
    now = clock_now();
    for (struct process *process = supervisor->processes, *next; process; process = next) {
        bool is_over = advance(process, now);
        next = process->next;
        if (is_over)
            finish(supervisor, process);
    }
}

size_t supervisor_end_strays(struct supervisor *supervisor)
{
    struct arena scratch = {0};
    size_t count = 0;
    gpu_meter_stop();
    VEC_EACH (job, &supervisor->strays) {
        count += process_tree_members(&scratch, *job).count;
        process_tree_end(*job);
    }
    /* Until they are gone, their files cannot be removed. */
    double deadline = clock_now() + PROCESS_KILL_GRACE;
    VEC_EACH (job, &supervisor->strays) {
        while (!process_tree_is_empty(*job) && clock_now() < deadline)
            clock_sleep(RECHECK);
        CloseHandle(*job);
    }
    supervisor->strays.count = 0;
    arena_free(&scratch);
    return count;
}

void supervisor_destroy(struct supervisor *supervisor)
{
    supervisor_end_strays(supervisor);
    arena_destroy(supervisor->arena);
}
