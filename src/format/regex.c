#include "format/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    MATCH_LIMIT = 20 * 1000 * 1000,
    HEAP_LIMIT_KIB = 16 * 1024,
    JIT_STACK_START = 32 * 1024,
    JIT_STACK_LIMIT = 8 * 1024 * 1024,
};

struct regex {
    const char *pattern;
    bool is_utf8;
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

/* A search can tell PCRE2 that a piece of text is not the whole, but only ^ and $ heed that. */
static const char *translate_anchors(struct arena *arena, const char *pattern)
{
    struct buffer out = buffer_new(arena);
    for (const char *at = pattern; *at;) {
        size_t length = *at == '\\' && at[1] ? 2 : 1;
        if (str_starts(at, "\\Q"))
            length = strstr(at, "\\E") ? (size_t)(strstr(at, "\\E") - at) : strlen(at);
        if (str_starts(at, "\\A") || str_starts(at, "\\G"))
            buffer_add(&out, "(?-m:^)");
        else if (str_starts(at, "\\Z"))
            buffer_add(&out, "(?-m:$)");
        else if (str_starts(at, "\\z"))
            buffer_add(&out, "(?-m:$\\z)");
        else
            buffer_add_bytes(&out, at, length);
        at += length;
    }
    return out.data;
}

static pcre2_code *compile(const char *source, uint32_t options, const char *pattern,
                           struct error *err)
{
    int number = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, options, &number, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(number, cause, sizeof cause);
        error_write(err, "bad regex '%.500s': %s", pattern, (const char *)cause);
    }
    return code;
}

struct regex *regex_compile(struct arena *arena, const char *pattern, enum regex_syntax syntax,
                            struct error *err)
{
    static const uint32_t options[] = {
        [REGEX_PLAIN] = PCRE2_UTF,
        [REGEX_CASELESS] = PCRE2_UTF | PCRE2_CASELESS,
        [REGEX_CASELESS_BYTES] = PCRE2_CASELESS,
        [REGEX_CMAKE] = PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY,
    };
    const char *source = syntax == REGEX_CMAKE ? translate_cmake(arena, pattern, err) : pattern;
    if (!source)
        return NULL;
    struct regex *regex = ARENA_NEW(arena, struct regex);
    regex->pattern = str_copy(arena, pattern);
    regex->is_utf8 = options[syntax] & PCRE2_UTF;
    regex->code = compile(source, options[syntax], pattern, err);
    if (!regex->code)
        return NULL;
    /* The translation could hide a fault such as [\A], and breaks a comment such as (?#\A). */
    struct error ignored;
    pcre2_code *translated = regex->is_utf8 ? compile(translate_anchors(arena, source),
                                                      options[syntax], pattern, &ignored)
                                            : NULL;
    if (translated) {
        pcre2_code_free(regex->code);
        regex->code = translated;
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

/* How many bytes at the start are valid UTF-8. Unlike XML, that includes U+FFFE and U+FFFF. */
static size_t valid_length(const char *text, size_t length)
{
    size_t at = 0;
    while (at < length) {
        uint64_t word = UINT64_MAX;
        if (length - at >= sizeof word)
            memcpy(&word, text + at, sizeof word);
        size_t size = word & 0x8080808080808080U ? text_character_length(text + at, length - at)
                                                 : sizeof word;
        if (size == 0 && length - at >= 3 &&
            (memcmp(text + at, "\xef\xbf\xbe", 3) == 0 ||
             memcmp(text + at, "\xef\xbf\xbf", 3) == 0))
            size = 3;
        if (size == 0)
            break;
        at += size;
    }
    return at;
}

static int match_piece(const struct regex *regex, const char *text, size_t length, uint32_t options)
{
    PCRE2_SPTR subject = (PCRE2_SPTR)text;
    int code = pcre2_match(regex->code, subject, length, 0, options, regex->match, regex->limits);
    if (code != PCRE2_ERROR_JIT_STACKLIMIT)
        return code;
    return pcre2_match(regex->code, subject, length, 0, options | PCRE2_NO_JIT, regex->match,
                       regex->limits);
}

/* Nothing matches a bad byte, so the pieces between them are searched one by one. That is what
 * PCRE2_MATCH_INVALID_UTF does, which PCRE2 lacks before 10.34. */
enum regex_answer regex_search(const struct regex *regex, const char *text, size_t length,
                               size_t *start)
{
    for (size_t at = 0, size; at <= length; at += size + 1) {
        size = regex->is_utf8 ? valid_length(text + at, length - at) : length;
        int code = match_piece(regex, text + at, size,
                               PCRE2_NO_UTF_CHECK | (at > 0 ? PCRE2_NOTBOL : 0) |
                                   (at + size < length ? PCRE2_NOTEOL : 0));
        if (code == PCRE2_ERROR_NOMATCH)
            continue;
        if (code < 0)
            return REGEX_GAVE_UP;
        if (start)
            *start = at + pcre2_get_ovector_pointer(regex->match)[0];
        return REGEX_MATCH;
    }
    return REGEX_NO_MATCH;
}

enum regex_answer regex_search_string(const struct regex *regex, const char *text)
{
    return regex_search(regex, text, strlen(text), NULL);
}
