#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/posix/gpu_meter.h"
#include "os/posix/guardian.h"
#include "os/posix/process_tree.h"
#include "os/posix/signals.h"
#include "os/posix/spawn.h"
#include "os/posix/tracer.h"

enum {
    PIPE_SIZE = 256 * 1024,
    MOST_CONNECTIONS = 32,
    /* A test program flushes several times per case. Waking for each write would cost more than an
     * instant case does, so after a read smaller than this the process is left alone for REST. */
    SMALL_READ = 32 * 1024,
    /* Bounds the last reads, since a leftover child could write for ever. */
    MOST_FINAL_READS = 64,
};

static const double REST = 0.002;
static const double RECHECK = 0.01; /* while waiting for a stopped tree to die */

struct connection {
    int fd;
    size_t number;
};

struct process {
    struct process *next;
    struct arena *arena;
    struct process_tree tree;
    struct process_handlers handlers;
    void *context;
    int output_fd;
    int listener_fd;
    struct connection connections[MOST_CONNECTIONS];
    size_t connection_count;
    size_t accepted;
    struct ending ending;
    const char *traced;
    struct watch *watch; /* or NULL */
    double read_since;   /* when the watch was seen to begin reading the inputs, or 0 */
    bool is_helper;      /* which takes no signal but SIGKILL */
    bool exited;
    double exited_at;
    double terminated_at; /* 0 until SIGTERM is sent */
    double resting_until;
};

struct supervisor {
    struct arena *arena;
    struct process *processes;
    VEC(struct pollfd) waits;
    char *chunk;
    size_t started;
    const char *mark;        /* that all its processes' marks start with */
    struct process_tree all; /* all that it has started */
    struct guardian guardian;
    struct gpu_meter meter;
};

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void stop_or_continue(void *context, bool stops)
{
    const struct supervisor *supervisor = context;
    /* The second pass finds what was started during the first. */
    for (int pass = 0; pass < (stops ? 2 : 1); pass++)
        process_tree_signal(&supervisor->all, stops ? SIGSTOP : SIGCONT);
    if (stops && supervisor->guardian.pid > 0)
        kill(supervisor->guardian.pid, SIGCONT);
}

struct supervisor *supervisor_create(struct error *err)
{
    if (!signals_catch(err))
        return NULL;
    process_tree_adopt_orphans();
    struct arena *arena = arena_create();
    struct supervisor *supervisor = ARENA_NEW(arena, struct supervisor);
    *supervisor = (struct supervisor){.arena = arena,
                                      .chunk = arena_alloc(arena, PIPE_SIZE),
                                      .mark = str_format(arena, "%ld.", (long)getpid())};
    /* After `tool & exec rtest`, not every descendant is rtest's. */
    supervisor->all.mark = has_children() ? supervisor->mark : NULL;
    signals_on_suspension(stop_or_continue, supervisor);
    return supervisor;
}

static void close_descriptor(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void release(struct process *process)
{
    close_descriptor(&process->output_fd);
    close_descriptor(&process->listener_fd);
    for (size_t i = 0; i < process->connection_count; i++)
        close(process->connections[i].fd);
    if (process->watch)
        watch_release(process->watch);
    arena_destroy(process->arena);
}

/* Sets *output to the end of the pipe that the process is to write to. */
static struct process *create(struct supervisor *supervisor, const struct listener *listener,
                              const struct process_handlers *handlers, void *context, int *output)
{
    guardian_start(&supervisor->guardian, supervisor->mark);
    if (handlers->gpu)
        gpu_meter_start(&supervisor->meter);
    struct arena *arena = arena_create();
    struct process *process = ARENA_NEW(arena, struct process);
    *process = (struct process){
        .arena = arena,
        .tree.mark = str_format(arena, "%s%zu.", supervisor->mark, ++supervisor->started),
        .handlers = *handlers,
        .context = context,
        .output_fd = -1,
        .listener_fd = listener ? listener->fd : -1,
    };
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0) {
        struct stat info;
        process->output_fd = ends[0];
        process->tree.pipe = fstat(ends[0], &info) == 0 ? info.st_ino : 0;
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
    }
    *output = ends[1];
    return process;
}

