/* What rtest does without on Windows. */
#include "os/gpu.h"
#include "os/host.h"
#include "os/loopback.h"
#include "os/slurm.h"
#include "os/watch.h"

/* Only a driver could see all that a process reads. Since --reuse refuses, nothing asks for what it
 * would compare. */
const char *const WATCH_LACK = "Windows does not let rtest see which files a test reads";

bool fingerprint(const char *path, enum aspect aspect, struct path_sieve sieve, struct digest *out)
{
    (void)path, (void)aspect, (void)sieve, (void)out;
    return false;
}

unsigned host_user_id(void)
{
    return 0;
}

bool host_has_input(void)
{
    return false;
}

char *host_describe_hardware(struct arena *arena)
{
    return host_system(arena);
}

char *host_describe_kernel(struct arena *arena)
{
    return host_system(arena);
}

char *host_describe_rights(struct arena *arena)
{
    return host_system(arena);
}

const char *gpu_driver_version(struct arena *arena)
{
    return host_system(arena);
}

const char *const SLURM_LACK = "Slurm does not run on Windows";

/* GoogleTest has no result stream on Windows, and nothing else reports to a port. */
bool loopback_listen(struct listener *out)
{
    (void)out;
    return false;
}

void loopback_close(const struct listener *listener)
{
    (void)listener;
}
