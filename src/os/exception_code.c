#include "os/exception_code.h"

/* These come from ntstatus.h. */
static const struct exception {
    uint32_t code;
    bool is_fault;
    const char *name;
} exceptions[] = {
    {0x40000015, false, "fatal application exit"},
    {0x80000002, false, "misaligned data"},
    {0x80000003, false, "breakpoint"},
    {0xC0000005, true, "access violation"},
    {0xC0000006, true, "a mapped file could not be read"},
    {0xC0000008, true, "invalid handle"},
    {0xC0000017, false, "out of memory"},
    {0xC000001D, true, "illegal instruction"},
    {0xC000007B, false, "the program or a DLL is not for this system"},
    {0xC000008E, true, "floating-point division by zero"},
    {0xC0000090, true, "invalid floating-point operation"},
    {0xC0000091, true, "floating-point overflow"},
    {0xC0000094, true, "integer division by zero"},
    {0xC0000095, true, "integer overflow"},
    {0xC0000096, true, "privileged instruction"},
    {0xC00000FD, true, "stack overflow"},
    {0xC0000135, false, "a DLL that it needs was not found"},
    {0xC0000139, false, "a DLL lacks a function that it needs"},
    {0xC000013A, false, "ended by Ctrl-C or Ctrl-Break"},
    {0xC0000142, false, "a DLL could not initialise"},
    {0xC0000374, true, "heap corruption"},
    {0xC0000409, true, "abort, or a failed security check"},
    {0xC0000417, true, "invalid argument to the C runtime"},
    {0xC0000420, true, "failed assertion"},
    {0xC0000602, true, "fail-fast exception"},
    {0xE06D7363, false, "uncaught C++ exception"},
};

static const struct exception *find(uint32_t code)
{
    for (size_t i = 0; i < COUNT_OF(exceptions); i++)
        if (exceptions[i].code == code)
            return &exceptions[i];
    return NULL;
}

bool exception_code_is_known(uint32_t code)
{
    return find(code) != NULL;
}

bool exception_code_is_fault(uint32_t code)
{
    const struct exception *known = find(code);
    return known && known->is_fault;
}

const char *exception_code_describe(struct arena *arena, uint32_t code)
{
    const struct exception *known = find(code);
    return str_format(arena, "0x%08X%s", (unsigned)code,
                      known ? str_concat(arena, " (", known->name, ")") : "");
}
