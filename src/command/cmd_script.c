#include "command/cmd_script.h"

#include "format/shell.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/quoting.h"

#define OPERATORS "&|<>()"

/* Some ways of failing set the status and yet do not stop `&&`. A crash's status is negative. */
#define STOP_ON_FAILURE " if errorlevel 1 (exit 1) else if not errorlevel 0 (exit 1) else "

#define INVERT_STATUS " & if errorlevel 1 (exit 0) else if not errorlevel 0 (exit 0) else exit 1"

struct translator {
    struct arena *arena;
    const str_list *env;
    const char *directory;
    struct buffer line;
    bool awaits_program;
    bool awaits_file; /* of a redirection */
    bool is_chain;    /* nothing but `&&` joins its pipelines */
    const char *fault;
};

bool cmd_script_has_builtin(const char *name)
{
    static const char *const builtins[] = {
        "call", "cd",     "chdir", "copy",  "del",    "dir",  "echo", "erase", "exit", "false",
        "for",  "if",     "md",    "mkdir", "mklink", "move", "popd", "pushd", "rd",   "rem",
        "ren",  "rename", "rmdir", "set",   "start",  "true", "type", "ver"};
    return str_find(builtins, COUNT_OF(builtins), name) < COUNT_OF(builtins);
}

/* cmd knows only double quotes, and no backslash protects one. Returns the word's end. */
static const char *skip_word(struct translator *self, const char *at)
{
    bool is_quoted = false;
    for (; *at && (is_quoted || !(strchr(" \t\n" OPERATORS, *at) || str_starts(at, "\\\n")));
         at++) {
        is_quoted = is_quoted != (*at == '"');
        if (*at == '`' ||
            (*at == '$' && at[1] && (str_is_word(at[1]) || strchr("({?@*#$!", at[1]))))
            self->fault = "does not expand $NAME, $(...) or `...`";
        else if (*at == '\n')
            self->fault = "would run only the first line";
        else if (!is_quoted && *at == ';')
            self->fault = "does not end a command at ';'";
        else if (!is_quoted && *at == '\'')
            self->fault = "does not know single quotes";
        else if (!is_quoted && *at == '^')
            self->fault = "would drop a '^' outside double quotes";
    }
    if (is_quoted)
        self->fault = "would not find the end of a double quote";
    return at;
}

/* To cmd a '/' starts an option. Only after `call` does it heed the status of a batch file. */
static void add_program(struct translator *self, const char *word)
{
    struct arena *arena = self->arena;
    const str_list parts = str_split(arena, word, "\"");
    const char *name = str_join(arena, &parts, "");
    const char *path =
        cmd_script_has_builtin(name)
            ? NULL
            : fs_find_program(arena, name, env_get(self->env, "PATH"), self->directory);
    if (str_equal(word, "true") || str_equal(word, ":") || str_equal(word, "false")) {
        buffer_printf(&self->line, "cmd /d /c exit %d", str_equal(word, "false"));
        return;
    }
    if (shell_is_assignment(word) || (!path && str_equal(name, "env")))
        self->fault = "cannot set a variable in front of a program";
    else if (!path && shell_is_builtin(name) && !cmd_script_has_builtin(name))
        self->fault = str_format(arena, "has no '%s' as a POSIX shell has", name);
    buffer_add(&self->line, path && quoting_is_batch_file(path) ? "call " : "");
    for (; *word; word++)
        buffer_add_char(&self->line, (char)(*word == '/' ? '\\' : *word));
}

static const char *add_word(struct translator *self, const char *at)
{
    const char *end = skip_word(self, at);
    const char *word = str_slice(self->arena, at, (size_t)(end - at));
    if (self->awaits_program && !self->awaits_file)
        add_program(self, word);
    else
        buffer_add(&self->line, self->awaits_file && str_equal(word, "/dev/null") ? "NUL" : word);
    self->awaits_program = self->awaits_program && self->awaits_file;
    self->awaits_file = false;
    return end;
}

static const char *add_operator(struct translator *self, const char *at, bool guards)
{
    bool redirects = *at == '<' || *at == '>';
    size_t length = (at[1] == *at && !strchr("()", *at)) || (redirects && at[1] == '&') ? 2 : 1;
    bool is_and = str_starts(at, "&&");
    if (str_starts(at, "&>"))
        self->fault = "would lose the status before '&>'";
    buffer_add_bytes(&self->line, at, length);
    buffer_add(&self->line, is_and && guards ? STOP_ON_FAILURE : "");
    self->is_chain = self->is_chain && (redirects || is_and || (*at == '|' && length == 1));
    self->awaits_file = redirects;
    self->awaits_program = redirects ? self->awaits_program : *at != ')';
    return at + length;
}

static void translate(struct translator *self, const char *at, bool guards)
{
    bool has_ended = false;
    self->line = buffer_new(self->arena);
    self->awaits_program = self->is_chain = true;
    while (*at && !self->fault) {
        if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (str_starts(at, "\\\n")) {
            at += strlen("\\\n");
        } else if (strchr(" \t\n", *at)) {
            has_ended = has_ended || (*at == '\n' && !self->awaits_program);
            buffer_add_char(&self->line, ' ');
            at++;
        } else if (has_ended) {
            self->fault = "would run only the first line";
        } else {
            at = strchr(OPERATORS, *at) ? add_operator(self, at, guards) : add_word(self, at);
        }
    }
}

const char *cmd_script_from(struct arena *arena, const char *text, const str_list *env,
                            const char *directory, struct error *err)
{
    struct translator self = {.arena = arena, .env = env, .directory = directory};
    bool is_inverted = str_starts(text, "! ") && shell_alternatives(arena, text).count == 1;
    text += is_inverted;
    translate(&self, text, false);
    if (self.is_chain)
        translate(&self, text, true);
    if (!self.fault)
        return str_concat(arena, str_trim(arena, self.line.data), is_inverted ? INVERT_STATUS : "",
                          "");
    error_write(err,
                "the command goes to cmd, which %s; make it one call of a program, or name a "
                "shell, as in shell=\"bash\" or bash -c",
                self.fault);
    return NULL;
}
