#include "os/hold.h"

#include "base/number.h"
#include "os/env.h"
#include "os/host.h"
#include "os/path.h"
#include "os/windows/process_tree.h"
#include "os/windows/tracer.h"
#include "os/windows/unwind.h"

/* The reader's first argument, which no shell would pass on as it stands. The thread to read first
 * and the processes follow it. */
#define READER_MARK "<stack reader>"

/* The reader takes the sample, so it has to start in that time. */
const double HOLD_SAMPLE_SECONDS = 1;

struct hold {
    struct arena *arena;
    VEC(HANDLE) processes; /* which keep their ids from being used again */
    bool has_suspended;
    struct crash crash;
    const char *refusal;
};

struct hold *hold_sample(struct arena *arena, const member_list *members)
{
    struct hold *hold = ARENA_NEW(arena, struct hold);
    hold->arena = arena;
    for (size_t i = 0; i < MIN(members->count, MOST_PROCESSES); i++) {
        HANDLE process = OpenProcess(SNAPSHOT_ACCESS, FALSE, (DWORD)members->items[i].pid);
        if (process)
            VEC_PUSH(arena, &hold->processes, process);
        else if (GetLastError() == ERROR_ACCESS_DENIED)
            hold->refusal = "Windows does not let rtest read the test's memory";
    }
    return hold;
}

/* A process that has crashed stands still already. */
struct hold *hold_take(struct arena *arena, const member_list *members, const struct crash *crash)
{
    struct hold *hold = hold_sample(arena, members);
    hold->crash = crash ? *crash : (struct crash){0};
    hold->has_suspended = !crash;
    for (size_t i = 0; hold->has_suspended && i < hold->processes.count; i++)
        process_tree_suspend((process_id)GetProcessId(hold->processes.items[i]), true);
    return hold;
}

const char *hold_refusal(const struct hold *hold)
{
    return hold->refusal;
}

void hold_release(struct hold *hold)
{
    VEC_EACH (process, &hold->processes) {
        if (hold->has_suspended)
            process_tree_suspend((process_id)GetProcessId(*process), false);
        CloseHandle(*process);
    }
    if (hold->crash.resumption)
        SetEvent(hold->crash.resumption);
    hold->processes.count = 0;
    hold->crash.resumption = NULL;
}

struct process *hold_start_reader(struct supervisor *supervisor, struct hold *hold,
                                  reading_printer *print, const struct process_handlers *handlers,
                                  void *context, struct error *err)
{
    (void)print;
    struct arena *arena = hold->arena;
    const char *own = str_or(host_own_program(arena), "rtest.exe");
    struct launch launch = {.path = own,
                            .env = env_inherited(arena),
                            .directory = path_parent(arena, own),
                            .discard_stderr = true};
    VEC_PUSH(arena, &launch.argv, own);
    VEC_PUSH(arena, &launch.argv, READER_MARK);
    VEC_PUSH(arena, &launch.argv, str_format(arena, "%d", hold->crash.thread));
    VEC_EACH (process, &hold->processes)
        VEC_PUSH(arena, &launch.argv, str_format(arena, "%lu", GetProcessId(*process)));
    return process_start(supervisor, &launch, NULL, handlers, context, err);
}

/* All are copied before the first is read, since those of a sample may be about to end. */
bool hold_serve_as_reader(struct arena *arena, const str_list *words, reading_printer *print)
{
    if (words->count < 2 || !str_equal(words->items[0], READER_MARK))
        return false;
    VEC(struct snapshot) snapshots = {0};
    for (size_t i = 2; i < words->count; i++)
        VEC_PUSH(
            arena, &snapshots,
            snapshot_take(arena, number_leading(words->items[i]), number_leading(words->items[1])));
    struct reading reading = {0};
    VEC_EACH (snapshot, &snapshots) {
        unwind(arena, snapshot, &reading);
        print(arena, &reading, stdout);
    }
    return true;
}
