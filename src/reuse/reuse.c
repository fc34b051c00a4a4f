#include "reuse/reuse.h"

#include <stdio.h>

#include "framework/framework.h"
#include "os/env.h"
#include "os/gpu.h"
#include "os/host.h"
#include "os/tool.h"

static const double PROBE_SECONDS = 30;

/* Open MPI's launchers share it, and each keeps its session there. reuse_open sets it. */
static char mpi_folder[128];

static bool has_part(const char *path, const char *part)
{
    for (const char *at = strstr(path, part); at; at = strstr(at + 1, part))
        if (at[strlen(part)] == '/' || at[strlen(part)] == '\0')
            return true;
    return false;
}

static bool is_cache(const void *context, const char *path)
{
    /* Of Python's byte code, and of the kernels that CUDA and ROCm compile as a program starts. */
    static const char *const folders[] = {"/__pycache__", "/.nv", "/.cache/comgr"};
    (void)context;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (has_part(path, folders[i]))
            return true;
    /* Every mpirun makes and removes this file, to see whether shared memory works. */
    if (str_starts(path, "/dev/shm/open_mpi."))
        return true;
    VEC_EACH (framework, &frameworks)
        if ((*framework)->is_own_file && (*framework)->is_own_file(path))
            return true;
    return has_part(path, mpi_folder);
}

const struct path_sieve reuse_caches = {is_cache, NULL};

const struct footprint reuse_inner_rtest = {.doubt =
                                                "runs an rtest, which needs a --reuse of its own"};

struct watch_request *reuse_watch_request(struct arena *arena, const char *scratch)
{
    struct watch_request *request = ARENA_NEW(arena, struct watch_request);
    request->caches = reuse_caches;
    if (scratch)
        VEC_PUSH(arena, &request->own_folders, scratch);
    return request;
}

/* Watches a process that does next to nothing. */
static bool can_watch(struct arena *arena, struct supervisor *supervisor, const char *own_program,
                      struct error *err)
{
    struct launch launch;
    struct buffer output = buffer_new(arena);
    if (!tool_find(arena, (const char *const[]){own_program, "--version", NULL}, &launch, err))
        return false;
    launch.watched = reuse_watch_request(arena, NULL);
    const struct footprint *footprint;
    if (!tool_watch(supervisor, &launch, PROBE_SECONDS, &output, &footprint, err))
        return FAIL_CONTEXT(err, "watching a process needs Linux 5.8");
    return (footprint && !footprint->doubt) ||
           FAIL(err, "a process %s", footprint ? footprint->doubt : "cannot be watched here");
}

static bool describe_gpus(struct arena *arena, struct supervisor *supervisor, const char *arch,
                          struct digest *out, struct error *err)
{
    struct gpu_inventory inventory = gpu_detect(arena, supervisor);
    VEC_EACH (gpu, &inventory.others)
        VEC_PUSH(arena, &inventory.visible, *gpu);
    *out = digest_of_text(arch);
    VEC_EACH (gpu, &inventory.visible)
        digest_add_text(out, str_format(arena, "%s %.1f", gpu_describe(arena, gpu), gpu->vram));
    return !inventory.hang || FAIL(err, "%s", inventory.hang);
}

struct reuse *reuse_open(struct arena *arena, struct supervisor *supervisor, struct store store,
                         const char *arch, struct error *err)
{
    if (WATCH_LACK) {
        error_write(err, "%s", WATCH_LACK);
        return NULL;
    }
    snprintf(mpi_folder, sizeof mpi_folder, "/ompi.%s.%u", host_short_name(arena), host_user_id());
    const char *own_program = host_own_program(arena);
    struct digest own;
    struct digest gpus;
    if (!own_program || !fingerprint(own_program, ASPECT_CODE, reuse_caches, &own)) {
        error_write(err, "rtest cannot read its own file");
        return NULL;
    }
    if (!can_watch(arena, supervisor, own_program, err) ||
        !describe_gpus(arena, supervisor, arch, &gpus, err))
        return NULL;
    struct reuse *self = ARENA_NEW(arena, struct reuse);
    *self = (struct reuse){.store = store, .inherited = env_inherited(arena)};
    const struct facet facets[] = {
        {"rtest itself", own},
        {"the GPU", gpus},
        {"the GPU's driver", digest_of_text(gpu_driver_version(arena))},
        {"the processor or its memory", digest_of_text(host_describe_hardware(arena))},
        {"the kernel", digest_of_text(host_describe_kernel(arena))},
        {"the user's id, umask, ulimit or open descriptors",
         digest_of_text(host_describe_rights(arena))},
    };
    for (size_t i = 0; i < COUNT_OF(facets); i++)
        VEC_PUSH(arena, &self->machine, facets[i]);
    return self;
}

void reuse_close(const struct reuse *self, const struct event_sink *sink)
{
    if (self->store.has_grown)
        store_prune(&self->store);
    if (*self->store.fault.message)
        event_warning(sink, "--reuse could not keep some passes: %s", self->store.fault.message);
}

static const char *key_of(struct arena *arena, const char *run, const char *program,
                          const char *name)
{
    return str_format(arena, "%s\n%s\n%s", run, program, str_or(name, ""));
}

void reuse_note_failures(struct arena *arena, struct reuse *self, const struct job *open)
{
    VEC_EACH (result, &open->results) {
        if (result_verdict(result) != VERDICT_FAILED)
            continue;
        map_intern(arena, &self->failures, key_of(arena, result->run, result->program, NULL));
        map_intern(arena, &self->failures,
                   key_of(arena, result->run, result->program, result->name));
    }
}

bool reuse_has_failed(const struct reuse *self, const char *run, const char *program,
                      const char *name)
{
    struct arena scratch = {0};
    bool has_failed = self->failures.count > 0 &&
                      (map_get(&self->failures, key_of(&scratch, run, program, name)) ||
                       map_get(&self->failures, key_of(&scratch, run, program, program)));
    arena_free(&scratch);
    return has_failed;
}
