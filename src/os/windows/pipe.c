#include "os/windows/pipe.h"

#include "os/host.h"

enum {
    PIPE_SIZE = 256 * 1024
};

struct pipe {
    OVERLAPPED request; /* first, so that its address is the pipe's */
    HANDLE handle;
    enum {
        PIPE_READING,
        PIPE_READ, /* `size` bytes wait in `chunk` */
        PIPE_ENDED,
    } state;
    size_t size;
    char *chunk;
};

static void WINAPI on_read(DWORD error, DWORD size, OVERLAPPED *request)
{
    struct pipe *self = (struct pipe *)request;
    self->state = error == ERROR_SUCCESS ? PIPE_READ : PIPE_ENDED;
    self->size = size;
}

static void read_on(struct pipe *self)
{
    self->request = (OVERLAPPED){0};
    self->state = ReadFileEx(self->handle, self->chunk, PIPE_SIZE, &self->request, on_read)
                      ? PIPE_READING
                      : PIPE_ENDED;
}

/* The system writes to the request and the chunk until the read is over. */
static void close_pipe(void *pipe)
{
    struct pipe *self = pipe;
    if (self->state == PIPE_READING)
        CancelIoEx(self->handle, &self->request);
    while (self->state == PIPE_READING)
        SleepEx(INFINITE, TRUE);
    CloseHandle(self->handle);
}

/* Only a pipe that has a name can be read without blocking. It has room for one client, so if
 * another program gets in first, this fails. */
struct pipe *pipe_create(struct arena *arena, HANDLE *inlet)
{
    const char *name = str_concat(arena, "\\\\.\\pipe\\rtest-", host_random_token(arena), "");
    HANDLE handle = CreateNamedPipeA(
        name, PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_SIZE, PIPE_SIZE, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return NULL;
    struct pipe *self = ARENA_NEW(arena, struct pipe);
    *self = (struct pipe){
        .handle = handle, .state = PIPE_ENDED, .chunk = arena_alloc(arena, PIPE_SIZE)};
    arena_defer(arena, close_pipe, self);
    *inlet =
        CreateFileA(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL);
    if (*inlet == INVALID_HANDLE_VALUE)
        return NULL;
    read_on(self);
    return self;
}

bool pipe_deliver(struct pipe *self, lines_handler *handler, void *context)
{
    if (self->state == PIPE_READING)
        SleepEx(0, TRUE);
    if (self->state != PIPE_READ)
        return false;
    if (self->size > 0)
        handler(context, self->chunk, self->size);
    read_on(self);
    return true;
}

bool pipe_is_ready(const struct pipe *self)
{
    return self->state == PIPE_READ;
}

bool pipe_has_ended(const struct pipe *self)
{
    return self->state == PIPE_ENDED;
}
