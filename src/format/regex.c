#include "format/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/buffer.h"

enum {
    MATCH_LIMIT = 20 * 1000 * 1000,
    HEAP_LIMIT_KIB = 16 * 1024,
    JIT_STACK_START = 32 * 1024,
    JIT_STACK_LIMIT = 8 * 1024 * 1024,
};

struct regex {
    const char *pattern;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
};

static void release(void *object)
{
    struct regex *regex = object;
    pcre2_match_data_free(regex->match);
    pcre2_match_context_free(regex->limits);
    pcre2_jit_stack_free(regex->stack);
    pcre2_code_free(regex->code);
}

static void add_literal(struct buffer *out, char c)
{
    buffer_printf(out, "\\x%02x", (unsigned char)c);
}

/* `at` follows the '['. Returns the ']' that ends the class, or NULL. */
static const char *translate_class(struct buffer *out, const char *at)
{
    buffer_add(out, *at == '^' ? "[^" : "[");
    at += *at == '^';
    for (const char *first = at; *at && (*at != ']' || at == first); at++) {
        if (*at == '-' && at != first && at[1] != ']')
            buffer_add_char(out, '-');
        else
            add_literal(out, *at);
    }
    buffer_add_char(out, ']');
    return *at ? at : NULL;
}

/* In CMake's dialect only ^ $ . [] * + ? () | are special, and a backslash quotes any character. */
static const char *translate_cmake(struct arena *arena, const char *pattern, struct error *err)
{
    struct buffer out = buffer_new(arena);
    char previous = '(';
    for (const char *at = pattern; *at; at++) {
        char c = *at;
        bool repeats_nothing = strchr("*+?", c) && strchr("*+?(|", previous);
        if (c == '[')
            at = translate_class(&out, at + 1);
        else if (c == '\\' && at[1])
            add_literal(&out, *++at);
        else if (strchr("^$.*+?()|\\", c)) /* PCRE2 refuses a final backslash, as CMake does */
            buffer_add_char(&out, c);
        else
            add_literal(&out, c);
        if (!at || repeats_nothing) {
            error_write(err, "bad regex '%.500s': %s", pattern,
                        at ? "a repetition has nothing to repeat" : "'[' is not closed");
            return NULL;
        }
        previous = c;
    }
    return out.data;
}

struct regex *regex_compile(struct arena *arena, const char *pattern, enum regex_syntax syntax,
                            struct error *err)
{
    static const uint32_t options[] = {
        [REGEX_PLAIN] = PCRE2_MATCH_INVALID_UTF,
        [REGEX_CASELESS] = PCRE2_MATCH_INVALID_UTF | PCRE2_CASELESS,
        [REGEX_CMAKE] = PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY,
    };
    const char *source = syntax == REGEX_CMAKE ? translate_cmake(arena, pattern, err) : pattern;
    if (!source)
        return NULL;
    int code = 0;
    PCRE2_SIZE offset = 0;
    struct regex *regex = ARENA_NEW(arena, struct regex);
    regex->pattern = str_copy(arena, pattern);
    regex->code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, options[syntax], &code,
                                &offset, NULL);
    if (!regex->code) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(code, cause, sizeof cause);
        error_write(err, "bad regex '%.500s': %s", pattern, (const char *)cause);
        return NULL;
    }
    arena_defer(arena, release, regex);
    regex->match = pcre2_match_data_create(1, NULL);
    regex->limits = pcre2_match_context_create(NULL);
    if (!regex->match || !regex->limits)
        arena_exhausted();
    pcre2_set_match_limit(regex->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KIB);
    if (pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0) {
        regex->stack = pcre2_jit_stack_create(JIT_STACK_START, JIT_STACK_LIMIT, NULL);
        pcre2_jit_stack_assign(regex->limits, NULL, regex->stack);
    }
    return regex;
}

const char *regex_pattern(const struct regex *regex)
{
    return regex->pattern;
}

enum regex_answer regex_search(const struct regex *regex, const char *text, size_t length,
                               size_t *start)
{
    PCRE2_SPTR subject = (PCRE2_SPTR)text;
    int code = pcre2_match(regex->code, subject, length, 0, 0, regex->match, regex->limits);
    if (code == PCRE2_ERROR_JIT_STACKLIMIT)
        code =
            pcre2_match(regex->code, subject, length, 0, PCRE2_NO_JIT, regex->match, regex->limits);
    if (code < 0)
        return code == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_GAVE_UP;
    if (start)
        *start = pcre2_get_ovector_pointer(regex->match)[0];
    return REGEX_MATCH;
}

enum regex_answer regex_search_string(const struct regex *regex, const char *text)
{
    return regex_search(regex, text, strlen(text), NULL);
}
