#include "os/posix/unwind.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "os/hold.h"
#include "os/path.h"
#include "os/posix/symbols.h"

enum {
    MOST_UNFLUSHED = 1024 * 1024,
};

typedef VEC(Dwarf_Addr) address_list;

struct unwound {
    struct arena *arena;
    Dwfl *session;
    const struct frozen_process *process;
    address_list *stacks;  /* one for each thread */
    struct map with_lines; /* an address -> frame_list, since threads and recursion repeat them */

    /* Of the thread at hand. */
    const struct frozen_thread *thread;
    address_list *stack;
    bool drops_handlers;
};

static pid_t next_thread(Dwfl *session, void *context, void **thread_context)
{
    const struct unwound *self = context;
    bool is_first = !*thread_context;
    (void)session;
    *thread_context = context;
    return is_first ? self->thread->id : 0;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *out, void *context)
{
    const struct unwound *self = context;
    (void)session;
    return freeze_read(self->process, address, out, sizeof *out);
}

static bool set_registers(Dwfl_Thread *handle, void *context)
{
    const struct frozen_thread *thread = ((const struct unwound *)context)->thread;
    unsigned first = thread->has_stopped ? 0 : FREEZE_STACK_POINTER;
    dwfl_thread_state_register_pc(handle, thread->counter);
    return dwfl_thread_state_registers(
        handle, (int)first, thread->has_stopped ? FREEZE_REGISTERS : 1, thread->registers + first);
}

/* A return address lies after its call, and may be on the next line. A frame that is not in a call
 * is the innermost, or one that a signal interrupted. */
static int add_address(Dwfl_Frame *frame, void *context)
{
    struct unwound *self = context;
    Dwarf_Addr address;
    bool is_interrupted;
    if (!dwfl_frame_pc(frame, &address, &is_interrupted))
        return DWARF_CB_ABORT;
    if (is_interrupted && self->drops_handlers)
        self->stack->count = 0;
    VEC_PUSH(self->arena, self->stack, is_interrupted ? address : address - 1);
    return self->stack->count < MOST_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* The lines of the system's libraries are never shown, and would take most of the time. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word sum, char **found)
{
    return str_starts(name, "/usr/lib") || str_starts(name, "/lib")
               ? -1
               : dwfl_standard_find_debuginfo(module, data, name, base, path, link, sum, found);
}

static void end_session(void *session)
{
    dwfl_end(session);
}

struct unwound *unwind(struct arena *arena, struct frozen_process *process, struct crash crash)
{
    static const Dwfl_Callbacks files = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = find_debug_file};
    static const Dwfl_Thread_Callbacks threads = {.next_thread = next_thread,
                                                  .memory_read = read_word,
                                                  .set_initial_registers = set_registers};
    /* Otherwise libdw would ask those servers about the user's programs, and wait for them. */
    unsetenv("DEBUGINFOD_URLS");
    struct unwound *self = ARENA_NEW(arena, struct unwound);
    *self = (struct unwound){arena, dwfl_begin(&files), process,
                             .stacks = ARENA_ARRAY(arena, address_list, process->threads.count)};
    arena_defer(arena, end_session, self->session);
    if (dwfl_linux_proc_report(self->session, process->id) != 0 ||
        dwfl_report_end(self->session, NULL, NULL) != 0 ||
        !dwfl_attach_state(self->session, NULL, process->id, &threads, self))
        return self;
    VEC_EACH (thread, &process->threads) {
        if (thread->id == crash.thread && !dwfl_addrmodule(self->session, thread->counter))
            freeze_undo_call(process, thread);
        self->thread = thread;
        self->stack = &self->stacks[thread - process->threads.items];
        /* A handler that reports a crash then raises its signal again. */
        self->drops_handlers = thread->id == crash.thread && crash.was_raised;
        if (thread->counter > 0)
            dwfl_getthread_frames(self->session, thread->id, add_address, self);
    }
    return self;
}

static const frame_list *find_with_lines(struct unwound *self, Dwarf_Addr address)
{
    const char *key = str_format(self->arena, "%llx", (unsigned long long)address);
    if (!map_get(&self->with_lines, key)) {
        const frame_list frames = symbols_find_calls(self->arena, self->session, address);
        map_put(self->arena, &self->with_lines, key,
                arena_copy(self->arena, &frames, sizeof frames));
    }
    return map_get(&self->with_lines, key);
}

frame_list unwound_frames(struct unwound *self, size_t thread, enum detail_level level)
{
    const char *sleep = self->process->threads.items[thread].sleep;
    frame_list frames = {0};
    if (sleep)
        VEC_PUSH(self->arena, &frames, (struct frame){sleep, .module = "[kernel]"});
    VEC_EACH (address, &self->stacks[thread]) {
        if (level < WITH_LINES) {
            VEC_PUSH(self->arena, &frames,
                     level == WITH_MODULES ? symbols_find_module(self->session, *address)
                                           : symbols_find(self->arena, self->session, *address));
            continue;
        }
        const frame_list *calls = find_with_lines(self, *address);
        VEC_EACH (call, calls)
            VEC_PUSH(self->arena, &frames, *call);
    }
    frames.count = MIN(frames.count, MOST_FRAMES);
    return frames;
}

#ifdef __GLIBC__

static int seek_standard_output(Dwfl_Module *module, void **unused, const char *path,
                                Dwarf_Addr start, void *found)
{
    (void)unused, (void)start;
    if (str_starts(path_base(path), "libc.so") || str_starts(path_base(path), "libc-"))
        *(Dwarf_Addr *)found = symbols_locate(module, "_IO_2_1_stdout_");
    return DWARF_CB_OK;
}

const char *unwound_unflushed(const struct unwound *self)
{
    struct _IO_FILE stream;
    Dwarf_Addr address = 0;
    dwfl_getmodules(self->session, seek_standard_output, &address, 0);
    if (!freeze_read(self->process, address, &stream, sizeof stream))
        return NULL;
    uintptr_t start = (uintptr_t)stream._IO_write_base;
    size_t length = (uintptr_t)stream._IO_write_ptr - start;
    char *text =
        length > 0 && length <= MOST_UNFLUSHED ? arena_alloc(self->arena, length + 1) : NULL;
    return text && freeze_read(self->process, start, text, length) ? text : NULL;
}

#else

const char *unwound_unflushed(const struct unwound *self)
{
    (void)self;
    return NULL;
}

#endif
