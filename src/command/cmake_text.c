#include "command/cmake_text.h"

/* Each stands between spaces. A name with '(' is a command together with its first argument. */
static const char HARMLESS[] =
    " if elseif else endif foreach endforeach while endwhile break continue return block endblock"
    " function endfunction macro endmacro set unset list string math message separate_arguments"
    " cmake_minimum_required cmake_policy cmake_parse_arguments cmake_path get_filename_component"
    " find_program execute_process cmake_language(exit file(read file(strings file(size file(glob"
    " file(to_cmake_path file(to_native_path ";

/* What follows the comment, the quoted text, the bracket text or the one character at `at`; NULL if
 * it has no end. */
static const char *skip_piece(struct arena *arena, const char *at)
{
    const char *bracket = at + (*at == '#');
    size_t equals = *bracket == '[' ? strspn(bracket + 1, "=") : 0;
    if (*bracket == '[' && bracket[1 + equals] == '[') {
        const char *end =
            strstr(bracket, str_concat(arena, "]", str_slice(arena, bracket + 1, equals), "]"));
        return end ? end + equals + strlen("]]") : NULL;
    }
    if (*at == '#')
        return at + strcspn(at, "\n");
    if (*at != '"')
        return at + 1 + (*at == '\\' && at[1]);
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return *at ? at + 1 : NULL;
}

/* `at` is the opening parenthesis. */
static const char *skip_arguments(struct arena *arena, const char *at)
{
    for (int depth = 0; at && *at; at = skip_piece(arena, at))
        if ((depth += (*at == '(') - (*at == ')')) == 0)
            return at + 1;
    return NULL;
}

/* Reads a word in lower case, and the white space after it. */
static const char *read_name(struct arena *arena, const char **at)
{
    const char *start = *at;
    while (str_is_word(**at))
        ++*at;
    const char *name = str_lower(arena, str_slice(arena, start, (size_t)(*at - start)));
    *at += strspn(*at, WHITE_SPACE);
    return name;
}

/* The code of cmake_language(EVAL CODE "..."), if it is one quoted text without escapes; else NULL.
 */
static const char *evaluated_code(struct arena *arena, const char *at)
{
    const char *end =
        str_equal(read_name(arena, &at), "code") && *at == '"' ? strpbrk(at + 1, "\"\\") : NULL;
    return end && *end == '"' && end[1 + strspn(end + 1, WHITE_SPACE)] == ')'
               ? str_slice(arena, at + 1, (size_t)(end - at - 1))
               : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): evaluated code holds no quote, and so evaluates none itself */
bool cmake_text_is_harmless(struct arena *arena, const char *text)
{
    str_list own = {0};
    const char *at = str_or(str_after(text, "\xef\xbb\xbf"), text);
    while (at && *at) {
        if (str_is_space(*at) || *at == '#') {
            at = skip_piece(arena, at);
            continue;
        }
        const char *name = read_name(arena, &at);
        if (*at != '(')
            return false;
        const char *rest = at + 1 + strspn(at + 1, WHITE_SPACE);
        const char *first = read_name(arena, &rest);
        const char *code = str_equal(name, "cmake_language") && str_equal(first, "eval")
                               ? evaluated_code(arena, rest)
                               : NULL;
        if (str_equal(name, "function") || str_equal(name, "macro"))
            VEC_PUSH(arena, &own, first);
        if (!strstr(HARMLESS, str_concat(arena, " ", name, " ")) &&
            !strstr(HARMLESS, str_format(arena, " %s(%s ", name, first)) &&
            !str_list_has(&own, name) && !(code && cmake_text_is_harmless(arena, code)))
            return false;
        at = skip_arguments(arena, at);
    }
    return at != NULL;
}
