#include "os/gpu_cuda.h"

#include "base/buffer.h"
#include "os/library.h"

enum {
    UUID_SIZE = 16
};

/* These follow the driver's binary interface, and return 0 on success. None makes a context. */
struct cuda {
    int (*init)(unsigned flags);
    int (*count)(int *count);
    int (*device)(int *device, int position);
    int (*uuid)(unsigned char *uuid, int device);
};

/* As nvidia-smi spells it. */
static void add_uuid(struct buffer *text, const unsigned char *bytes)
{
    buffer_add(text, "GPU");
    for (size_t i = 0; i < UUID_SIZE; i++)
        buffer_printf(text, "%s%02x", i % 2 == 0 && i != 2 && i <= 10 ? "-" : "", bytes[i]);
    buffer_add(text, "\n");
}

const char *gpu_cuda_list(struct arena *arena, const char *library_name)
{
    struct cuda cuda;
    struct buffer text = buffer_new(arena);
    int count = 0;
    void *library = library_open(library_name);
    bool ok = library && library_find(library, "cuInit", (void *)&cuda.init) &&
              library_find(library, "cuDeviceGetCount", (void *)&cuda.count) &&
              library_find(library, "cuDeviceGet", (void *)&cuda.device) &&
              library_find(library, "cuDeviceGetUuid", (void *)&cuda.uuid) && cuda.init(0) == 0 &&
              cuda.count(&count) == 0;
    for (int i = 0, device; ok && i < count; i++) {
        unsigned char uuid[UUID_SIZE] = {0};
        ok = cuda.device(&device, i) == 0 && cuda.uuid(uuid, device) == 0;
        add_uuid(&text, uuid);
    }
    return ok ? text.data : "";
}