static struct process *adopt(struct supervisor *supervisor, struct process *process, int output,
                             bool has_started)
{
    close_descriptor(&output);
    if (!has_started) {
        release(process);
        return NULL;
    }
    guardian_replace_group(&supervisor->guardian, 0, process->tree.leader);
    process->next = supervisor->processes;
    supervisor->processes = process;
    return process;
}

struct process *process_start(struct supervisor *supervisor, const struct launch *launch,
                              const struct listener *listener,
                              const struct process_handlers *handlers, void *context,
                              struct error *err)
{
    int output;
    struct process *process = create(supervisor, listener, handlers, context, &output);
    process->traced = str_copy(process->arena, launch->traced);
    process->watch = launch->watched ? watch_create(launch->watched, launch->directory) : NULL;
    bool ok = (output >= 0 || FAIL_ERRNO(err, "cannot start %s", launch->path)) &&
              spawn(launch, output,
                    str_format(process->arena, PROCESS_TREE_VARIABLE "=%s", process->tree.mark),
                    process->watch, &process->tree.leader, err);
    if (ok && process->traced)
        process->ending.untraced = freeze_refusal(process->arena, process->tree.leader);
    return adopt(supervisor, process, output, ok);
}

struct process *process_fork(struct supervisor *supervisor, struct helper_job job,
                             const struct process_handlers *handlers, void *context,
                             struct error *err)
{
    int output;
    struct process *process = create(supervisor, NULL, handlers, context, &output);
    process->is_helper = true;
    descriptor_list kept = {0};
    VEC_EACH (descriptor, &job.kept)
        VEC_PUSH(process->arena, &kept, *descriptor);
    VEC_PUSH(process->arena, &kept, output);
    pid_t pid = process->tree.leader = output < 0 ? -1 : helper_fork_keeping(job.name, &kept);
    if (pid == 0) {
        FILE *stream = fdopen(output, "w");
        if (stream)
            job.run(context, stream);
        _exit(0);
    }
    return adopt(supervisor, process, output,
                 pid > 0 || FAIL_ERRNO(err, "cannot start the %s", job.name));
}

member_list process_members(struct arena *arena, const struct process *process)
{
    return process_tree_members(arena, &process->tree);
}

static void signal_tree(const struct process *process, int number)
{
    /* Without /proc no member is found, but the group is still there. */
    if (process_tree_signal(&process->tree, number) == 0 && !process->exited)
        kill(-process->tree.leader, number);
}

static void terminate(struct process *process)
{
    if (process->terminated_at > 0)
        return;
    process->terminated_at = clock_now();
    signal_tree(process, process->is_helper ? SIGKILL : SIGTERM);
}

