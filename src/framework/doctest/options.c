#include "framework/doctest/options.h"

#include "os/path.h"

static const struct {
    const char *name;
    const char *short_name;
    unsigned role;
} options[] = {
    {"test-case=", "tc=", DOCTEST_NAMES},
    {"test-case-exclude=", "tce=", DOCTEST_FILTER},
    {"test-suite=", "ts=", DOCTEST_FILTER},
    {"test-suite-exclude=", "tse=", DOCTEST_FILTER},
    {"source-file=", "sf=", DOCTEST_FILTER},
    {"source-file-exclude=", "sfe=", DOCTEST_FILTER},
    {"first=", "f=", DOCTEST_FILTER},
    {"last=", "l=", DOCTEST_FILTER},
    {"no-skip", "ns", DOCTEST_NO_SKIP},
    {"order-by=", "ob=", DOCTEST_ORDER},
    {"reporters=", "r=", DOCTEST_REPORTERS},
    {"out=", "o=", DOCTEST_OUT},
    {"quiet", "q", DOCTEST_QUIET},
    {"minimal", "m", DOCTEST_MINIMAL},
    {"no-exitcode", "ne", DOCTEST_NO_EXIT_CODE},
    {"help", "h", DOCTEST_QUERY},
    {"help", "?", DOCTEST_QUERY},
    {"version", "v", DOCTEST_QUERY},
    {"count", "c", DOCTEST_QUERY},
    {"no-run", "nr", DOCTEST_QUERY},
    {"list-test-cases", "ltc", DOCTEST_QUERY},
    {"list-test-suites", "lts", DOCTEST_QUERY},
    {"list-reporters", "lr", DOCTEST_QUERY},
};

static bool is_given(const char *text, const char *name)
{
    static const char *const on[] = {"", "=1", "=true", "=on", "=yes"};
    const char *rest = str_after(text, name);
    return rest &&
           (str_ends(name, "=") ? *rest != '\0' : str_find(on, COUNT_OF(on), rest) < COUNT_OF(on));
}

unsigned doctest_role_of(const char *word)
{
    const char *text = word + strspn(word, "-");
    text = str_or(str_after(text, "dt-"), text);
    for (size_t i = 0; *word == '-' && i < COUNT_OF(options); i++)
        if (is_given(text, options[i].name) || is_given(text, options[i].short_name))
            return options[i].role;
    return 0;
}

static str_list pick(struct arena *arena, const str_list *argv, unsigned roles, bool has_them)
{
    str_list words = {0};
    VEC_EACH (word, argv)
        if (((doctest_role_of(*word) & roles) != 0) == has_them)
            VEC_PUSH(arena, &words, *word);
    return words;
}

str_list doctest_words_of(struct arena *arena, const str_list *argv, unsigned roles)
{
    return pick(arena, argv, roles, true);
}

str_list doctest_without(struct arena *arena, const str_list *argv, unsigned roles)
{
    return pick(arena, argv, roles, false);
}

const char *doctest_value(const str_list *argv, unsigned role)
{
    const char *value = NULL;
    VEC_EACH (word, argv)
        if (doctest_role_of(*word) & role)
            value = str_or(strchr(*word, '='), "=") + 1;
    return value;
}

const char *doctest_report_file(const str_list *argv)
{
    const char *file = doctest_value(argv, DOCTEST_OUT);
    return doctest_value(argv, DOCTEST_QUIET) || path_is_null_device(file) ? NULL : file;
}

enum reporter_kind doctest_reporter_kind(struct arena *arena, const str_list *argv)
{
    const str_list names =
        str_split(arena, str_or(doctest_value(argv, DOCTEST_REPORTERS), "console"), ",");
    if (doctest_value(argv, DOCTEST_QUIET) || path_is_null_device(doctest_value(argv, DOCTEST_OUT)))
        return REPORTER_OTHER;
    if (str_list_has(&names, "console") && !doctest_value(argv, DOCTEST_MINIMAL))
        return REPORTER_CONSOLE;
    return str_list_has(&names, "xml") || str_list_has(&names, "junit") ? REPORTER_DOCUMENT
                                                                        : REPORTER_OTHER;
}
