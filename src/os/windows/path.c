#include "os/path.h"

#include <ctype.h>

const char PATH_SEPARATORS[] = "/\\";
const char PATH_LIST_SEPARATOR[] = ";";
const char PATH_NULL_DEVICE[] = "NUL";

static size_t with_separator(const char *path, size_t start)
{
    size_t end = start + strcspn(path + start, PATH_SEPARATORS);
    return end + (path[end] != '\0');
}

/* "/a" counts too. It is on the current drive, whichever directory it is seen from. */
size_t path_root_length(const char *path)
{
    size_t separators = strspn(path, PATH_SEPARATORS);
    if (separators == 2 && path[2])
        return with_separator(path, with_separator(path, 2));
    if (isalpha((unsigned char)path[0]) && path[1] == ':' && strspn(path + 2, PATH_SEPARATORS) > 0)
        return strlen("C:/");
    return separators > 0;
}

static int folded(char c)
{
    return c == '\\' ? '/' : tolower((unsigned char)c);
}

bool path_starts_alike(const char *path, const char *other, size_t length)
{
    for (size_t i = 0; i < length && (path[i] || other[i]); i++)
        if (folded(path[i]) != folded(other[i]))
            return false;
    return true;
}

size_t path_program_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot > name && _stricmp(dot, ".exe") == 0 ? (size_t)(dot - name) : strlen(name);
}
