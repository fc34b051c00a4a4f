#include "format/shell.h"

#include "base/buffer.h"
#include "os/path.h"
#include "os/quoting.h"
#include "os/system_shell.h"

enum {
    DEEPEST = 32
};

static const char *skip_expansion(const char *at, size_t depth);

/* Each skip_ function starts at its construct and returns what follows, or NULL if it has no end.
 */
static const char *skip_until(const char *at, char close)
{
    for (at++; *at && *at != close; at++)
        at += close == '`' && *at == '\\' && at[1];
    return *at ? at + 1 : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static const char *skip_nested(const char *at, char close, size_t depth)
{
    if (depth > DEEPEST)
        return NULL;
    for (at++; at && *at && *at != close;) {
        if (*at == '$' || *at == '`')
            at = skip_expansion(at, depth + 1);
        else if (*at == '\'' && close != '"')
            at = skip_until(at, '\'');
        else if (*at == '"' || (*at == '(' && close == ')'))
            at = skip_nested(at, *at == '"' ? '"' : ')', depth + 1);
        else
            at += *at == '\\' && at[1] ? 2 : 1;
    }
    return at && *at ? at + 1 : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static const char *skip_expansion(const char *at, size_t depth)
{
    if (*at == '`')
        return skip_until(at, '`');
    if (at[1] == '(' || at[1] == '{')
        return skip_nested(at + 1, at[1] == '(' ? ')' : '}', depth);
    return at + 1;
}

static const char *read_expansion(const char *at, struct shell_word *word, struct buffer *value)
{
    const char *end = skip_expansion(at, 0);
    if (!end)
        return NULL;
    size_t length = (size_t)(end - at);
    word->expands = true;
    word->substitutes = word->substitutes || memchr(at, '`', length) || memchr(at, '(', length);
    buffer_add_bytes(value, at, length);
    return end;
}

static const char *read_double_quoted(const char *at, struct shell_word *word, struct buffer *value)
{
    for (at++; at && *at && *at != '"';) {
        if (*at == '$' || *at == '`') {
            at = read_expansion(at, word, value);
        } else if (*at == '\\' && at[1] && strchr("$`\"\\\n", at[1])) {
            buffer_add_bytes(value, at + 1, at[1] != '\n');
            at += 2;
        } else {
            buffer_add_char(value, *at++);
        }
    }
    return at && *at ? at + 1 : NULL;
}

static const char *read_word(struct arena *arena, const char *start, struct shell_word *word)
{
    struct buffer value = buffer_new(arena);
    const char *at = start;
    while (at && *at && !strchr(" \t\n;&|<>()", *at)) {
        if (*at == '\'') {
            const char *end = skip_until(at, '\'');
            buffer_add_bytes(&value, at + 1, end ? (size_t)(end - at - 2) : 0);
            at = end;
        } else if (*at == '"') {
            at = read_double_quoted(at, word, &value);
        } else if (*at == '$' || *at == '`') {
            at = read_expansion(at, word, &value);
        } else if (*at == '\\' && at[1]) {
            buffer_add_bytes(&value, at + 1, at[1] != '\n');
            at += 2;
        } else {
            word->expands = word->expands || strchr("*?[~{", *at);
            buffer_add_char(&value, *at++);
        }
    }
    word->source = at ? str_slice(arena, start, (size_t)(at - start)) : NULL;
    word->value = value.data;
    return at;
}

static bool is_first_cd(const struct shell_command *command)
{
    return !command->directory.source && command->words.count == 2 &&
           str_equal(command->words.items[0].source, "cd") &&
           command->words.items[1].value[0] != '-' && !command->words.items[1].substitutes;
}

struct shell_command shell_parse(struct arena *arena, const char *text)
{
    const struct shell_command compound = {.shape = SHELL_COMPOUND};
    struct shell_command command = {.shape = SHELL_BLANK};
    bool line_ended = false;
    for (const char *at = text; *at;) {
        if (*at == ' ' || *at == '\t' || *at == '\n') {
            line_ended = line_ended || (*at == '\n' && command.words.count > 0);
            at++;
        } else if (str_starts(at, "\\\n")) {
            at += 2;
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (!line_ended && str_starts(at, "2>&1") && strchr(" \t\n", at[4])) {
            command.joins_streams = true;
            at += strlen("2>&1");
        } else if (!line_ended && str_starts(at, "&&") && is_first_cd(&command)) {
            command = (struct shell_command){.directory = command.words.items[1]};
            at += strlen("&&");
        } else {
            struct shell_word word = {0};
            const char *end = read_word(arena, at, &word);
            if (line_ended || !end || end == at)
                return compound;
            VEC_PUSH(arena, &command.words, word);
            command.shape = SHELL_SIMPLE;
            at = end;
        }
    }
    bool is_unfinished =
        command.words.count == 0 && (command.directory.source || command.joins_streams);
    return is_unfinished ? compound : command;
}

shell_call_list shell_alternatives(struct arena *arena, const char *text)
{
    shell_call_list calls = {0};
    bool line_ended = false;
    VEC_PUSH(arena, &calls, (shell_word_list){0});
    for (const char *at = text, *end; *at; at = end) {
        shell_word_list *words = VEC_LAST(&calls);
        struct shell_word word = {0};
        line_ended |= strchr("\n;", *at) && words->count > 0;
        if (str_starts(at, "\\\n") || (strchr("<>", *at) && at[1] == '&')) {
            end = at + 2;
        } else if (strchr(" \t\n;<>#", *at)) {
            end = at + (*at == '#' ? strcspn(at, "\n") : 1);
        } else if (!line_ended && str_starts(at, "||") && words->count > 0) {
            VEC_PUSH(arena, &calls, (shell_word_list){0});
            end = at + strlen("||");
        } else if (!line_ended && (end = read_word(arena, at, &word)) && end > at) {
            VEC_PUSH(arena, words, word);
        } else {
            return (shell_call_list){0};
        }
    }
    return VEC_LAST(&calls)->count > 0 ? calls : (shell_call_list){0};
}

bool shell_is_posix(const char *path)
{
    static const char *const shells[] = {"sh", "bash", "dash", "ash", "ksh", "zsh"};
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        if (path_is_program(path, shells[i]))
            return true;
    return false;
}

bool shell_is_assignment(const char *word)
{
    const char *end = word;
    while (str_is_word(*end))
        end++;
    return end > word && *end == '=' && !str_is_digit(*word);
}

bool shell_is_builtin(const char *name)
{
    static const char *const builtins[] = {
        "!",       ".",     ":",      "[",      "[[",    "alias",  "break", "case",     "cd",
        "command", "echo",  "eval",   "exec",   "exit",  "export", "false", "for",      "hash",
        "if",      "kill",  "popd",   "printf", "pushd", "pwd",    "read",  "readonly", "return",
        "set",     "shift", "source", "test",   "time",  "trap",   "true",  "type",     "ulimit",
        "umask",   "unset", "until",  "wait",   "while", "{",
    };
    return str_find(builtins, COUNT_OF(builtins), name) < COUNT_OF(builtins);
}

const char *shell_quote(struct arena *arena, const char *text)
{
    const char *at = text;
    while (str_is_word(*at) || (*at && strchr("%+,-./:=@", *at)))
        at++;
    if (at > text && !*at)
        return text;
    struct buffer quoted = buffer_new(arena);
    buffer_add_char(&quoted, '\'');
    for (at = text; *at; at++) {
        buffer_add(&quoted, *at == '\'' ? "'\\'" : "");
        buffer_add_char(&quoted, *at);
    }
    buffer_add_char(&quoted, '\'');
    return quoted.data;
}

char *shell_join(struct arena *arena, const str_list *words)
{
    str_list quoted = {0};
    VEC_EACH (word, words) {
        /* A quoted name would no longer make an assignment. */
        size_t name = shell_is_assignment(*word) ? strcspn(*word, "=") + 1 : 0;
        const char *rest = name > 0 && !(*word)[name] ? "" : shell_quote(arena, *word + name);
        VEC_PUSH(arena, &quoted, str_concat(arena, str_slice(arena, *word, name), rest, ""));
    }
    return str_join(arena, &quoted, " ");
}

str_list shell_values(struct arena *arena, const str_list *sources)
{
    str_list values = {0};
    VEC_EACH (source, sources) {
        const shell_word_list words = shell_parse(arena, *source).words;
        VEC_PUSH(arena, &values, words.count == 1 ? words.items[0].value : *source);
    }
    return values;
}

const char *shell_word_for_user(struct arena *arena, const char *text)
{
    const char *quoted = shell_quote(arena, text);
    if (shell_is_posix(SYSTEM_SHELL) || (quoted == text && !strpbrk(text, "%,")))
        return quoted;
    struct buffer word = buffer_new(arena);
    quoting_add_for_cmd(&word, text);
    return word.data;
}

/* To cmd a '/' in a program's name starts an option. */
const char *shell_for_user(struct arena *arena, const char *text)
{
    if (shell_is_posix(SYSTEM_SHELL))
        return text;
    const shell_word_list words = shell_parse(arena, text).words;
    str_list line = {0};
    VEC_EACH (word, &words) {
        char *value = str_copy(arena, word->value);
        for (char *at = value; word == words.items && (at = strchr(at, '/'));)
            *at = '\\';
        VEC_PUSH(arena, &line, shell_word_for_user(arena, value));
    }
    return str_join(arena, &line, " ");
}
