#include "os/gpu_order.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/gpu_cuda.h"
#include "os/gpu_list.h"
#include "os/helper.h"

#define LIBRARY "libcuda.so.1"

/* The answer must fit into what a pipe takes in one piece, which is 99 GPUs. */
static _Noreturn void answer(struct arena *arena, int fd)
{
    unsetenv(CUDA_VARIABLE);
    const char *text = gpu_cuda_list(arena, LIBRARY);
    _exit(strlen(text) > PIPE_BUF || write(fd, text, strlen(text)) < 0);
}

str_list gpu_order_ask(struct arena *arena, struct gpu_driver *driver)
{
    char text[PIPE_BUF + 1] = "";
    int ends[2];
    double started = clock_now();
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (str_list){0};
    pid_t helper = helper_fork("gpu-order", ends[1]);
    if (helper == 0)
        answer(arena, ends[1]);
    close(ends[1]);
    if (poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, (int)(GPU_QUERY_SECONDS * 1e3)) <= 0 ||
        read(ends[0], text, PIPE_BUF) <= 0)
        gpu_query_failed(arena, driver, LIBRARY, started);
    close(ends[0]);
    helper_dismiss(helper);
    return str_split(arena, text, "\n");
}
