#include "os/quoting.h"

#include <strings.h>

#include "os/path.h"

/* No AutoRun commands, no expansion of !NAME!, and only the outer quotes are taken off. */
static const char *const cmd_words[] = {"cmd", "/d", "/e:on", "/v:off", "/s", "/c"};

/* Backslashes are plain, except before a quote, where they count in pairs. */
static void add_quoted(struct buffer *line, const char *word, const char *quote,
                       const char *percent)
{
    buffer_add_char(line, '"');
    for (size_t backslashes = 0;; word++) {
        for (; (!*word || *word == '"') && backslashes > 0; backslashes--)
            buffer_add_char(line, '\\');
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        buffer_add(line, *word == '"' ? quote : *word == '%' ? percent : (char[]){*word, '\0'});
    }
    buffer_add_char(line, '"');
}

/* Some runtimes expand wildcards, braces and single quotes, but not within double quotes. */
void quoting_add(struct buffer *line, const char *word)
{
    if (*word && !strpbrk(word, WHITE_SPACE "\"'*?[{"))
        buffer_add(line, word);
    else
        add_quoted(line, word, "\\\"", "%");
}

/* Quotes take the meaning from all of cmd's operators, and a doubled
 * quote does not end them. It expands %NAME% even there, so each '%' is followed by an expansion
 * that gives nothing, which keeps it from pairing with another. */
void quoting_add_for_cmd(struct buffer *line, const char *word)
{
    const char *end = word;
    while (str_is_word(*end) || (*end && strchr("+-./:@\\", *end)))
        end++;
    if (*word && !*end)
        buffer_add(line, word);
    else
        add_quoted(line, word, "\"\"", "%%cd:~,%");
}

bool quoting_is_cmd(const char *path)
{
    return path_is_program(path, "cmd");
}

bool quoting_is_batch_file(const char *path)
{
    const char *ending = str_or(strrchr(path, '.'), "");
    return strcasecmp(ending, ".bat") == 0 || strcasecmp(ending, ".cmd") == 0;
}

str_list quoting_call_cmd(struct arena *arena, const char *script)
{
    str_list argv = {0};
    for (size_t i = 0; i < COUNT_OF(cmd_words); i++)
        VEC_PUSH(arena, &argv, cmd_words[i]);
    VEC_PUSH(arena, &argv, script);
    return argv;
}

const char *quoting_script_of(const str_list *argv)
{
    bool is_call = argv->count == COUNT_OF(cmd_words) + 1;
    for (size_t i = 0; is_call && i < COUNT_OF(cmd_words); i++)
        is_call = str_equal(argv->items[i], cmd_words[i]);
    return is_call ? *VEC_LAST(argv) : NULL;
}
