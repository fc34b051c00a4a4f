#include "command/intent.h"

#include "format/shell.h"
#include "os/path.h"

static bool only_succeeds(const shell_word_list *words)
{
    const char *first = path_base(words->items[0].value);
    return str_equal(first, "true") || str_equal(first, ":") ||
           (str_equal(first, "exit") && words->count == 2 && str_equal(words->items[1].value, "0"));
}

/* A ctest test can have these forms only inside `sh -c SCRIPT`. */
static const char *script_of(struct arena *arena, const char *command)
{
    const shell_word_list words = shell_parse(arena, command).words;
    bool calls_shell = words.count > 2 && shell_is_posix(words.items[0].value) &&
                       str_starts(words.items[1].value, "-") && str_ends(words.items[1].value, "c");
    return calls_shell ? words.items[2].value : command;
}

enum intent intent_of(const char *command)
{
    if (!strpbrk(command, "|!"))
        return INTENT_NONE;
    struct arena scratch = {0};
    const shell_call_list calls = shell_alternatives(&scratch, script_of(&scratch, command));
    enum intent intent = INTENT_NONE;
    if (calls.count == 2)
        intent = only_succeeds(&calls.items[1]) ? INTENT_MAY_FAIL : INTENT_RETRIES;
    else if (calls.count == 1 && str_equal(calls.items[0].items[0].source, "!"))
        intent = INTENT_MAY_FAIL;
    arena_free(&scratch);
    return intent;
}
