#include "command/call.h"

#include "os/env.h"
#include "os/path.h"

str_list call_words(struct arena *arena, const struct shell_command *command)
{
    str_list words = {0};
    VEC_EACH (word, &command->words)
        VEC_PUSH(arena, &words, word->value);
    return words;
}

struct call call_parse(struct arena *arena, const str_list *words)
{
    struct call call = {0};
    bool after_env = false;
    for (; call.program < words->count; call.program++) {
        const char *word = words->items[call.program];
        if (shell_is_assignment(word))
            VEC_PUSH(arena, &call.settings, word);
        else if (path_is_program(word, "env"))
            after_env = true;
        else if (after_env && str_equal(word, "-u") && call.program + 1 < words->count)
            VEC_PUSH(arena, &call.settings, words->items[++call.program]);
        else if (after_env && str_starts(word, "--unset="))
            VEC_PUSH(arena, &call.settings, word + strlen("--unset="));
        else if (after_env && str_equal(word, "-i"))
            call = (struct call){.program = call.program, .starts_empty = true};
        else if (!after_env || !str_equal(word, "--"))
            break;
    }
    /* `env` alone, or with an option not known here, is itself the program. */
    if (after_env && (call.program == words->count || words->items[call.program][0] == '-')) {
        call = (struct call){0};
        for (; shell_is_assignment(words->items[call.program]); call.program++)
            VEC_PUSH(arena, &call.settings, words->items[call.program]);
    }
    return call;
}

struct launch call_guess(struct arena *arena, const char *command)
{
    struct shell_command parsed = shell_parse(arena, command);
    str_list words = call_words(arena, &parsed);
    struct call call = call_parse(arena, &words);
    struct launch launch = {.env = call_environment(arena, &call, &(str_list){0}),
                            .directory = "."};
    for (size_t i = call.program; i < words.count; i++)
        VEC_PUSH(arena, &launch.argv, words.items[i]);
    return launch;
}

str_list call_environment(struct arena *arena, const struct call *call, const str_list *inherited)
{
    str_list env = call->starts_empty ? (str_list){0} : env_copy(arena, inherited);
    VEC_EACH (setting, &call->settings)
        env_assign(arena, &env, *setting);
    return env;
}
