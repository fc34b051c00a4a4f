#include "framework/pytest/call.h"

#include "os/path.h"

/* Whether the file is named `name`, perhaps with a version, as "python3.12" and "pytest-3" are. */
static bool is_named(const char *path, const char *name)
{
    const char *version = str_after(path_base(path), name);
    if (!version)
        return false;
    size_t length = strspn(version, "-." DIGITS);
    return version + length >= path_base(path) + path_program_length(path_base(path)) ||
           (length > 0 && str_is_digit(version[length - 1]));
}

static bool is_script(const char *path)
{
    return is_named(path, "pytest") || is_named(path, "py.test");
}

/* Python's short options may share a word, and a value may follow its option in the same word. */
static struct pytest_call read_python(struct arena *arena, const str_list *words)
{
    struct pytest_call call = {0};
    VEC_PUSH(arena, &call.python, words->items[0]);
    for (size_t at = 1; at < words->count; at++) {
        const char *word = words->items[at];
        if (*word != '-') {
            call.script = word;
            call.arguments = is_script(word) ? at + 1 : 0;
            break;
        }
        size_t flags = strcspn(word, "cmWX");
        char option = word[flags];
        if (word[1] == '-' || option == 'c')
            break;
        call.ignores_environment |= strcspn(word, "EI") < flags;
        if (flags > 1)
            VEC_PUSH(arena, &call.python, str_slice(arena, word, flags));
        if (!option)
            continue;
        const char *value = word[flags + 1]       ? word + flags + 1
                            : ++at < words->count ? words->items[at]
                                                  : "";
        if (option == 'm') {
            call.arguments = str_equal(value, "pytest") ? at + 1 : 0;
            break;
        }
        VEC_PUSH(arena, &call.python, str_format(arena, "-%c%s", option, value));
    }
    return call.arguments > 0 ? call : (struct pytest_call){0};
}

struct pytest_call pytest_call_read(struct arena *arena, const str_list *words)
{
    const char *program = words->count > 0 ? words->items[0] : "";
    /* Python 2 cannot read the plugin. */
    if (str_starts(path_base(program), "python2"))
        return (struct pytest_call){0};
    if (is_named(program, "python") || is_named(program, "pypy") ||
        is_named(program, "platform-python"))
        return read_python(arena, words);
    return (struct pytest_call){.arguments = is_script(program) ? 1 : 0};
}

str_list pytest_call_arguments(struct arena *arena, const str_list *words)
{
    size_t first = MIN(MAX(pytest_call_read(arena, words).arguments, 1), words->count);
    return (str_list){words->items + first, words->count - first, 0};
}
