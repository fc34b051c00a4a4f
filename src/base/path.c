#include "base/path.h"

#include "base/buffer.h"

enum {
    SAFE_NAME_LIMIT = 60
};

char *path_join(struct arena *arena, const char *directory, const char *name)
{
    const char *pieces[] = {name[0] == '/' ? "/" : directory, name};
    struct buffer path = buffer_new(arena);
    buffer_add(&path, pieces[0][0] == '/' ? "/" : "");
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        for (const char *part = pieces[i]; *(part += strspn(part, "/"));) {
            size_t length = strcspn(part, "/");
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
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_parent(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return str_copy(arena, ".");
    return str_slice(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_inside(const char *path, const char *directory)
{
    const char *rest = str_after(path, directory);
    if (rest && !*rest)
        return ".";
    return rest && *rest == '/' ? rest + 1 : path;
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
         (length = strcspn(prefix, "/") + 1), *prefix && strncmp(prefix, file, length) == 0;) {
        prefix += length;
        file += length;
    }
    for (; *prefix; prefix++)
        file = *prefix == '/' ? str_concat(arena, "../", file, "") : file;
    return file;
}

const char *path_between(struct arena *arena, const char *from, const char *to)
{
    return path_join(arena, ".",
                     path_from(arena, str_concat(arena, from + 1, from[1] ? "/" : "", ""),
                               str_concat(arena, to + 1, to[1] ? "/" : "", "")));
}
