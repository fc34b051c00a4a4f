/* Copies what the stacks of a process are read from, so that it may go on or end meanwhile. This
 * can block, so only the reader of os/hold.h calls it. Its handles last as long as the reader. */
#ifndef RTEST_OS_WINDOWS_SNAPSHOT_H
#define RTEST_OS_WINDOWS_SNAPSHOT_H

#include <stdint.h>

#include "os/process_tree.h"
#include "os/windows/system.h"

#define SNAPSHOT_ACCESS (PROCESS_QUERY_INFORMATION | PROCESS_VM_READ)

struct copied_thread {
    process_id id;
    HANDLE handle;
    const CONTEXT *registers;
    size_t stack_size; /* from the stack pointer outwards */
    const char *stack;
};

/* An executable or a DLL. */
struct module {
    const wchar_t *file;
    uint64_t start;
    DWORD size;
};

struct snapshot {
    process_id id;
    HANDLE process;
    VEC(struct copied_thread) threads;
    VEC(struct module) modules;
};

/* The thread `first` comes first, if the process has it. Of a process that is gone, it is empty. */
struct snapshot snapshot_take(struct arena *arena, process_id id, process_id first);

/* The one that holds the address, or NULL. */
const struct module *snapshot_find_module(const struct snapshot *self, uint64_t address);

/* Whether all the bytes could be read: from a copy, from the process, or from a module's file. */
bool snapshot_read(const struct snapshot *self, uint64_t address, void *out, size_t size);

#endif
