/* fs_glob. Windows' own patterns have no classes, and also match the short names of files. */
#include <ctype.h>

#include "os/fs.h"
#include "os/path.h"

static int folded(char c)
{
    return tolower((unsigned char)c);
}

/* The rest of the pattern if its first element, which is no '*', matches `c`; else NULL. */
static const char *match_one(const char *pattern, char c)
{
    bool is_negated = *pattern == '[' && (pattern[1] == '!' || pattern[1] == '^');
    const char *first = pattern + 1 + is_negated;
    const char *end = *pattern == '[' && *first ? strchr(first + 1, ']') : NULL;
    if (!end)
        return *pattern == '?' || folded(*pattern) == folded(c) ? pattern + 1 : NULL;
    bool is_member = false;
    for (const char *low = first, *high; low < end; low = high + 1) {
        high = low[1] == '-' && low + 2 < end ? low + 2 : low;
        is_member = is_member || (folded(c) >= folded(*low) && folded(c) <= folded(*high));
    }
    return is_member != is_negated ? end + 1 : NULL;
}

static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *retry = name;
    if (*name == '.' && *pattern != '.')
        return false;
    while (*name) {
        const char *rest = *pattern == '*' ? NULL : match_one(pattern, *name);
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (rest) {
            pattern = rest;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static void add_matches(struct arena *arena, const char *folder, const char *part, str_list *out)
{
    bool is_literal = !strpbrk(part, "*?[");
    const str_list names = is_literal ? (str_list){&part, 1, 1} : fs_list(arena, folder);
    VEC_EACH (name, &names)
        if (is_literal ? fs_exists(path_join(arena, folder, part)) : matches(part, *name))
            VEC_PUSH(arena, out, path_join(arena, folder, *name));
}

str_list fs_glob(struct arena *arena, const char *directory, const char *pattern)
{
    size_t root = path_root_length(pattern);
    const str_list parts = str_split(arena, pattern + root, PATH_SEPARATORS);
    str_list paths = {0};
    VEC_PUSH(arena, &paths, path_join(arena, directory, str_slice(arena, pattern, root)));
    VEC_EACH (part, &parts) {
        const str_list folders = paths;
        paths = (str_list){0};
        VEC_EACH (folder, &folders)
            add_matches(arena, *folder, *part, &paths);
    }
    return paths;
}
