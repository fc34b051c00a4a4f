#include "cli/arguments.h"

#include "base/number.h"
#include "base/suggest.h"

static const double SMALLEST_FACTOR = 0.001;
static const double LARGEST_FACTOR = 1000;

struct parser {
    struct arena *arena;
    enum command_bit command;
    const str_list *argv;
    size_t next;
    struct arguments *out;
    struct error *err;
};

static const char *peek(const struct parser *parser)
{
    return parser->next < parser->argv->count ? parser->argv->items[parser->next] : NULL;
}

/* `attached` is the value that shares the option's word, or NULL. */
static bool take_values(struct parser *parser, const struct option *option, const char *attached)
{
    str_list *values = &parser->out->values[option - option_table];
    if (!(option->commands & parser->command))
        return FAIL(parser->err, "--%s is not an option of this command", option->name);
    if (option->arity == ARITY_NONE && attached)
        return FAIL(parser->err, "--%s takes no value", option->name);
    const char *next = peek(parser);
    bool has_none =
        option->arity == ARITY_NONE || (option->arity == ARITY_ATTACHED && !attached) ||
        (option->arity == ARITY_OPTIONAL && !attached && (!next || (next[0] == '-' && next[1])));
    if (has_none || attached)
        VEC_PUSH(parser->arena, values, str_or(attached, ""));
    size_t needed = has_none ? 0 : (option->arity == ARITY_TWO ? 2U : 1U) - (attached != NULL);
    for (; needed > 0; needed--, parser->next++) {
        if (!peek(parser) || str_equal(peek(parser), "--"))
            return FAIL(parser->err, "--%s needs %s", option->name, option->placeholder);
        VEC_PUSH(parser->arena, values, peek(parser));
    }
    return true;
}

/* Only rtest.py's options may be shortened, so that a new option never breaks a script. */
static const struct option *find_long(const struct parser *parser, const char *name)
{
    str_list all = {0};
    str_list shortened = {0};
    const struct option *found = NULL;
    for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        if (str_equal_names(option->name, name))
            return option;
        const char *spelled = str_concat(parser->arena, "--", option->name, "");
        const char *start =
            str_slice(parser->arena, option->name, strnlen(option->name, strlen(name)));
        if (option->commands & parser->command)
            VEC_PUSH(parser->arena, &all, spelled);
        if (option->from_rtest_py && str_equal_names(start, name)) {
            VEC_PUSH(parser->arena, &shortened, spelled);
            found = option;
        }
    }
    const char *typed = str_concat(parser->arena, "--", name, "");
    if (shortened.count > 1)
        error_write(parser->err, "%s could mean %s", typed,
                    str_join(parser->arena, &shortened, " or "));
    else if (!found)
        error_write(parser->err, "unknown option %s%s", typed, suggest(parser->arena, typed, &all));
    return shortened.count == 1 ? found : NULL;
}

static bool parse_long(struct parser *parser, const char *word)
{
    size_t length = strcspn(word, "=");
    const struct option *option = find_long(parser, str_slice(parser->arena, word, length));
    return option && take_values(parser, option, word[length] ? word + length + 1 : NULL);
}

static bool parse_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        const struct option *option = option_table;
        while (option < option_table + OPTION_COUNT && option->letter != *letters)
            option++;
        if (option == option_table + OPTION_COUNT)
            return FAIL(parser->err, "unknown option -%c", *letters);
        if (option->arity != ARITY_NONE)
            return take_values(parser, option,
                               letters[1] ? letters + 1 + (letters[1] == '=') : NULL);
        if (!take_values(parser, option, NULL))
            return false;
    }
    return true;
}

bool arguments_parse(struct arena *arena, enum command_bit command, const str_list *argv,
                     struct arguments *out, struct error *err)
{
    struct parser parser = {arena, command, argv, 0, out, err};
    struct error later;
    *out = (struct arguments){.command = command};
    for (const char *word; (word = peek(&parser));) {
        parser.next++;
        if (out->has_words)
            VEC_PUSH(arena, &out->words, word);
        else if (str_equal(word, "--"))
            out->has_words = true;
        else if (word[0] != '-' || !word[1])
            VEC_PUSH(arena, &out->operands, word);
        else if (word[1] == '-' ? !parse_long(&parser, word + 2)
                                : !parse_letters(&parser, word + 1))
            parser.err = &later;
    }
    return parser.err == err;
}

bool argument_given(const struct arguments *arguments, enum option_id id)
{
    return arguments->values[id].count > 0;
}

const char *argument_value(const struct arguments *arguments, enum option_id id)
{
    return argument_given(arguments, id) ? *VEC_LAST(&arguments->values[id]) : NULL;
}

bool argument_blame(enum option_id id, struct error *err)
{
    return FAIL_CONTEXT(err, "--%s", option_table[id].name);
}

bool argument_count(const struct arguments *arguments, enum option_id id, size_t smallest,
                    size_t largest, size_t *out, struct error *err)
{
    const char *text = argument_value(arguments, id);
    return !text || (number_parse_count(text, out) && *out >= smallest && *out <= largest) ||
           FAIL(err, "--%s: '%s' is not a number from %zu to %zu", option_table[id].name, text,
                smallest, largest);
}

bool argument_duration(const struct arguments *arguments, enum option_id id, double *out,
                       struct error *err)
{
    const char *text = argument_value(arguments, id);
    return !text || number_parse_duration(text, out) ||
           FAIL(err, "--%s: '%s' is not a duration such as 90, 1.5s, 5m or 2h",
                option_table[id].name, text);
}

bool argument_factor(const struct arguments *arguments, enum option_id id, double *out,
                     struct error *err)
{
    const char *text = argument_value(arguments, id);
    return !text ||
           (number_parse_decimal(text, out) && *out >= SMALLEST_FACTOR && *out <= LARGEST_FACTOR) ||
           FAIL(err, "--%s: '%s' is not a number from %g to %g, such as 3 or 1.5",
                option_table[id].name, text, SMALLEST_FACTOR, LARGEST_FACTOR);
}

bool argument_choice(const struct arguments *arguments, enum option_id id,
                     const char *const *choices, size_t count, size_t *out, struct error *err)
{
    const char *text = argument_value(arguments, id);
    if (!text || (*out = str_find(choices, count, text)) < count)
        return true;
    struct arena scratch = {0};
    str_list list = {arena_copy(&scratch, choices, count * sizeof *choices), count, count};
    error_write(err, "--%s: '%s' is not one of %s", option_table[id].name, text,
                str_join(&scratch, &list, ", "));
    arena_free(&scratch);
    return false;
}

void arguments_repeat(struct arena *arena, const struct arguments *arguments,
                      const enum option_id *ids, size_t count, str_list *words)
{
    for (size_t i = 0; i < count; i++) {
        const struct option *option = &option_table[ids[i]];
        const str_list *values = &arguments->values[ids[i]];
        for (size_t at = 0; at < values->count; at++) {
            const char *flag = str_concat(arena, "--", option->name, "");
            if (option->arity == ARITY_TWO && at % 2 == 0)
                VEC_PUSH(arena, words, flag);
            if (option->arity == ARITY_TWO)
                VEC_PUSH(arena, words, values->items[at]);
            else
                VEC_PUSH(arena, words,
                         option->arity == ARITY_NONE
                             ? flag
                             : str_concat(arena, flag, "=", values->items[at]));
        }
    }
}
