#include "os/windows/tracer.h"

#include <stdatomic.h>

#include "os/env.h"
#include "os/fs.h"
#include "os/windows/ending.h"
#include "os/windows/signals.h"
#include "os/windows/spawn.h"

/* It needs windows.h first. */
#include <winternl.h>

enum {
    LONGEST_PATH = 32768,
    BREAKPOINT_INSTRUCTION = 0xCC,
    BREAKPOINT_OF_32_BITS = 0x4000001F,
};

enum state {
    FOLLOWING,
    HAS_CRASH, /* that the supervisor has not taken yet */
    RELEASED,
};

struct tracee {
    DWORD id;
    HANDLE handle; /* which the system closes */
    const char *image;
    bool is_copy;    /* of its parent, as in a death test behind a wrapper */
    bool has_loaded; /* it is past the breakpoint with which the loader greets a debugger */
    bool stops_at_exit;
    unsigned char exit_instruction; /* the byte that this breakpoint replaces */
};

struct tracer {
    struct arena *arena;
    atomic_int users; /* the supervisor and the thread */
    atomic_int state;
    struct crash crash;
    const char *program;
    VEC(struct tracee) tracees;
};

/* What the supervisor lends the thread until `is_done` is set. */
struct start {
    struct tracer *tracer;
    struct launch launch;
    HANDLE job;
    HANDLE output;
    const char *extra_variable;
    struct error *err;
    HANDLE process;
    HANDLE is_done;
};

static void let_go(struct tracer *self)
{
    if (--self->users > 0)
        return;
    CloseHandle(self->crash.resumption);
    arena_destroy(self->arena);
}

static struct tracee *find_tracee(const struct tracer *self, DWORD id)
{
    VEC_EACH (tracee, &self->tracees)
        if (tracee->id == id)
            return tracee;
    return NULL;
}

/* Returns whether it is to be followed. */
static bool add_tracee(struct tracer *self, DWORD id, HANDLE handle)
{
    wchar_t path[LONGEST_PATH] = L"";
    PROCESS_BASIC_INFORMATION facts = {0};
    QueryFullProcessImageNameW(handle, 0, path, &(DWORD){LONGEST_PATH});
    NtQueryInformationProcess(handle, ProcessBasicInformation, &facts, sizeof facts, NULL);
    const struct tracee *parent = find_tracee(self, (DWORD)facts.InheritedFromUniqueProcessId);
    if (parent && fs_is_same(parent->image, self->program))
        return false;
    const char *image = system_path_text(self->arena, path);
    const struct tracee tracee = {id, handle, image,
                                  .is_copy = parent && fs_is_same(parent->image, image)};
    VEC_PUSH(self->arena, &self->tracees, tracee);
    return true;
}

static void stop_at_crash(struct tracer *self, const struct tracee *tracee, DWORD thread)
{
    self->crash.process = (process_id)tracee->id;
    self->crash.thread = (process_id)thread;
    if (tracee->is_copy ||
        !atomic_compare_exchange_strong(&self->state, &(int){FOLLOWING}, HAS_CRASH))
        return;
    SetEvent(signals_event());
    WaitForSingleObject(self->crash.resumption, INFINITE);
}

/* Under GoogleTest and with MinGW, abort raises no exception and only exits with its status. So a
 * breakpoint is put on the function that is behind ExitProcess. ntdll has the same address in all
 * processes. */
static void *exit_function(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C has no direct cast from a function */
    return (void *)(uintptr_t)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlExitUserProcess");
}

static bool write_at_exit(const struct tracee *tracee, unsigned char byte)
{
    return WriteProcessMemory(tracee->handle, exit_function(), &byte, 1, NULL) &&
           FlushInstructionCache(tracee->handle, exit_function(), 1);
}

/* Takes the breakpoint away, and the thread back to it. */
static void pass_exit(struct tracer *self, const struct tracee *tracee, DWORD id)
{
    HANDLE thread = OpenThread(THREAD_GET_CONTEXT | THREAD_SET_CONTEXT, FALSE, id);
    CONTEXT context = {.ContextFlags = CONTEXT_FULL};
    write_at_exit(tracee, tracee->exit_instruction);
    if (GetThreadContext(thread, &context)) {
        context.Rip = (uintptr_t)exit_function();
        SetThreadContext(thread, &context);
    }
    CloseHandle(thread);
    if ((DWORD)context.Rcx == ENDING_ABORT_STATUS)
        stop_at_crash(self, tracee, id);
}

/* Returns how the thread is to go on. An exception comes a second time if nothing handles it.
 * After a stack overflow the handlers may lack the room to get that far. */
