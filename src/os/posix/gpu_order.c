#include "os/gpu_order.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "os/gpu_list.h"
#include "os/library.h"
#include "os/posix/helper.h"

enum {
    UUID_SIZE = 16,
    MOST_GPUS = 128, /* which keeps the answer within what a pipe takes in one piece */
};

struct answer {
    int count;
    unsigned char uuids[MOST_GPUS][UUID_SIZE];
};

/* These follow the driver's binary interface, and return 0 on success. None makes a context. */
struct cuda {
    int (*init)(unsigned flags);
    int (*count)(int *count);
    int (*device)(int *device, int position);
    int (*uuid)(unsigned char *uuid, int device);
};

static bool ask_driver(struct answer *answer)
{
    struct cuda cuda;
    unsetenv(CUDA_VARIABLE);
    void *library = library_open("libcuda.so.1");
    bool ok = library && library_find(library, "cuInit", (void *)&cuda.init) &&
              library_find(library, "cuDeviceGetCount", (void *)&cuda.count) &&
              library_find(library, "cuDeviceGet", (void *)&cuda.device) &&
              library_find(library, "cuDeviceGetUuid", (void *)&cuda.uuid) && cuda.init(0) == 0 &&
              cuda.count(&answer->count) == 0 && answer->count <= MOST_GPUS;
    for (int i = 0, device; ok && i < answer->count; i++)
        ok = cuda.device(&device, i) == 0 && cuda.uuid(answer->uuids[i], device) == 0;
    return ok;
}

/* As nvidia-smi spells it. */
static const char *format_uuid(struct arena *arena, const unsigned char *bytes)
{
    struct buffer text = buffer_new(arena);
    buffer_add(&text, "GPU");
    for (size_t i = 0; i < UUID_SIZE; i++)
        buffer_printf(&text, "%s%02x", i % 2 == 0 && i != 2 && i <= 10 ? "-" : "", bytes[i]);
    return text.data;
}

/* A helper asks, since the driver starts threads, and can hang on a broken GPU. */
str_list gpu_order_ask(struct arena *arena, double time_limit)
{
    str_list uuids = {0};
    struct answer answer = {0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return uuids;
    pid_t helper = helper_fork("gpu-order", ends[1]);
    if (helper == 0)
        _exit(!ask_driver(&answer) || write(ends[1], &answer, sizeof answer) < 0);
    close(ends[1]);
    bool has_answer = poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, (int)(time_limit * 1e3)) > 0 &&
                      read(ends[0], &answer, sizeof answer) == (ssize_t)sizeof answer;
    close(ends[0]);
    helper_dismiss(helper);
    for (int i = 0; has_answer && i < answer.count; i++)
        VEC_PUSH(arena, &uuids, format_uuid(arena, answer.uuids[i]));
    return uuids;
}
