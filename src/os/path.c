#include "os/path.h"

#include "base/buffer.h"

enum {
    SAFE_NAME_LIMIT = 60
};

static bool is_separator(char c)
{
    return c && strchr(PATH_SEPARATORS, c);
}

bool path_is_absolute(const char *path)
{
    return path_root_length(path) > 0;
}

bool path_is_root(const char *path)
{
    return *path && !path[path_root_length(path)];
}

bool path_is_null_device(const char *path)
{
    return path && path_starts_alike(path, PATH_NULL_DEVICE, strlen(PATH_NULL_DEVICE) + 1);
}

bool path_has_folder(const char *path)
{
    return strpbrk(path, PATH_SEPARATORS) != NULL;
}

char *path_join(struct arena *arena, const char *directory, const char *name)
{
    bool is_absolute = path_is_absolute(name);
    const char *first = is_absolute ? name : directory;
    size_t root = path_root_length(first);
    struct buffer path = buffer_new(arena);
    for (size_t i = 0; i < root; i++)
        buffer_add_bytes(&path, is_separator(first[i]) ? "/" : first + i, 1);
    const char *pieces[] = {first + root, is_absolute ? "" : name};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        for (const char *part = pieces[i]; *(part += strspn(part, PATH_SEPARATORS));) {
            size_t length = strcspn(part, PATH_SEPARATORS);
            if (length != 1 || *part != '.') {
                buffer_add(&path, path.length && path.data[path.length - 1] != '/' ? "/" : "");
                buffer_add_bytes(&path, part, length);
            }
            part += length;
        }
    }
    buffer_add(&path, path.length ? "" : ".");
    return path.data;
}

const char *path_base(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, PATH_SEPARATORS));)
        path = separator + 1;
    return path;
}

char *path_parent(struct arena *arena, const char *path)
{
    size_t length = (size_t)(path_base(path) - path);
    if (length == 0)
        return str_copy(arena, ".");
    return str_slice(arena, path, MAX(length - 1, path_root_length(path)));
}

const char *path_program_name(struct arena *arena, const char *path)
{
    const char *name = path_base(path);
    size_t length = path_program_length(name);
    return name[length] ? str_slice(arena, name, length) : name;
}

bool path_is_program(const char *path, const char *other)
{
    size_t length = path_program_length(path_base(path));
    return length == path_program_length(path_base(other)) &&
           path_starts_alike(path_base(path), path_base(other), length);
}

const char *path_inside(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    if (!path_starts_alike(path, directory, length))
        return path;
    if (!path[length])
        return ".";
    return is_separator(path[length])                                       ? path + length + 1
           : path_is_root(directory) && is_separator(directory[length - 1]) ? path + length
                                                                            : path;
}

bool path_is_inside(const char *path, const char *directory)
{
    return path_inside(path, directory) != path;
}

char *path_safe_name(struct arena *arena, const char *text)
{
    char *name = str_slice(arena, text, strnlen(text, SAFE_NAME_LIMIT));
    for (char *c = name; *c; c++)
        if (!str_is_word(*c) && *c != '.' && *c != '-')
            *c = '_';
    return name;
}

const char *path_from(struct arena *arena, const char *prefix, const char *file)
{
    for (size_t length;
         (length = strcspn(prefix, "/") + 1), *prefix && path_starts_alike(prefix, file, length);) {
        prefix += length;
        file += length;
    }
    for (; *prefix; prefix++)
        file = *prefix == '/' ? str_concat(arena, "../", file, "") : file;
    return file;
}

const char *path_between(struct arena *arena, const char *from, const char *to)
{
    size_t root = path_root_length(from);
    if (root != path_root_length(to) || !path_starts_alike(from, to, root))
        return to;
    return path_join(arena, ".",
                     path_from(arena, str_concat(arena, from + root, from[root] ? "/" : "", ""),
                               str_concat(arena, to + root, to[root] ? "/" : "", "")));
}
