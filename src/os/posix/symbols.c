#include "os/posix/symbols.h"

#include <dwarf.h>
#include <stdlib.h>

#include "os/demangle.h"
#include "os/path.h"

typedef VEC(Dwarf_Die) entry_list;

struct frame symbols_find_module(Dwfl *session, Dwarf_Addr address)
{
    Dwfl_Module *module = dwfl_addrmodule(session, address);
    return (struct frame){
        .module =
            module ? dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL) : NULL};
}

struct frame symbols_find(struct arena *arena, Dwfl *session, Dwarf_Addr address)
{
    struct frame frame = symbols_find_module(session, address);
    GElf_Off offset = 0;
    GElf_Sym symbol = {0};
    if (frame.module)
        frame.function =
            demangle(arena, dwfl_module_addrinfo(dwfl_addrmodule(session, address), address,
                                                 &offset, &symbol, NULL, NULL, NULL));
    return frame;
}

Dwarf_Addr symbols_locate(Dwfl_Module *module, const char *name)
{
    for (int i = 1; i < dwfl_module_getsymtab(module); i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *found = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        const char *version = found ? str_after(found, name) : NULL;
        if (version && (*version == '\0' || *version == '@'))
            return address;
    }
    return 0;
}

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return value;
}

/* Adds the inlined calls around the address, the innermost first. dwarf_getscopes would miss the
 * functions that a compiler describes inside a namespace, a class or another function. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes as deep as the scopes are nested */
static bool find_inlined(struct arena *arena, Dwarf_Die *parent, Dwarf_Addr address,
                         entry_list *calls)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        bool is_call = tag == DW_TAG_inlined_subroutine;
        bool is_code = is_call || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        bool is_scope = tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
                        tag == DW_TAG_structure_type || (is_code && !is_call);
        bool holds_address = is_code && dwarf_haspc(&entry, address) > 0;
        if (((holds_address || is_scope) && find_inlined(arena, &entry, address, calls)) ||
            holds_address) {
            if (is_call)
                VEC_PUSH(arena, calls, entry);
            return true;
        }
    }
    return false;
}

/* Where an inlined function has no mangled name, only its own part of the name is known. */
static const char *name_of(struct arena *arena, Dwarf_Die *call)
{
    return str_or(demangle(arena, string_of(call, DW_AT_linkage_name)),
                  string_of(call, DW_AT_name));
}

static void set_place(struct arena *arena, struct frame *frame, Dwarf_Die *unit, const char *file,
                      int line)
{
    const char *directory = string_of(unit, DW_AT_comp_dir);
    if (!file || line <= 0)
        return;
    file = directory && *directory == '/' ? path_join(arena, directory, file) : file;
    char *real = *file == '/' ? realpath(file, NULL) : NULL;
    frame->file = real ? str_copy(arena, real) : file;
    free(real);
    frame->line = line;
}

/* libdw's own search needs an index that clang does not write. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = NULL;
    do
        unit = module ? dwfl_module_nextcu(module, unit, bias) : NULL;
    while (unit && dwarf_haspc(unit, address - *bias) <= 0);
    return unit;
}

frame_list symbols_find_calls(struct arena *arena, Dwfl *session, Dwarf_Addr address)
{
    struct frame frame = symbols_find(arena, session, address);
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = find_unit(dwfl_addrmodule(session, address), address, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    Dwarf_Files *files = NULL;
    entry_list calls = {0};
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0 && dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        set_place(arena, &frame, unit, dwarf_linesrc(line, NULL, NULL), number);
        find_inlined(arena, unit, address - bias, &calls);
    }
    frame_list frames = {0};
    VEC_EACH (call, &calls) {
        VEC_PUSH(
            arena, &frames,
            (struct frame){name_of(arena, call), frame.file, frame.line, .module = frame.module});
        frame = (struct frame){frame.function, .module = frame.module};
        set_place(arena, &frame, unit,
                  dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL),
                  (int)number_of(call, DW_AT_call_line));
    }
    VEC_PUSH(arena, &frames, frame);
    return frames;
}
