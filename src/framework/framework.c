#include "framework/framework.h"

#include "framework/gtest/gtest.h"
#include "framework/opencl_cts/opencl_cts.h"

static const struct framework *const frameworks[] = {&gtest_framework, &opencl_cts_framework};

const struct framework *framework_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        if (str_equal(name, frameworks[i]->name))
            return frameworks[i];
    return NULL;
}

const struct framework *framework_of(const char *path)
{
    struct arena scratch = {0};
    const struct image *image = image_open(&scratch, path);
    const struct framework *found = NULL;
    for (size_t i = 0; image && !found && i < COUNT_OF(frameworks); i++)
        found = frameworks[i]->recognises(image) ? frameworks[i] : NULL;
    arena_free(&scratch);
    return found;
}
