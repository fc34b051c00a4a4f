#include "os/windows/command_line.h"

#include "base/buffer.h"
#include "os/path.h"
#include "os/windows/system.h"

/* In UTF-16 characters. Wine cuts a longer line short without a word. */
enum {
    LONGEST_LINE = 32766,
    LONGEST_LINE_FOR_CMD = 8191,
};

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
static void add_word(struct buffer *line, const char *word)
{
    if (*word && !strpbrk(word, WHITE_SPACE "\"'*?[{"))
        buffer_add(line, word);
    else
        add_quoted(line, word, "\\\"", "%");
}

/* cmd reads the line of a batch file. Quotes take the meaning from all its operators, and a doubled
 * quote does not end them. It expands %NAME% even there, so each '%' is followed by an expansion
 * that gives nothing, which keeps it from pairing with another. */
static void add_word_for_cmd(struct buffer *line, const char *word)
{
    const char *end = word;
    while (str_is_word(*end) || (*end && strchr("+-./:@\\", *end)))
        end++;
    if (*word && !*end)
        buffer_add(line, word);
    else
        add_quoted(line, word, "\"\"", "%%cd:~,%");
}

static bool is_batch_file(const char *path)
{
    const char *ending = str_or(strrchr(path, '.'), "");
    return _stricmp(ending, ".bat") == 0 || _stricmp(ending, ".cmd") == 0;
}

static const char *find_cmd(struct arena *arena)
{
    wchar_t folder[MAX_PATH] = L"";
    GetSystemDirectoryW(folder, MAX_PATH);
    return path_join(arena, system_path_text(arena, folder), "cmd.exe");
}

bool command_line_make(struct arena *arena, const struct launch *launch, struct command_line *out,
                       struct error *err)
{
    bool is_batch = is_batch_file(launch->path);
    struct buffer line = buffer_new(arena);
    buffer_add(&line, is_batch ? "cmd /d /e:on /v:off /s /c \"" : "");
    for (size_t i = 0; i < launch->argv.count; i++) {
        const char *word = launch->argv.items[i];
        if (is_batch && strpbrk(word, "\r\n"))
            return FAIL(err, "a batch file cannot be given an argument with a line break");
        buffer_add(&line, i > 0 ? " " : "");
        (is_batch ? add_word_for_cmd : add_word)(
            &line, i > 0 ? word : system_backslashed(arena, is_batch ? launch->path : word));
    }
    buffer_add(&line, is_batch ? "\"" : "");
    *out = (struct command_line){is_batch ? find_cmd(arena) : launch->path, line.data};
    size_t length = wcslen(system_wide(arena, line.data));
    size_t limit = is_batch ? LONGEST_LINE_FOR_CMD : LONGEST_LINE;
    return length <= limit || FAIL(err, "its command line has %zu characters, and %s allows %zu",
                                   length, is_batch ? "cmd" : "Windows", limit);
}
