#include "command/build_stamp.h"

#include "base/digest.h"
#include "base/map.h"
#include "command/checkout.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/image.h"
#include "os/path.h"

/* A word may be a whole shell command, or an option with its value. */
#define NAME_BORDERS WHITE_SPACE ";|&<>()=\"'"

enum {
    END_BYTES = 16 * 1024,
    MOST_ENTRIES = 5000,
};

struct file_stamp {
    uint64_t hash; /* of the file and its libraries */
    bool is_script;
};

/* What the job has looked at. */
static struct {
    struct arena arena;
    struct map files;   /* a path and a library path -> struct file_stamp */
    struct map folders; /* a path -> the uint64_t hash of the code in it */
    size_t entries;     /* of those folders */
} seen;

/* A small file goes by its content. A linker's build id is a hash of all that it wrote, and stands
 * near the start, so such a file goes by its two ends. A copy of either has the same hash. Any
 * other file goes by its time. */
static uint64_t hash_file(const char *path, bool has_build_id)
{
    struct arena scratch = {0};
    struct buffer bytes = buffer_new(&scratch);
    size_t size = fs_size(path);
    buffer_printf(&bytes, "%zu ", size);
    if (size <= (size_t)2 * END_BYTES) {
        fs_read_part(path, 0, size, &bytes);
    } else if (has_build_id) {
        fs_read_part(path, 0, END_BYTES, &bytes);
        fs_read_part(path, size - END_BYTES, END_BYTES, &bytes);
    } else {
        buffer_printf(&bytes, "%f", fs_modified(path));
    }
    struct digest digest = {""};
    digest_add(&digest, bytes.data, bytes.length);
    arena_free(&scratch);
    return hash_text(0, digest.hex);
}

static bool runs_scripts(const char *path)
{
    static const char *const names[] = {"sh",    "bash",  "dash", "cmd",
                                        "cmake", "ctest", "make", "ninja"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (path_is_program(path, names[i]))
            return true;
    return str_starts(path_base(path), "python");
}

/* NOLINTNEXTLINE(misc-no-recursion): each level is a library that has not been seen */
static const struct file_stamp *stamp_file(const char *path, const char *library_path)
{
    struct arena scratch = {0};
    const char *key = str_concat(&scratch, fs_absolute(&scratch, path), "\n", library_path);
    struct file_stamp *stamp = map_get(&seen.files, key);
    if (!stamp) {
        stamp = ARENA_NEW(&seen.arena, struct file_stamp);
        map_put(&seen.arena, &seen.files, str_copy(&seen.arena, key), stamp);
        const struct image *image = image_open(&scratch, path);
        stamp->hash = hash_file(path, image && image_has_section(image, ".note.gnu.build-id"));
        stamp->is_script = runs_scripts(path) || (!image && fs_is_executable(path));
        const str_list libraries =
            image ? image_libraries_along(&scratch, image, library_path) : (str_list){0};
        VEC_EACH (library, &libraries)
            stamp->hash += stamp_file(*library, library_path)->hash;
    }
    arena_free(&scratch);
    return stamp;
}

/* These hold the state of tools. */
static bool holds_no_code(const char *name)
{
    return *name == '.' || str_equal(name, "__pycache__") || str_equal(name, "CMakeFiles") ||
           str_equal(name, "Testing");
}

/* The hash of the executables, libraries and Python modules in a folder and below it. NULL if it
 * has not been seen yet, and the job has looked at too many entries. */
/* NOLINTNEXTLINE(misc-no-recursion): MOST_ENTRIES bounds the depth */
static const uint64_t *stamp_folder(const char *folder)
{
    uint64_t *hash = map_get(&seen.folders, folder);
    if (hash || seen.entries > MOST_ENTRIES)
        return hash;
    struct arena scratch = {0};
    const str_list names = fs_list(&scratch, folder);
    hash = ARENA_NEW(&seen.arena, uint64_t);
    seen.entries += names.count;
    for (size_t i = 0; i < names.count && seen.entries <= MOST_ENTRIES; i++) {
        const char *path = path_join(&scratch, folder, names.items[i]);
        if (holds_no_code(names.items[i]))
            continue;
        if (fs_is_directory(path)) {
            const uint64_t *below = fs_is_link(path) ? NULL : stamp_folder(path);
            *hash += below ? *below : 0;
        } else if (str_ends(path, ".py") || str_ends(path, ".so") || str_ends(path, ".dll") ||
                   str_ends(path, ".pyd") || fs_is_executable(path)) {
            *hash += hash_file(path, false);
        }
    }
    arena_free(&scratch);
    if (seen.entries > MOST_ENTRIES)
        return NULL;
    map_put(&seen.arena, &seen.folders, str_copy(&seen.arena, folder), hash);
    return hash;
}

/* What the command may mean as files or folders, and the folders in which any script finds code. */
static str_list names_of(struct arena *scratch, const struct launch *launch)
{
    str_list names = str_split(scratch, env_get(&launch->env, "PYTHONPATH"), PATH_LIST_SEPARATOR);
    VEC_PUSH(scratch, &names, launch->directory);
    VEC_PUSH(scratch, &names, str_or(checkout_find(scratch).top, "."));
    VEC_PUSH(scratch, &names, launch->path);
    for (size_t i = 1; i < launch->argv.count; i++) {
        const str_list parts = str_split(scratch, launch->argv.items[i], NAME_BORDERS);
        VEC_PUSH(scratch, &names, launch->argv.items[i]);
        str_list_append(scratch, &names, &parts);
    }
    return names;
}

const char *build_stamp_of(struct arena *arena, const struct launch *launch, double job_started)
{
    if (!launch->path || !launch->directory)
        return NULL;
    const char *library_path = str_or(env_get(&launch->env, IMAGE_LIBRARY_VARIABLE), "");
    const double since = clock_wall() - (clock_now() - job_started);
    const str_list names = names_of(arena, launch);
    str_list folders = {0};
    uint64_t hash = 0;
    bool has_script = false;
    VEC_EACH (name, &names) {
        const char *path = path_join(arena, launch->directory, *name);
        if (fs_is_directory(path) && !path_is_root(path)) {
            str_list_add_once(arena, &folders, path);
        } else if (fs_is_file(path) && (fs_modified(path) < since || fs_is_executable(path))) {
            const struct file_stamp *stamp = stamp_file(path, library_path);
            hash += stamp->hash;
            has_script |= stamp->is_script;
        }
    }
    for (size_t i = 0; has_script && i < folders.count; i++) {
        const uint64_t *code = stamp_folder(folders.items[i]);
        if (!code)
            return NULL;
        hash += *code;
    }
    return hash_format(arena, hash);
}