bool process_is_being_read(const struct process *process)
{
    return process->read_since > 0;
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

bool process_stop_others(struct process *process, const char *name)
{
    struct arena scratch = {0};
    const member_list members = process_tree_members(&scratch, &process->tree);
    bool has_any = false;
    VEC_EACH (member, &members)
        if (!process->exited && member->pid != process->tree.leader &&
            !str_equal(member->name, name))
            has_any |= kill(member->pid, SIGTERM) == 0;
    process->ending.stopped |= has_any;
    arena_free(&scratch);
    return has_any;
}

bool process_signal(struct process *process, int number)
{
    bool is_sent = !process->exited && kill(process->tree.leader, number) == 0;
    process->ending.stopped |= is_sent;
    return is_sent;
}

/* Returns the number of bytes now in the chunk, and closes the descriptor at its end. */
static size_t read_chunk(struct supervisor *supervisor, int *fd)
{
    if (*fd < 0)
        return 0;
    ssize_t size = read(*fd, supervisor->chunk, PIPE_SIZE);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        close_descriptor(fd);
    return (size_t)MAX(size, 0);
}

static size_t read_connections(struct supervisor *supervisor, struct process *process)
{
    while (process->listener_fd >= 0 && process->connection_count < MOST_CONNECTIONS) {
        int fd = loopback_accept(process->listener_fd);
        if (fd < 0)
            break;
        process->connections[process->connection_count++] =
            (struct connection){fd, process->accepted++};
    }
    size_t total = 0;
    size_t kept = 0;
    for (size_t i = 0; i < process->connection_count; i++) {
        struct connection connection = process->connections[i];
        size_t size = read_chunk(supervisor, &connection.fd);
        if (size > 0)
            process->handlers.report(process->context, connection.number, supervisor->chunk, size);
        if (connection.fd >= 0)
            process->connections[kept++] = connection;
        total += size;
    }
    process->connection_count = kept;
    return total;
}

static size_t read_available(struct supervisor *supervisor, struct process *process)
{
    size_t reported = read_connections(supervisor, process);
    size_t size = read_chunk(supervisor, &process->output_fd);
    if (size > 0)
        process->handlers.output(process->context, supervisor->chunk, size);
    return reported + size;
}

/* The process of which `pid` is a part, or NULL. */
static struct process *find_owner(const struct supervisor *supervisor, pid_t pid)
{
    struct arena scratch = {0};
    struct process *owner = NULL;
    pid_t group = pid > 0 ? getpgid(pid) : -1;
    for (struct process *process = supervisor->processes; process; process = process->next)
        owner = process->tree.leader == group ? process : owner;
    const char *mark = owner || group < 0 ? NULL : process_tree_mark_of(&scratch, pid);
    for (struct process *process = supervisor->processes; mark && process; process = process->next)
        owner = str_starts(mark, process->tree.mark) ? process : owner;
    arena_free(&scratch);
    return owner;
}

static void deliver_gpu_sample(const struct supervisor *supervisor, const struct gpu_sample *sample)
{
    const struct process *owners[GPU_SAMPLE_CAPACITY];
    for (size_t i = 0; i < sample->count; i++)
        owners[i] = find_owner(supervisor, sample->clients[i].pid);
    struct gpu_use use;
    for (struct process *process = supervisor->processes; process; process = process->next)
        if (process->handlers.gpu && gpu_sample_use(sample, owners, process, &use))
            process->handlers.gpu(process->context, &use);
}

static void follow_tracee(const struct supervisor *supervisor, pid_t thread, int status)
{
    struct process *owner = find_owner(supervisor, thread);
    if (!owner || !owner->traced) {
        tracer_leave(thread, status);
        return;
    }
    owner->ending.was_held |= tracer_delays(status);
    struct arena scratch = {0};
    const struct crash crash = tracer_follow(&scratch, thread, status, owner->traced);
    arena_free(&scratch);
    if (crash.thread)
        owner->handlers.crashed(owner->context, crash);
}

static void reap(struct supervisor *supervisor)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (WIFSTOPPED(status)) {
            follow_tracee(supervisor, pid, status);
            continue;
        }
        for (struct process *process = supervisor->processes; process; process = process->next) {
            if (process->exited || process->tree.leader != pid)
                continue;
            process->exited = true;
            process->exited_at = clock_now();
            process->ending.death = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            process->ending.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        }
    }
}

static void end_leftovers(struct process *process)
{
    const member_list members = process_tree_members(process->arena, &process->tree);
    process->ending.leftovers = members_describe(process->arena, &members);
    terminate(process);
}

/* What has left the pipe but lives on, as a server does, is given no more time than what holds it.
 */
static bool awaits_footprint(const struct process *process, enum watch_stage stage, double now)
{
    return stage == WATCH_READING ||
           (stage == WATCH_FOLLOWING && now < process->exited_at + PROCESS_LINGER);
}

/* Moves the process towards its end, and says whether it is there. */
static bool advance(struct supervisor *supervisor, struct process *process, double now)
{
    for (size_t i = 0; process->exited && i < MOST_FINAL_READS; i++)
        if (read_available(supervisor, process) == 0)
            break;
    enum watch_stage stage =
        process->watch && process->exited ? watch_update(process->watch) : WATCH_DONE;
    if (stage == WATCH_READING && process->read_since == 0)
        process->read_since = now;
    if (process->terminated_at == 0) {
        if (process->exited && process->output_fd >= 0 &&
            now >= process->exited_at + PROCESS_LINGER)
            end_leftovers(process);
        return process->exited && process->output_fd < 0 && !awaits_footprint(process, stage, now);
    }
    double waited = now - process->terminated_at;
    if (waited >= PROCESS_TREE_GRACE)
        signal_tree(process, SIGKILL);
    if (waited >= PROCESS_TREE_GRACE + PROCESS_KILL_GRACE) {
        process->ending.death = process->exited ? process->ending.death : SIGKILL;
        return true;
    }
    return process->exited && process_tree_signal(&process->tree, 0) == 0;
}

