#include "command/expansion.h"

#include "base/buffer.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"

#define NEEDS_SHELL "needs a POSIX shell; name one, as in shell=\"bash\" or bash -c"

struct expander {
    struct arena *arena;
    const str_list *env;
    const char *directory;
    str_list *out;
    const char *source; /* of the word */
    bool is_assignment; /* whose value is neither split nor matched against files */

    /* The argument that is being put together. A variable may make several of one word. */
    struct buffer text;
    struct buffer pattern; /* the same, with its quoted characters made plain */
    bool has_wildcard;
    bool is_begun; /* true also after empty quotes */
};

static void add(struct expander *self, char c, bool is_quoted)
{
    const char text[] = {c, '\0'};
    buffer_add(&self->text, text);
    buffer_add(&self->pattern, is_quoted ? fs_glob_literal(self->arena, text) : text);
    self->has_wildcard |= !is_quoted && strchr("*?[", c);
    self->is_begun = true;
}

/* A pattern that matches no file stays as it is. */
static void end_argument(struct expander *self)
{
    struct arena *arena = self->arena;
    const char *text = self->text.data;
    const str_list files = self->has_wildcard && !self->is_assignment
                               ? fs_glob(arena, self->directory, self->pattern.data)
                               : (str_list){0};
    VEC_EACH (file, &files)
        VEC_PUSH(arena, self->out,
                 path_is_absolute(text) ? *file
                                        : str_concat(arena, str_starts(text, "./") ? "./" : "",
                                                     path_inside(*file, self->directory), ""));
    if (files.count == 0 && self->is_begun)
        VEC_PUSH(arena, self->out, text);
    self->text = buffer_new(arena);
    self->pattern = buffer_new(arena);
    self->has_wildcard = self->is_begun = false;
}

static void add_value(struct expander *self, const char *value, bool is_quoted)
{
    for (; value && *value; value++) {
        if (is_quoted || self->is_assignment || !strchr(" \t\n", *value))
            add(self, *value, is_quoted);
        else
            end_argument(self);
    }
}

/* Starts at a '$', and returns what follows the variable, or NULL if it is of another kind. */
static const char *add_variable(struct expander *self, const char *at, bool is_quoted)
{
    bool has_braces = at[1] == '{';
    const char *name = at + 1 + has_braces;
    const char *end = name;
    while (str_is_word(*end) && !str_is_digit(*name))
        end++;
    if (end == name) {
        add(self, '$', true);
        return has_braces || (*name && strchr("(@*#?-$!" DIGITS, *name)) ? NULL : name;
    }
    const char *value = env_get(self->env, str_slice(self->arena, name, (size_t)(end - name)));
    const char *fallback = has_braces ? str_after(end + (*end == ':'), "-") : NULL;
    if (fallback) {
        size_t length = strcspn(fallback, "}$`'\"\\");
        if (!value || (!*value && *end == ':'))
            value = str_slice(self->arena, fallback, length);
        end = fallback + length;
    }
    add_value(self, value, is_quoted);
    return !has_braces ? end : *end == '}' ? end + 1 : NULL;
}

/* Returns where the rest of the word starts. */
static const char *add_home(struct expander *self)
{
    const char *at = self->source;
    while (self->is_assignment && *at && (at == self->source || at[-1] != '='))
        add(self, *at++, true);
    const char *home = str_or(env_get(self->env, "HOME"), env_get(self->env, "USERPROFILE"));
    if (!home || *at != '~' || (at[1] && at[1] != '/'))
        return at;
    add_value(self, home, true);
    return at + 1;
}

static bool expand_word(struct expander *self, struct error *err)
{
    char quote = '\0';
    for (const char *at = add_home(self); *at;) {
        if (*at == quote || (!quote && (*at == '\'' || *at == '"'))) {
            quote = (char)(quote ? '\0' : *at);
            self->is_begun = true;
            at++;
        } else if (quote != '\'' && (*at == '$' || *at == '`')) {
            at = *at == '$' ? add_variable(self, at, quote != '\0') : NULL;
            if (!at)
                return FAIL(err, "%.100s " NEEDS_SHELL, self->source);
        } else if (!quote && *at == '\\' && str_is_word(at[1])) {
            return FAIL(err,
                        "%.100s would lose its backslashes; write a path with '/', or put it in "
                        "single quotes",
                        self->source);
        } else if (*at == '\\' && at[1] &&
                   (!quote || (quote == '"' && strchr("$`\"\\\n", at[1])))) {
            if (at[1] != '\n')
                add(self, at[1], true);
            at += 2;
        } else {
            add(self, *at++, quote != '\0');
        }
    }
    end_argument(self);
    return true;
}

/* An assignment sees the ones before it, but the arguments see none of them. */
bool expansion_of_words(struct arena *arena, const shell_word_list *words, const str_list *env,
                        const char *directory, str_list *out, struct error *err)
{
    str_list assigned = env_copy(arena, env);
    bool is_assignment = true;
    *out = (str_list){0};
    VEC_EACH (word, words) {
        is_assignment = is_assignment && shell_is_assignment(word->source);
        struct expander self = {.arena = arena,
                                .env = is_assignment ? &assigned : env,
                                .directory = directory,
                                .out = out,
                                .source = word->source,
                                .is_assignment = is_assignment,
                                .text = buffer_new(arena),
                                .pattern = buffer_new(arena)};
        if (!expand_word(&self, err))
            return false;
        if (is_assignment)
            env_assign(arena, &assigned, *VEC_LAST(out));
    }
    return true;
}