static DWORD follow_exception(struct tracer *self, struct tracee *tracee, const DEBUG_EVENT *event)
{
    const EXCEPTION_RECORD *record = &event->u.Exception.ExceptionRecord;
    bool is_breakpoint = record->ExceptionCode == EXCEPTION_BREAKPOINT;
    if (!event->u.Exception.dwFirstChance || record->ExceptionCode == EXCEPTION_STACK_OVERFLOW) {
        stop_at_crash(self, tracee, event->dwThreadId);
    } else if (is_breakpoint && !tracee->has_loaded) {
        tracee->has_loaded = true;
        tracee->stops_at_exit = ReadProcessMemory(tracee->handle, exit_function(),
                                                  &tracee->exit_instruction, 1, NULL) &&
                                write_at_exit(tracee, BREAKPOINT_INSTRUCTION);
        return DBG_CONTINUE;
    } else if (is_breakpoint && tracee->stops_at_exit &&
               record->ExceptionAddress == exit_function()) {
        pass_exit(self, tracee, event->dwThreadId);
        return DBG_CONTINUE;
    } else if (record->ExceptionCode == BREAKPOINT_OF_32_BITS ||
               record->ExceptionCode == EXCEPTION_INVALID_HANDLE) {
        /* Without a debugger, a 32-bit loader would not stop, and CloseHandle would only fail. */
        return DBG_CONTINUE;
    }
    return DBG_EXCEPTION_NOT_HANDLED;
}

static void close_image_file(const DEBUG_EVENT *event)
{
    HANDLE file = event->dwDebugEventCode == CREATE_PROCESS_DEBUG_EVENT
                      ? event->u.CreateProcessInfo.hFile
                  : event->dwDebugEventCode == LOAD_DLL_DEBUG_EVENT ? event->u.LoadDll.hFile
                                                                    : NULL;
    if (file)
        CloseHandle(file);
}

static void follow(struct tracer *self, const DEBUG_EVENT *event)
{
    struct tracee *tracee = find_tracee(self, event->dwProcessId);
    DWORD reply = DBG_CONTINUE;
    close_image_file(event);
    if (event->dwDebugEventCode == CREATE_PROCESS_DEBUG_EVENT &&
        !add_tracee(self, event->dwProcessId, event->u.CreateProcessInfo.hProcess)) {
        /* That lets it go on too. If it fails, the process is followed for no purpose. */
        if (DebugActiveProcessStop(event->dwProcessId))
            return;
        VEC_PUSH(self->arena, &self->tracees,
                 (struct tracee){event->dwProcessId, event->u.CreateProcessInfo.hProcess,
                                 self->program, .is_copy = true});
    } else if (tracee && event->dwDebugEventCode == EXCEPTION_DEBUG_EVENT) {
        reply = follow_exception(self, tracee, event);
    } else if (tracee && event->dwDebugEventCode == EXIT_PROCESS_DEBUG_EVENT) {
        *tracee = self->tracees.items[--self->tracees.count];
    }
    ContinueDebugEvent(event->dwProcessId, event->dwThreadId, reply);
}

static DWORD WINAPI trace(void *context)
{
    struct start *start = context;
    struct tracer *self = start->tracer;
    start->process =
        spawn(&start->launch, start->job, start->output, start->extra_variable, start->err);
    bool is_following = start->process != NULL;
    SetEvent(start->is_done);
    for (DEBUG_EVENT event; is_following && WaitForDebugEvent(&event, INFINITE);
         is_following = self->tracees.count > 0)
        follow(self, &event);
    /* A launcher may have ended before its child was reported. */
    DebugSetProcessKillOnExit(FALSE);
    let_go(self);
    return 0;
}

HANDLE tracer_spawn(const struct launch *launch, HANDLE job, HANDLE output,
                    const char *extra_variable, struct tracer **out, struct error *err)
{
    struct arena *arena = arena_create();
    struct tracer *self = ARENA_NEW(arena, struct tracer);
    *self = (struct tracer){arena, .users = 2, .state = FOLLOWING,
                            .crash.resumption = CreateEventW(NULL, FALSE, FALSE, NULL),
                            .program = str_copy(arena, launch->traced)};
    struct start start = {self,
                          *launch,
                          job,
                          output,
                          extra_variable,
                          err,
                          .is_done = CreateEventW(NULL, FALSE, FALSE, NULL)};
    /* A debugged process would get another heap, which is slow and hides some faults. */
    start.launch.env = env_copy(arena, &launch->env);
    env_set(arena, &start.launch.env, "_NO_DEBUG_HEAP", "1");
    HANDLE thread = self->crash.resumption && start.is_done
                        ? CreateThread(NULL, 0, trace, &start, 0, NULL)
                        : NULL;
    if (thread) {
        WaitForSingleObject(start.is_done, INFINITE);
        CloseHandle(thread);
    } else {
        error_write(err, "cannot start %s: %s", launch->path, system_describe_error(arena));
        self->users--;
    }
    CloseHandle(start.is_done);
    if (start.process)
        *out = self;
    else
        let_go(self);
    return start.process;
}

const struct crash *tracer_take_crash(struct tracer *tracer)
{
    return atomic_compare_exchange_strong(&tracer->state, &(int){HAS_CRASH}, FOLLOWING)
               ? &tracer->crash
               : NULL;
}

void tracer_release(struct tracer *tracer)
{
    if (atomic_exchange(&tracer->state, RELEASED) == HAS_CRASH)
        SetEvent(tracer->crash.resumption);
    let_go(tracer);
}
