#include "os/windows/unwind.h"

#include "base/map.h"
#include "os/demangle.h"
#include "os/library.h"
#include "os/path.h"
#include "os/windows/symbol_table.h"

/* It needs windows.h first. */
#include <dbghelp.h>

/* mingw-w64's header may lack these. */
typedef DWORD WINAPI inline_counter(HANDLE process, DWORD64 address);
typedef BOOL WINAPI inline_finder(HANDLE process, DWORD64 start, DWORD start_context,
                                  DWORD64 start_return, DWORD64 address, DWORD *context,
                                  DWORD *index);
typedef BOOL WINAPI inline_namer(HANDLE process, DWORD64 address, ULONG context, DWORD64 *offset,
                                 SYMBOL_INFOW *symbol);
typedef BOOL WINAPI inline_placer(HANDLE process, DWORD64 address, ULONG context, DWORD64 module,
                                  DWORD *offset, IMAGEHLP_LINEW64 *line);

/* Only the reader needs the library, so rtest is not linked with it. */
static struct {
    __typeof__(SymSetOptions) *set_options;
    __typeof__(SymInitializeW) *initialize;
    __typeof__(SymLoadModuleExW) *load_module;
    __typeof__(SymCleanup) *clean_up;
    __typeof__(StackWalk64) *walk;
    __typeof__(SymFunctionTableAccess64) *find_entry;
    __typeof__(SymGetModuleBase64) *find_base;
    __typeof__(SymFromAddrW) *name;
    __typeof__(SymGetLineFromAddrW64) *place;
    inline_counter *count_inlined;
    inline_finder *find_inlined;
    inline_namer *name_inlined;
    inline_placer *place_inlined;
} dbghelp;

/* dbghelp passes no context to the function that reads memory. */
static const struct snapshot *walked;

struct unwinder {
    struct arena *arena;
    const struct snapshot *snapshot;
    struct map tables; /* a module's path -> its symbol_table */
};

#define LOAD(member, name) library_find(library, name, (void *)&dbghelp.member)

static bool load_dbghelp(void)
{
    void *library = library_open("dbghelp.dll");
    return library && LOAD(set_options, "SymSetOptions") && LOAD(initialize, "SymInitializeW") &&
           LOAD(load_module, "SymLoadModuleExW") && LOAD(clean_up, "SymCleanup") &&
           LOAD(walk, "StackWalk64") && LOAD(find_entry, "SymFunctionTableAccess64") &&
           LOAD(find_base, "SymGetModuleBase64") && LOAD(name, "SymFromAddrW") &&
           LOAD(place, "SymGetLineFromAddrW64") &&
           LOAD(count_inlined, "SymAddrIncludeInlineTrace") &&
           LOAD(find_inlined, "SymQueryInlineTrace") &&
           LOAD(name_inlined, "SymFromInlineContextW") &&
           LOAD(place_inlined, "SymGetLineFromInlineContextW");
}

/* A PDB is sought where the linker wrote it, and beside the modules. Without a path of its own,
 * dbghelp would ask the servers in _NT_SYMBOL_PATH about the user's programs, and wait for them. */
static bool begin_session(struct arena *arena, const struct snapshot *snapshot)
{
    str_list folders = {0};
    VEC_EACH (module, &snapshot->modules)
        str_list_add_once(arena, &folders,
                          path_parent(arena, system_path_text(arena, module->file)));
    const char *path = system_backslashed(arena, str_join(arena, &folders, ";"));
    dbghelp.set_options(SYMOPT_DEFERRED_LOADS | SYMOPT_LOAD_LINES | SYMOPT_UNDNAME |
                        SYMOPT_IGNORE_NT_SYMPATH | SYMOPT_NO_PROMPTS | SYMOPT_FAIL_CRITICAL_ERRORS);
    if (!dbghelp.initialize(snapshot->process, system_wide(arena, path), FALSE))
        return false;
    VEC_EACH (module, &snapshot->modules)
        dbghelp.load_module(snapshot->process, NULL, module->file, NULL, module->start,
                            module->size, NULL, 0);
    return true;
}

static SYMBOL_INFOW *new_symbol(struct arena *arena)
{
    SYMBOL_INFOW *symbol = arena_alloc(arena, sizeof *symbol + MAX_SYM_NAME * sizeof(wchar_t));
    symbol->SizeOfStruct = sizeof *symbol;
    symbol->MaxNameLen = MAX_SYM_NAME;
    return symbol;
}

static void set_place(struct arena *arena, struct frame *frame, const IMAGEHLP_LINEW64 *line)
{
    /* Microsoft's compiler marks code that has no line with numbers such as 0xF00F00. */
    if (line->LineNumber == 0 || line->LineNumber >= 0xF00F00)
        return;
    frame->file = system_path_text(arena, line->FileName);
    frame->line = (int)line->LineNumber;
}

/* An export, or an entry of a symbol table, is only the nearest name before the address. The
 * module's table for unwinding shows whether another function starts in between. */
