#include "../unit.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/posix/freeze.h"
#include "os/posix/tracer.h"

/* What a child that counts on its stack shares with its parent. */
struct counting {
    uintptr_t address;
    uint64_t count;
};

/* AddressSanitizer would move the count off the stack. */
__attribute__((no_sanitize_address, noinline)) static void
count_on_stack(volatile struct counting *shared)
{
    volatile uint64_t count = 0;
    alarm(60); /* in case the test fails before it ends this */
    shared->address = (uintptr_t)&count;
    for (;; shared->count = ++count)
        clock_sleep(0.001);
}

static void await_count(volatile struct counting *shared, uint64_t count)
{
    for (double end = clock_now() + 30; shared->count < count; clock_sleep(0.001))
        assert_true(clock_now() < end);
}

/* A child that is too slow to stop in time is let go, as os/tracer.c would, and sampled again. */
static struct frozen sample(struct arena *arena, pid_t child)
{
    for (;;) {
        struct frozen frozen =
            freeze_sample(arena, &(member_list){&(struct member){.pid = child}, 1, 1});
        const struct frozen_thread *thread = frozen.processes.items[0].threads.items;
        int status;
        if (frozen.refusal || (thread->has_stopped && !frozen.processes.items[0].may_block_reader))
            return frozen;
        if (!thread->has_stopped && waitpid(child, &status, 0) == child)
            tracer_leave(child, status);
        freeze_release(&frozen);
    }
}

static void a_sampled_process_runs_on_while_its_stack_is_read(void **state)
{
    struct counting *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        count_on_stack(shared);
    await_count(shared, 1);
    struct frozen frozen = sample(*state, child);
    uint64_t at_sample = shared->count + 1;
    uint64_t seen = 0;
    await_count(shared, at_sample + 1);
    bool is_read = freeze_read(frozen.processes.items, shared->address, &seen, sizeof seen);
    freeze_release(&frozen);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    munmap(shared, sizeof *shared);
    if (frozen.refusal)
        skip();
    assert_true(is_read);
    assert_in_range(seen, 1, at_sample);
}

int run_freeze_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_sampled_process_runs_on_while_its_stack_is_read),
    };
    return cmocka_run_group_tests_name("freeze", tests, NULL, NULL);
}
