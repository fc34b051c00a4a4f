#include "command/build_stamp.h"

#include "base/path.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/image.h"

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

/* The stamp of one program while it is made. */
struct stamping {
    struct build_stamper *stamper;
    struct arena *scratch;
    const struct launch *launch;
    uint64_t hash;
    bool has_script;
    str_list folders; /* in which a script may find its code */
};

/* A small file goes by its content. A linker's build id is a hash of all that it wrote, and stands
 * near the start, so such a file goes by its two ends. A copy of either has the same hash. Any
 * other file goes by its time. What was read is left in `bytes`. */
static uint64_t hash_file(struct arena *scratch, const char *path, bool has_build_id,
                          struct buffer *bytes)
{
    size_t size = fs_size(path);
    double modified = 0;
    if (size <= (size_t)2 * END_BYTES) {
        fs_read_part(path, 0, size, bytes);
    } else if (has_build_id) {
        fs_read_part(path, 0, END_BYTES, bytes);
        fs_read_part(path, size - END_BYTES, END_BYTES, bytes);
    } else {
        modified = fs_modified(path);
    }
    uint64_t hash = hash_text(0, str_format(scratch, "%zu %f", size, modified));
    for (size_t at = 0; at < bytes->length; at += strlen(bytes->data + at) + 1)
        hash = hash_text(hash, bytes->data + at);
    return hash;
}

static bool runs_scripts(const char *path)
{
    static const char *const names[] = {"sh", "bash", "dash", "cmake", "ctest", "make", "ninja"};
    return str_starts(path_base(path), "python") ||
           str_find(names, COUNT_OF(names), path_base(path)) < COUNT_OF(names);
}

static bool is_executable(struct arena *scratch, const char *path)
{
    return fs_find_program(scratch, path, NULL, "/") != NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level is a library that has not been seen */
static const struct file_stamp *stamp_file(struct build_stamper *self, const char *path,
                                           const char *library_path)
{
    struct arena scratch = {0};
    const char *key = str_concat(&scratch, fs_absolute(&scratch, path), "\n", library_path);
    struct file_stamp *stamp = map_get(&self->files, key);
    if (!stamp) {
        stamp = ARENA_NEW(self->arena, struct file_stamp);
        map_put(self->arena, &self->files, str_copy(self->arena, key), stamp);
        const struct image *image = image_open(&scratch, path);
        bool has_build_id = image && image_has_section(image, ".note.gnu.build-id");
        struct buffer bytes = buffer_new(&scratch);
        stamp->hash = hash_file(&scratch, path, has_build_id, &bytes);
        stamp->is_script = runs_scripts(path) || (!image && is_executable(&scratch, path));
        const str_list libraries =
            image ? image_libraries_along(&scratch, image, library_path) : (str_list){0};
        VEC_EACH (library, &libraries)
            stamp->hash += stamp_file(self, *library, library_path)->hash;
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

/* The hash of the executables, libraries and Python modules in a folder and below it. */
/* NOLINTNEXTLINE(misc-no-recursion): MOST_ENTRIES bounds the depth */
static uint64_t stamp_folder(struct build_stamper *self, const char *folder, bool *is_complete)
{
    const uint64_t *known = map_get(&self->folders, folder);
    *is_complete &= known || self->entries <= MOST_ENTRIES;
    if (known || !*is_complete)
        return known ? *known : 0;
    struct arena scratch = {0};
    const str_list names = fs_list(&scratch, folder);
    uint64_t hash = 0;
    self->entries += names.count;
    *is_complete = self->entries <= MOST_ENTRIES;
    for (size_t i = 0; i < names.count && *is_complete; i++) {
        const char *path = path_join(&scratch, folder, names.items[i]);
        if (holds_no_code(names.items[i]))
            continue;
        if (fs_is_directory(path)) {
            hash += fs_is_link(path) ? 0 : stamp_folder(self, path, is_complete);
        } else if (str_ends(path, ".py") || str_ends(path, ".so") ||
                   is_executable(&scratch, path)) {
            struct arena arena = {0};
            struct buffer bytes = buffer_new(&arena);
            hash += hash_file(&arena, path, false, &bytes);
            arena_free(&arena);
        }
    }
    if (*is_complete)
        map_put(self->arena, &self->folders, str_copy(self->arena, folder),
                arena_copy(self->arena, &hash, sizeof hash));
    arena_free(&scratch);
    return hash;
}

static void add_file(struct stamping *self, const char *path)
{
    const char *library_path = str_or(env_get(&self->launch->env, "LD_LIBRARY_PATH"), "");
    const struct file_stamp *stamp = stamp_file(self->stamper, path, library_path);
    self->hash += stamp->hash;
    self->has_script |= stamp->is_script;
    if (str_ends(path, ".py"))
        str_list_add_once(self->scratch, &self->folders, path_parent(self->scratch, path));
}

static void add_name(struct stamping *self, const char *name)
{
    struct arena *scratch = self->scratch;
    const char *path = path_join(scratch, self->launch->directory, name);
    if (fs_is_directory(path) && !str_equal(path, "/"))
        str_list_add_once(scratch, &self->folders, path);
    else if (fs_is_file(path) &&
             (fs_modified(path) < self->stamper->since || is_executable(scratch, path)))
        add_file(self, path);
}

static void add_word(struct stamping *self, const char *word)
{
    str_list names = str_split(self->scratch, word, NAME_BORDERS);
    if (*word)
        str_list_add_once(self->scratch, &names, word);
    VEC_EACH (name, &names)
        add_name(self, *name);
}

/* Returns whether all could be seen. */
static bool add_folders(struct stamping *self)
{
    struct arena *scratch = self->scratch;
    const char *directory = self->launch->directory;
    str_list more = str_split(scratch, env_get(&self->launch->env, "PYTHONPATH"), ":");
    VEC_PUSH(scratch, &more, directory);
    VEC_EACH (folder, &more)
        str_list_add_once(scratch, &self->folders, path_join(scratch, directory, *folder));
    bool is_complete = true;
    VEC_EACH (folder, &self->folders)
        self->hash += stamp_folder(self->stamper, *folder, &is_complete);
    return is_complete;
}

static const char *make_stamp(struct build_stamper *stamper, struct arena *scratch,
                              const struct launch *launch)
{
    struct stamping self = {.stamper = stamper, .scratch = scratch, .launch = launch};
    if (!launch->path || !launch->directory)
        return NULL;
    add_file(&self, launch->path);
    for (size_t i = 1; i < launch->argv.count; i++)
        add_word(&self, launch->argv.items[i]);
    return !self.has_script || add_folders(&self) ? hash_format(stamper->arena, self.hash) : NULL;
}

const char *build_stamp_of(struct build_stamper *stamper, const struct program *program)
{
    struct arena scratch = {0};
    const char *key = str_format(&scratch, "%u", program->position);
    const char *stamp = map_get(&stamper->stamps, key);
    if (!stamp) {
        stamp = str_or(make_stamp(stamper, &scratch, &program->launch), "");
        map_put(stamper->arena, &stamper->stamps, str_copy(stamper->arena, key), (void *)stamp);
    }
    arena_free(&scratch);
    return *stamp ? stamp : NULL;
}