static void add_wait(struct supervisor *supervisor, int fd)
{
    if (fd >= 0)
        VEC_PUSH(supervisor->arena, &supervisor->waits, (struct pollfd){fd, POLLIN, 0});
}

/* Collects the descriptors to wait for, and returns when to wake at the latest. */
static double prepare_wait(struct supervisor *supervisor, double deadline, double now)
{
    supervisor->waits.count = 0;
    add_wait(supervisor, signals_descriptor());
    add_wait(supervisor, supervisor->meter.pid != 0 ? supervisor->meter.fd : -1);
    for (struct process *process = supervisor->processes; process; process = process->next) {
        if (process->terminated_at > 0)
            deadline = MIN(deadline, now + RECHECK);
        else if (process->exited)
            deadline = MIN(deadline, MAX(process->exited_at + PROCESS_LINGER, now + RECHECK));
        if (process->watch && process->exited)
            add_wait(supervisor, watch_descriptor(process->watch));
        if (now < process->resting_until) {
            deadline = MIN(deadline, process->resting_until);
            continue;
        }
        add_wait(supervisor, process->output_fd);
        if (process->connection_count < MOST_CONNECTIONS)
            add_wait(supervisor, process->listener_fd);
        for (size_t i = 0; i < process->connection_count; i++)
            add_wait(supervisor, process->connections[i].fd);
    }
    return deadline;
}

static bool is_ready(const struct supervisor *supervisor, const struct process *process)
{
    VEC_EACH (wait, &supervisor->waits) {
        if (!wait->revents)
            continue;
        if (wait->fd == process->output_fd || wait->fd == process->listener_fd)
            return true;
        for (size_t i = 0; i < process->connection_count; i++)
            if (wait->fd == process->connections[i].fd)
                return true;
    }
    return false;
}

static void finish(struct supervisor *supervisor, struct process *process)
{
    struct process **link = &supervisor->processes;
    while (*link != process)
        link = &(*link)->next;
    *link = process->next;
    guardian_replace_group(&supervisor->guardian, process->tree.leader, 0);
    process->ending.footprint = process->watch ? watch_footprint(process->watch) : NULL;
    process->ending.reading_seconds =
        process->read_since > 0 ? clock_now() - process->read_since : 0;
    process->handlers.ended(process->context, &process->ending);
    release(process);
}

void supervisor_wait(struct supervisor *supervisor, double deadline)
{
    double now = clock_now();
    double timeout = MAX(prepare_wait(supervisor, deadline, now) - now, 0);
    poll(supervisor->waits.items, supervisor->waits.count, (int)ceil(MIN(timeout, 3600) * 1000));
    signals_suspend_if_asked();
    if (supervisor->waits.items[0].revents) {
        signals_drain();
        reap(supervisor);
    }
    for (struct gpu_sample sample; gpu_meter_read(&supervisor->meter, &sample);)
        deliver_gpu_sample(supervisor, &sample);
    now = clock_now();
    for (struct process *process = supervisor->processes, *next; process; process = next) {
        if (is_ready(supervisor, process) && read_available(supervisor, process) < SMALL_READ)
            process->resting_until = now + REST;
        bool over = advance(supervisor, process, now);
        next = process->next;
        if (over)
            finish(supervisor, process);
    }
}

size_t supervisor_end_strays(struct supervisor *supervisor)
{
    const struct process_tree all = supervisor->all;
    guardian_dismiss(&supervisor->guardian);
    gpu_meter_stop(&supervisor->meter);
    reap(supervisor);
    size_t count = has_children() ? process_tree_signal(&all, SIGTERM) : 0;
    double start = clock_now();
    for (size_t left = count;
         left > 0 && clock_now() < start + PROCESS_TREE_GRACE + PROCESS_KILL_GRACE;) {
        supervisor_wait(supervisor, clock_now() + RECHECK);
        left = process_tree_signal(&all, clock_now() < start + PROCESS_TREE_GRACE ? 0 : SIGKILL);
    }
    reap(supervisor);
    return count;
}

void supervisor_destroy(struct supervisor *supervisor)
{
    supervisor_end_strays(supervisor);
    signals_on_suspension(NULL, NULL);
    arena_destroy(supervisor->arena);
}
