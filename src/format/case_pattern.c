#include "format/case_pattern.h"

#include "format/glob.h"

bool case_patterns_match(const str_list *patterns, const char *program, const char *name,
                         bool by_substring)
{
    VEC_EACH (pattern, patterns) {
        const char *rest = str_after(*pattern, program);
        if (glob_match(*pattern, name) || (rest && !*rest) ||
            (rest && str_starts(rest, ": ") && glob_match(rest + 2, name)) ||
            (by_substring && strstr(name, *pattern)))
            return true;
    }
    return false;
}