static bool is_in_same_function(const struct unwinder *self, const struct module *module,
                                uint64_t start, uint64_t address)
{
    const RUNTIME_FUNCTION *entry = dbghelp.find_entry(self->snapshot->process, address);
    return !entry || module->start + entry->BeginAddress <= start;
}

static const char *find_name(struct unwinder *self, const struct module *module, const char *path,
                             uint64_t address)
{
    if (!map_get(&self->tables, path))
        map_put(self->arena, &self->tables, path, symbol_table_read(self->arena, path));
    const struct listed_function *listed =
        symbol_table_find(map_get(&self->tables, path), address - module->start);
    if (listed)
        return is_in_same_function(self, module, module->start + listed->start, address)
                   ? listed->name
                   : NULL;
    SYMBOL_INFOW *symbol = new_symbol(self->arena);
    bool is_named = dbghelp.name(self->snapshot->process, address, &(DWORD64){0}, symbol) &&
                    (!(symbol->Flags & SYMFLAG_EXPORT) ||
                     is_in_same_function(self, module, symbol->Address, address));
    return is_named ? system_narrow(self->arena, symbol->Name) : NULL;
}

/* The innermost first. */
static void add_inlined(const struct unwinder *self, uint64_t address, const char *module,
                        frame_list *frames)
{
    HANDLE process = self->snapshot->process;
    DWORD count = dbghelp.count_inlined(process, address);
    DWORD context = 0;
    if (count == 0 ||
        !dbghelp.find_inlined(process, address, 0, address, address, &context, &(DWORD){0}))
        return;
    for (DWORD i = 0; i < count; i++) {
        SYMBOL_INFOW *symbol = new_symbol(self->arena);
        IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
        struct frame frame = {.module = module};
        if (dbghelp.name_inlined(process, address, context + i, &(DWORD64){0}, symbol))
            frame.function = demangle(self->arena, system_narrow(self->arena, symbol->Name));
        if (dbghelp.place_inlined(process, address, context + i, 0, &(DWORD){0}, &line))
            set_place(self->arena, &frame, &line);
        VEC_PUSH(self->arena, frames, frame);
    }
}

static void add_frames(struct unwinder *self, uint64_t address, frame_list *frames)
{
    const struct module *module = snapshot_find_module(self->snapshot, address);
    IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
    struct frame frame = {0};
    if (module) {
        frame.module = system_path_text(self->arena, module->file);
        add_inlined(self, address, frame.module, frames);
        if (dbghelp.place(self->snapshot->process, address, &(DWORD){0}, &line))
            set_place(self->arena, &frame, &line);
        frame.function = demangle(self->arena, find_name(self, module, frame.module, address));
    }
    VEC_PUSH(self->arena, frames, frame);
}

static BOOL CALLBACK read_memory(HANDLE process, DWORD64 address, void *out, DWORD size,
                                 DWORD *count)
{
    (void)process;
    bool is_read = snapshot_read(walked, address, out, size);
    *count = is_read ? size : 0;
    return is_read;
}

static frame_list walk(struct unwinder *self, const struct copied_thread *thread)
{
    CONTEXT registers = *thread->registers;
    frame_list frames = {0};
    bool is_in_call = false;
    /* A call through a bad pointer leaves no frame, so the thread is taken back to that call. */
    if (!snapshot_find_module(self->snapshot, registers.Rip)) {
        is_in_call =
            snapshot_read(self->snapshot, registers.Rsp, &registers.Rip, sizeof registers.Rip);
        registers.Rsp += sizeof registers.Rip;
    }
    STACKFRAME64 at = {.AddrPC = {registers.Rip, .Mode = AddrModeFlat},
                       .AddrFrame = {registers.Rbp, .Mode = AddrModeFlat},
                       .AddrStack = {registers.Rsp, .Mode = AddrModeFlat}};
    walked = self->snapshot;
    while (frames.count < MOST_FRAMES &&
           dbghelp.walk(IMAGE_FILE_MACHINE_AMD64, walked->process, thread->handle, &at, &registers,
                        read_memory, dbghelp.find_entry, dbghelp.find_base, NULL) &&
           at.AddrPC.Offset != 0) {
        /* A return address lies after its call, and may be on the next line. */
        add_frames(self, at.AddrPC.Offset - is_in_call, &frames);
        is_in_call = true;
    }
    frames.count = MIN(frames.count, MOST_FRAMES);
    return frames;
}

void unwind(struct arena *arena, const struct snapshot *snapshot, struct reading *reading)
{
    struct unwinder self = {.arena = arena, .snapshot = snapshot};
    if (snapshot->modules.count == 0 || !load_dbghelp() || !begin_session(arena, snapshot))
        return;
    VEC_EACH (thread, &snapshot->threads)
        VEC_PUSH(arena, &reading->threads,
                 (struct read_thread){snapshot->id, thread->id, walk(&self, thread)});
    dbghelp.clean_up(snapshot->process);
}
