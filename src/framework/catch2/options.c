#include "framework/catch2/options.h"

#include "os/path.h"

struct option {
    const char *name;
    char letter;
    bool takes_value;
    unsigned role;
};

/* Of both versions. */
static const struct option options[] = {
    {"input-file", 'f', true, CATCH2_SPEC_FILE},
    {"shard-count", 0, true, CATCH2_SHARD},
    {"shard-index", 0, true, CATCH2_SHARD},
    {"reporter", 'r', true, CATCH2_REPORTER},
    {"out", 'o', true, CATCH2_OUT},
    {"order", 0, true, CATCH2_ORDER},
    {"durations", 'd', true, CATCH2_DURATIONS},
    {"verbosity", 'v', true, CATCH2_APPEARANCE},
    {"use-colour", 0, true, CATCH2_APPEARANCE},
    {"colour-mode", 0, true, CATCH2_APPEARANCE},
    {"allow-running-no-tests", 0, false, CATCH2_ALLOW_NONE},
    {"help", 'h', false, CATCH2_QUERY},
    {"help", '?', false, CATCH2_QUERY},
    {"list-tests", 'l', false, CATCH2_QUERY},
    {"list-tags", 't', false, CATCH2_QUERY},
    {"list-test-names-only", 0, false, CATCH2_QUERY},
    {"list-reporters", 0, false, CATCH2_QUERY},
    {"list-listeners", 0, false, CATCH2_QUERY},
    {"libidentify", 0, false, CATCH2_QUERY},
    {"success", 's', false, CATCH2_OTHER},
    {"break", 'b', false, CATCH2_OTHER},
    {"nothrow", 'e', false, CATCH2_OTHER},
    {"invisibles", 'i', false, CATCH2_OTHER},
    {"abort", 'a', false, CATCH2_OTHER},
    {"filenames-as-tags", '#', false, CATCH2_OTHER},
    {"skip-benchmarks", 0, false, CATCH2_OTHER},
    {"benchmark-no-analysis", 0, false, CATCH2_OTHER},
    {"name", 'n', true, CATCH2_OTHER},
    {"abortx", 'x', true, CATCH2_OTHER},
    {"warn", 'w', true, CATCH2_OTHER},
    {"min-duration", 'D', true, CATCH2_OTHER},
    {"section", 'c', true, CATCH2_OTHER},
    {"generator-index", 'g', true, CATCH2_OTHER},
    {"path-filter", 'p', true, CATCH2_OTHER},
    {"rng-seed", 0, true, CATCH2_SEED},
    {"wait-for-keypress", 0, true, CATCH2_OTHER},
    {"premature-exit-guard-file", 0, true, CATCH2_OTHER},
    {"benchmark-samples", 0, true, CATCH2_OTHER},
    {"benchmark-resamples", 0, true, CATCH2_OTHER},
    {"benchmark-confidence-interval", 0, true, CATCH2_OTHER},
    {"benchmark-warmup-time", 0, true, CATCH2_OTHER},
};

/* Of several letters behind one dash, only the last can take a value. */
static const struct option *find_option(const char *word, size_t length)
{
    bool is_long = word[1] == '-';
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (is_long ? strlen(options[i].name) + 2 == length && str_starts(word + 2, options[i].name)
                    : options[i].letter == word[length - 1])
            return &options[i];
    return NULL;
}

struct catch2_arguments catch2_parse(struct arena *arena, const str_list *words)
{
    struct catch2_arguments arguments = {.words = words};
    bool may_be_value = false;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        size_t length = strcspn(word, " :=");
        struct catch2_argument argument = {may_be_value ? CATCH2_UNSURE : CATCH2_SPEC, word, i, 1};
        if (*word == '-') {
            const struct option *option = find_option(word, length);
            argument.role = option ? option->role : CATCH2_UNKNOWN;
            argument.value = word + length + (word[length] != '\0');
            if (option && option->takes_value && !word[length] && i + 1 < words->count) {
                argument.value = words->items[++i];
                argument.count++;
            }
        }
        may_be_value = argument.role == CATCH2_UNKNOWN && !word[length];
        argument.role = *word ? argument.role : CATCH2_OTHER;
        arguments.roles |= argument.role;
        VEC_PUSH(arena, &arguments.list, argument);
    }
    return arguments;
}

static str_list add_words(struct arena *arena, str_list words,
                          const struct catch2_arguments *arguments, unsigned roles)
{
    VEC_EACH (argument, &arguments->list)
        for (size_t i = 0; (argument->role & roles) && i < argument->count; i++)
            VEC_PUSH(arena, &words, arguments->words->items[argument->first + i]);
    return words;
}

str_list catch2_words_of(struct arena *arena, const struct catch2_arguments *arguments,
                         unsigned roles)
{
    return add_words(arena, (str_list){0}, arguments, roles);
}

str_list catch2_without(struct arena *arena, const struct catch2_arguments *arguments,
                        unsigned roles)
{
    str_list program = {0};
    VEC_PUSH(arena, &program, arguments->words->items[0]);
    return add_words(arena, program, arguments, ~roles);
}

/* As a file, "-" and "%stdout" are the output, and so in effect is "%stderr". */
static void add_reporter(struct catch2_reporters *all, const char *name, const char *file)
{
    static const char *const documents[] = {"xml",     "junit", "sonarqube",
                                            "compact", "tap",   "teamcity"};
    enum reporter_kind kind = str_equal(name, "console") ? REPORTER_CONSOLE
                              : str_find(documents, COUNT_OF(documents), name) < COUNT_OF(documents)
                                  ? REPORTER_DOCUMENT
                                  : REPORTER_OTHER;
    if (path_is_null_device(file))
        return;
    file = str_is_empty(file) || *file == '%' || str_equal(file, "-") ? NULL : file;
    all->any_file = str_or(file, all->any_file);
    if (kind < all->kind)
        *all = (struct catch2_reporters){kind, file, all->any_file};
}

/* Version 3 takes several, each as NAME[::KEY=VALUE...]. */
struct catch2_reporters catch2_reporters(struct arena *arena,
                                         const struct catch2_arguments *arguments)
{
    struct catch2_reporters all = {.kind = REPORTER_OTHER};
    const char *default_file = NULL;
    VEC_EACH (argument, &arguments->list)
        default_file = argument->role == CATCH2_OUT ? argument->value : default_file;
    VEC_EACH (argument, &arguments->list) {
        if (argument->role != CATCH2_REPORTER)
            continue;
        const char *spec = argument->value;
        const char *out = strstr(spec, "::out=");
        const char *file = default_file;
        if (out) {
            out += strlen("::out=");
            file =
                str_slice(arena, out, (size_t)(str_or(strstr(out, "::"), out + strlen(out)) - out));
        }
        add_reporter(&all, str_lower(arena, str_slice(arena, spec, strcspn(spec, ":"))), file);
    }
    if (!(arguments->roles & CATCH2_REPORTER))
        add_reporter(&all, "console", default_file);
    return all;
}
