#include "command/checker.h"

#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"

#define VALGRIND_VARIABLE "VALGRIND_OPTS"
#define LOG_OPTION "--log-file"

static void add_words(struct arena *arena, str_list *options, const char *text)
{
    const str_list words = str_split(arena, text, WHITE_SPACE);
    str_list_append(arena, options, &words);
}

/* In the order in which the checker reads them, so that a later one wins. */
static str_list options_of(struct arena *arena, const struct launcher *checker,
                           const struct launch *launch)
{
    str_list options = {0};
    if (checker->is_valgrind) {
        const char *home = env_get(&launch->env, "HOME");
        add_words(arena, &options,
                  home ? fs_read_or_null(arena, path_join(arena, home, ".valgrindrc")) : NULL);
        add_words(arena, &options, env_get(&launch->env, VALGRIND_VARIABLE));
        add_words(arena, &options,
                  fs_read_or_null(arena, path_join(arena, launch->directory, ".valgrindrc")));
    }
    str_list_append(arena, &options, &checker->words);
    return options;
}

/* The value that was given last, or NULL. valgrind also takes "--TOOL:NAME=VALUE". */
static const char *value_of(const str_list *options, const char *option)
{
    const char *value = NULL;
    for (size_t i = 0; i < options->count; i++) {
        const char *word = str_or(str_after(options->items[i], "--"), "");
        size_t tool = strcspn(word, ":=");
        const char *rest = str_after(word + (word[tool] == ':' ? tool + 1 : 0), option + 2);
        if (rest && *rest == '=')
            value = rest + 1;
        else if (rest && !*rest && i + 1 < options->count)
            value = options->items[i + 1];
    }
    return value;
}

static bool has_any(const str_list *options, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (value_of(options, names[i]))
            return true;
    return false;
}

const char *checker_log(struct arena *arena, const struct launcher *checker,
                        const struct launch *launch)
{
    const str_list options = options_of(arena, checker, launch);
    const char *log = value_of(&options, LOG_OPTION);
    return str_is_empty(log) || fs_is_special(path_join(arena, launch->directory, log)) ? NULL
                                                                                        : log;
}

void checker_set_log(struct arena *arena, struct launcher *checker, const char *log)
{
    const char *option = str_concat(arena, LOG_OPTION "=", log, "");
    if (!value_of(&checker->words, LOG_OPTION))
        checker_ask(arena, checker, option);
    str_list *words = &checker->words;
    *words = env_copy(arena, words);
    for (size_t i = 1; i < words->count; i++) {
        if (str_equal(words->items[i - 1], LOG_OPTION))
            words->items[i] = log;
        else if (str_starts(words->items[i], "--") && strstr(words->items[i], "log-file="))
            words->items[i] = option;
    }
}

const char *checker_question(struct arena *arena, const struct launcher *checker,
                             const struct launch *launch)
{
    static const char *const unreadable[] = {"--xml-file",   "--xml-fd", "--xml-socket", "--log-fd",
                                             "--log-socket", "--prefix", "--print-level"};
    static const char *const recounting[] = {"--errors-for-leak-kinds", "--show-leak-kinds",
                                             "--show-possibly-lost", "--track-fds"};
    const str_list options = options_of(arena, checker, launch);
    bool is_lost = has_any(&options, unreadable, COUNT_OF(unreadable)) ||
                   (value_of(&options, LOG_OPTION) && !checker_log(arena, checker, launch));
    if (is_lost)
        return value_of(&options, "--error-exitcode") ? NULL : CHECKER_ASK_FOR_STATUS;
    bool is_quiet = str_list_has(&options, "-q") || str_list_has(&options, "--quiet");
    /* This brings back the summary that -q leaves out. */
    return is_quiet && has_any(&options, recounting, COUNT_OF(recounting)) ? "--show-error-list=yes"
                                                                           : NULL;
}

void checker_ask(struct arena *arena, struct launcher *checker, const char *question)
{
    const str_list *words = &checker->words;
    str_list all = {0};
    VEC_PUSH(arena, &all, words->items[0]);
    VEC_PUSH(arena, &all, question);
    str_list_append(arena, &all, &(str_list){words->items + 1, words->count - 1, 0});
    checker->words = all;
}

void checker_ask_valgrinds(struct arena *arena, str_list *env, const char *question)
{
    const char *given = str_or(env_get(env, VALGRIND_VARIABLE), "");
    if (!strstr(given, question))
        env_set(arena, env, VALGRIND_VARIABLE,
                str_concat(arena, question, *given ? " " : "", given));
}
