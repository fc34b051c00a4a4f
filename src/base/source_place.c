#include "base/source_place.h"

#include "base/number.h"

/* Where the digits start that end at `end`, if `mark` stands before them; else 0. */
static size_t find_number(const char *text, size_t end, char mark)
{
    size_t start = end;
    while (start > 0 && str_is_digit(text[start - 1]))
        start--;
    return start > 1 && start < end && text[start - 1] == mark ? start : 0;
}

struct source_place source_place_read(const char *text, size_t length)
{
    bool has_brackets = length > 0 && text[length - 1] == ')';
    size_t end = length - has_brackets;
    char opener = has_brackets ? '(' : ':';
    size_t column = find_number(text, end, has_brackets ? ',' : ':');
    size_t line = column > 0 ? find_number(text, column - 1, opener) : 0;
    line = line > 0 ? line : find_number(text, end, opener);
    return line > 0 ? (struct source_place){line - 1, number_leading(text + line), length}
                    : (struct source_place){0};
}

struct source_place source_place_read_leading(const char *line)
{
    for (size_t end = 0;; end++) {
        end += strcspn(line + end, ":\n");
        bool is_last = line[end] != ':';
        const struct source_place place = is_last || !str_is_digit(line[end + 1])
                                              ? source_place_read(line, end)
                                              : (struct source_place){0};
        if (place.length > 0 || is_last)
            return place;
    }
}

const char *source_place_file(struct arena *arena, const char *file)
{
    if (!file || !strchr(file, '\\'))
        return file;
    char *copy = str_copy(arena, file);
    for (char *at = copy; (at = strchr(at, '\\'));)
        *at = '/';
    return copy;
}
