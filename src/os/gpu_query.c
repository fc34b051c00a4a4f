#include "os/gpu_query.h"

#include "os/clock.h"
#include "os/tool.h"

void gpu_query_failed(struct arena *arena, struct gpu_driver *driver, const char *name,
                      double started)
{
    if (clock_now() >= started + GPU_QUERY_SECONDS)
        driver->hang = str_format(arena,
                                  "%s did not answer within %g s, so a GPU or its driver "
                                  "may be hung",
                                  name, GPU_QUERY_SECONDS);
}

const char *gpu_query_launch(struct arena *arena, struct gpu_driver *driver,
                             const struct launch *launch, const char *name)
{
    struct buffer output = buffer_new(arena);
    struct error ignored;
    double started = clock_now();
    if (driver->hang)
        return NULL;
    if (tool_run(driver->supervisor, launch, GPU_QUERY_SECONDS, &output, &ignored))
        return output.data;
    gpu_query_failed(arena, driver, name, started);
    return NULL;
}

const char *gpu_query(struct arena *arena, struct gpu_driver *driver, const char *const *argv)
{
    struct launch launch;
    struct error ignored;
    return tool_find(arena, argv, &launch, &ignored)
               ? gpu_query_launch(arena, driver, &launch, argv[0])
               : NULL;
}
