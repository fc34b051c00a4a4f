#include "os/path.h"

const char PATH_SEPARATORS[] = "/";
const char PATH_LIST_SEPARATOR[] = ":";
const char PATH_NULL_DEVICE[] = "/dev/null";

size_t path_root_length(const char *path)
{
    return *path == '/';
}

bool path_starts_alike(const char *path, const char *other, size_t length)
{
    return strncmp(path, other, length) == 0;
}

size_t path_program_length(const char *name)
{
    return strlen(name);
}
