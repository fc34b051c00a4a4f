#include "os/ending.h"

#include "os/exception_code.h"
#include "os/windows/ending.h"

/* A process leaves only a number. Where a crash ends and a status begins decides what WILL_FAIL and
 * PASS_REGULAR_EXPRESSION can turn into a pass, so the line is drawn where ctest draws it. */
void ending_take_exit_code(struct ending *ending, DWORD code)
{
    bool is_exception = code >> 28 == 0xC;
    ending->death = is_exception ? (int)code : 0;
    ending->code = is_exception ? 0 : (int)code;
}

char *ending_describe(struct arena *arena, const struct ending *ending)
{
    int code = ending_shell_status(ending);
    if (!ending->death && !exception_code_is_known((DWORD)code))
        return str_format(arena, "exited with status %d", code);
    return str_concat(arena, ending->death ? "died of exception " : "exited with status ",
                      exception_code_describe(arena, (DWORD)code), "");
}

int ending_shell_status(const struct ending *ending)
{
    return ending->death ? ending->death : ending->code;
}

bool death_is_fault(int death)
{
    return exception_code_is_fault((DWORD)death);
}

bool death_is_abort(int death)
{
    return (DWORD)death == STATUS_STACK_BUFFER_OVERRUN;
}
