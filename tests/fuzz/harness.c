#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/fs.h"
#include "os/path.h"

#define SEPARATOR "\n%%\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct arena lasting;
static const char *directory;

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

struct buffer fuzz_take(struct buffer *input)
{
    const char *end = memmem(input->data, input->length, SEPARATOR, strlen(SEPARATOR));
    struct buffer part = buffer_new(input->arena);
    buffer_add_bytes(&part, input->data, end ? (size_t)(end - input->data) : input->length);
    buffer_drop(input, part.length + (end ? strlen(SEPARATOR) : 0));
    return part;
}

static void remove_directory(void)
{
    fs_remove(directory);
}

const char *fuzz_path(struct arena *arena, const char *name)
{
    if (!directory) {
        struct error err;
        directory = fs_make_temporary(&lasting, &err);
        REQUIRE(directory && atexit(remove_directory) == 0);
    }
    return path_join(arena, directory, name);
}

const char *fuzz_file(const char *name, struct buffer content)
{
    const char *path = fuzz_path(content.arena, name);
    remove(path); /* truncating it would make some file systems wait for the disk */
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    fwrite(content.data, 1, content.length, file);
    REQUIRE(fclose(file) == 0);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct buffer input = buffer_new(&arena);
    buffer_add_bytes(&input, (const char *)data, size);
    fuzz_one(&arena, input);
    arena_free(&arena);
    return 0;
}
