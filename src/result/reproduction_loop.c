#include "result/reproduction_loop.h"

#include "base/buffer.h"
#include "format/shell.h"
#include "os/system_shell.h"

/* For cmd a command is a call of rtest, perhaps after `cd /d DIR &&`, and rtest does the looping.
 */
static const char *repeated_call(struct arena *arena, const char *command, const char *starter,
                                 size_t tries)
{
    const char *options = command ? strstr(command, " --state-dir ") : NULL;
    if (!options)
        return command;
    const char *head = str_slice(arena, command, (size_t)(options - command));
    const char *after_cd = str_find_last(head, " && ");
    size_t program = after_cd ? (size_t)(after_cd - head) + strlen(" && ") : 0;
    return str_format(arena, "%.*s%s%s --repeat %zu%s", (int)program, head, starter, head + program,
                      tries, options);
}

const char *reproduction_loop(struct arena *arena, const char *own, size_t tries)
{
    return shell_is_posix(SYSTEM_SHELL)
               ? str_format(arena, "(for i in $(seq %zu); do %s || exit; done)", tries, own)
               : repeated_call(arena, own, "", tries);
}

/* Who gets there first may decide who fails, so the pause differs from try to try. */
const char *reproduction_loop_beside(struct arena *arena, const char *own, const str_list *others,
                                     size_t tries)
{
    struct buffer command = buffer_new(arena);
    if (!shell_is_posix(SYSTEM_SHELL)) {
        VEC_EACH (other, others)
            buffer_printf(&command, "%s >NUL 2>&1 & ",
                          repeated_call(arena, *other, "start \"\" /b ", tries));
        return str_concat(arena, command.data, reproduction_loop(arena, own, tries), "");
    }
    buffer_printf(&command, "(for i in $(seq %zu); do ", tries);
    VEC_EACH (other, others)
        buffer_printf(&command, "%s > /dev/null 2>&1 & ", *other);
    buffer_printf(&command, "sleep 0.0$((i %% 4 * 3)); %s || { wait; exit 1; }; wait; done)", own);
    return command.data;
}
