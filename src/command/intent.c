#include "command/intent.h"

#include "base/path.h"
#include "command/rtest_call.h"
#include "ctest/command.h"
#include "format/shell.h"
#include "framework/framework.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/image.h"

/* Whether a part of a command could start a test program: it names one, or a script. */
static bool may_run_tests(struct arena *arena, const struct shell_part *part, const char *directory)
{
    const char *search = str_concat(arena, directory, ":", str_or(env_own("PATH"), ""));
    VEC_EACH (word, &part->words) {
        const char *path = fs_find_program(arena, word->value, search, directory);
        bool is_first = word == part->words.items;
        if (is_first && shell_is_builtin(word->value) && !str_equal(word->value, "time"))
            return false;
        if (rtest_call_is_named(word->value))
            return true;
        if (word->expands ? is_first
            : path        ? framework_of(path) || ctest_is_program(path) ||
                         (is_first && !image_open(arena, path))
                   : is_first && !shell_is_assignment(word->value))
            return true;
    }
    return false;
}

static bool only_succeeds(const struct shell_part *part)
{
    const char *first = part->words.count > 0 ? path_base(part->words.items[0].value) : "";
    return str_equal(first, "true") || str_equal(first, ":") ||
           (str_equal(first, "exit") && part->words.count == 2 &&
            str_equal(part->words.items[1].value, "0"));
}

/* The script of `sh -c SCRIPT` stands in the place of that command. */
static shell_part_list split_with_inner_shells(struct arena *arena, const char *command)
{
    const shell_part_list outer = shell_split(arena, command);
    shell_part_list parts = {0};
    VEC_EACH (part, &outer) {
        const struct shell_word *words = part->words.items;
        bool is_shell = part->words.count > 2 && str_ends(words[0].value, "sh") &&
                        str_starts(words[1].value, "-") && str_ends(words[1].value, "c");
        const shell_part_list inner =
            is_shell ? shell_split(arena, words[2].value) : (shell_part_list){part, 1, 1};
        inner.items[0].join = part->join;
        inner.items[0].is_negated |= part->is_negated;
        VEC_EACH (entry, &inner)
            VEC_PUSH(arena, &parts, *entry);
    }
    return parts;
}

enum intent intent_of(const char *command, const char *directory)
{
    /* This spares the thousands of plain tests of a tree a look into their files. */
    if (!strpbrk(command, "|!") && !strstr(command, "break"))
        return INTENT_NONE;
    struct arena scratch = {0};
    const shell_part_list parts = split_with_inner_shells(&scratch, command);
    bool may_fail = false;
    bool retries = false;
    bool ran_tests = false; /* since the last `;` */
    VEC_EACH (part, &parts) {
        bool runs_tests = may_run_tests(&scratch, part, directory);
        bool ends_loop = part->join == SHELL_AND && part->words.count > 0 &&
                         str_equal(part->words.items[0].value, "break");
        ran_tests &= part->join != SHELL_AFTER;
        may_fail |= (part->is_negated && runs_tests) ||
                    (ran_tests && part->join == SHELL_OR && only_succeeds(part));
        retries |= ran_tests && ((runs_tests && part->join == SHELL_OR) || ends_loop);
        ran_tests |= runs_tests;
    }
    arena_free(&scratch);
    return may_fail ? INTENT_MAY_FAIL : retries ? INTENT_RETRIES : INTENT_NONE;
}
