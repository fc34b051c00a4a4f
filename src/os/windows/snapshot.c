#include "os/windows/snapshot.h"

#include <stdlib.h>

#include "os/hold.h"
#include "os/windows/process_tree.h"

/* It needs windows.h first. */
#include <psapi.h>

enum {
    LONGEST_PATH = 32768,
    MOST_MODULES = 2048,
    /* Frames further out seldom change, so they can be read while the thread runs. */
    COPIED_STACK = 64 * 1024,
    PATIENCE_MS = 1000,
};

struct question {
    CONTEXT registers;
    HANDLE thread;
};

static const char *as_pointer(uint64_t address)
{
    return (const char *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static DWORD WINAPI answer(void *context)
{
    struct question *question = context;
    return (DWORD)GetThreadContext(question->thread, &question->registers);
}

/* A thread that is stuck in a driver never answers, so another thread asks it. NULL on failure. */
static const CONTEXT *read_registers(HANDLE thread)
{
    /* An arena does not align it, and may be gone when a late answer comes. */
    struct question *question = malloc(sizeof *question);
    if (!question)
        return NULL;
    *question = (struct question){.registers.ContextFlags = CONTEXT_FULL, .thread = thread};
    HANDLE asker = CreateThread(NULL, 0, answer, question, 0, NULL);
    DWORD has_answer = FALSE;
    if (asker && WaitForSingleObject(asker, PATIENCE_MS) == WAIT_OBJECT_0)
        GetExitCodeThread(asker, &has_answer);
    return has_answer ? &question->registers : NULL;
}

static void copy_stack(struct arena *arena, HANDLE process, struct copied_thread *thread)
{
    const char *start = as_pointer(thread->registers->Rsp);
    MEMORY_BASIC_INFORMATION region;
    if (!VirtualQueryEx(process, start, &region, sizeof region))
        return;
    size_t size =
        MIN((size_t)((const char *)region.BaseAddress + region.RegionSize - start), COPIED_STACK);
    char *copy = arena_alloc(arena, size);
    thread->stack = copy;
    thread->stack_size = ReadProcessMemory(process, start, copy, size, NULL) ? size : 0;
}

static void add_thread(struct arena *arena, struct snapshot *self, process_id id)
{
    struct copied_thread thread = {
        id,
        .handle = OpenThread(THREAD_GET_CONTEXT | THREAD_SUSPEND_RESUME | THREAD_QUERY_INFORMATION,
                             FALSE, (DWORD)id)};
    if (!thread.handle || GetProcessIdOfThread(thread.handle) != (DWORD)self->id)
        return;
    bool is_suspended = SuspendThread(thread.handle) != (DWORD)-1;
    thread.registers = read_registers(thread.handle);
    if (thread.registers) {
        copy_stack(arena, self->process, &thread);
        VEC_PUSH(arena, &self->threads, thread);
    }
    if (is_suspended)
        ResumeThread(thread.handle);
}

static void add_modules(struct arena *arena, struct snapshot *self)
{
    HMODULE modules[MOST_MODULES];
    DWORD size = 0;
    if (!EnumProcessModules(self->process, modules, sizeof modules, &size))
        return;
    for (size_t i = 0; i < MIN(size / sizeof(HMODULE), MOST_MODULES); i++) {
        wchar_t file[LONGEST_PATH];
        MODULEINFO facts;
        DWORD length = GetModuleFileNameExW(self->process, modules[i], file, LONGEST_PATH);
        if (length > 0 && length < LONGEST_PATH &&
            GetModuleInformation(self->process, modules[i], &facts, sizeof facts))
            VEC_PUSH(arena, &self->modules,
                     (struct module){arena_copy(arena, file, (length + 1) * sizeof *file),
                                     (uintptr_t)facts.lpBaseOfDll, facts.SizeOfImage});
    }
}

struct snapshot snapshot_take(struct arena *arena, process_id id, process_id first)
{
    struct snapshot self = {id, .process = OpenProcess(SNAPSHOT_ACCESS, FALSE, (DWORD)id)};
    if (!self.process)
        return self;
    add_modules(arena, &self);
    add_thread(arena, &self, first);
    const thread_list threads =
        process_tree_threads(arena, &(member_list){&(struct member){.pid = id}, 1, 1});
    VEC_EACH (thread, &threads)
        if (*thread != first && self.threads.count < MOST_THREADS)
            add_thread(arena, &self, *thread);
    return self;
}

const struct module *snapshot_find_module(const struct snapshot *self, uint64_t address)
{
    VEC_EACH (module, &self->modules)
        if (address - module->start < module->size)
            return module;
    return NULL;
}

/* The file is mapped as it would be loaded, but none of its code is run. The lowest bits of the
 * handle say so, and are no part of the address. */
static bool read_from_file(const struct module *module, uint64_t address, void *out, size_t size)
{
    HMODULE mapped = LoadLibraryExW(module->file, NULL, LOAD_LIBRARY_AS_IMAGE_RESOURCE);
    uintptr_t start = (uintptr_t)mapped & ~(uintptr_t)3;
    return mapped &&
           ReadProcessMemory(GetCurrentProcess(), as_pointer(start + address - module->start), out,
                             size, NULL);
}

bool snapshot_read(const struct snapshot *self, uint64_t address, void *out, size_t size)
{
    VEC_EACH (thread, &self->threads) {
        uint64_t offset = address - thread->registers->Rsp;
        if (offset < thread->stack_size && size <= thread->stack_size - offset) {
            memcpy(out, thread->stack + offset, size);
            return true;
        }
    }
    const struct module *module = snapshot_find_module(self, address);
    return ReadProcessMemory(self->process, as_pointer(address), out, size, NULL) ||
           (module && read_from_file(module, address, out, size));
}
