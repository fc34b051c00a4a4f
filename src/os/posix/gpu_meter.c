#include "os/posix/gpu_meter.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/helper.h"
#include "os/library.h"
#include "os/path.h"

/* Linux gives the first PID namespace this fixed number. */
#define HOST_PID_NAMESPACE "pid:[4026531836]"

static const double INTERVAL = 0.02;

enum {
    MIB_SHIFT = 20,
    KFD_GPU = 63, /* apart from NVML's numbers, since a machine can have both kinds */
};

/* These follow NVML's binary interface. Its functions return 0 on success. */
struct nvml_process {
    unsigned pid;
    unsigned long long bytes; /* all ones if unknown */
    unsigned gpu_instance;
    unsigned compute_instance;
};

/* Some drivers of the 535 series changed that structure without giving the function a new name. */
struct nvml_longer_process {
    struct nvml_process process;
    unsigned long long protected_bytes;
};

union nvml_processes {
    struct nvml_process usual[GPU_SAMPLE_CAPACITY];
    struct nvml_longer_process longer[GPU_SAMPLE_CAPACITY];
    unsigned char bytes[GPU_SAMPLE_CAPACITY * sizeof(struct nvml_longer_process)];
};

struct nvml_utilization {
    unsigned gpu;
    unsigned memory;
};

struct nvml {
    int (*init)(void);
    int (*device)(unsigned index, void **device);
    int (*count)(unsigned *count);
    int (*processes)(void *device, unsigned *count, union nvml_processes *processes);
    int (*utilization)(void *device, struct nvml_utilization *rates);
    unsigned devices;
};

static struct nvml open_nvml(void)
{
    struct nvml nvml = {0};
    void *library = library_open("libnvidia-ml.so.1");
    bool ok =
        library && library_find(library, "nvmlInit_v2", (void *)&nvml.init) &&
        library_find(library, "nvmlDeviceGetCount_v2", (void *)&nvml.count) &&
        library_find(library, "nvmlDeviceGetHandleByIndex_v2", (void *)&nvml.device) &&
        library_find(library, "nvmlDeviceGetComputeRunningProcesses_v2", (void *)&nvml.processes) &&
        library_find(library, "nvmlDeviceGetUtilizationRates", (void *)&nvml.utilization) &&
        nvml.init() == 0 && nvml.count(&nvml.devices) == 0;
    return ok ? nvml : (struct nvml){0};
}

/* Whether the driver wrote past the end of `count` usual entries. The list was zeroed before. */
static bool has_longer_entries(const union nvml_processes *list, size_t count)
{
    for (size_t at = count * sizeof *list->usual; at < count * sizeof *list->longer; at++)
        if (list->bytes[at] != 0)
            return true;
    return false;
}

static void ask_nvml(const struct nvml *nvml, unsigned index, struct gpu_sample *sample)
{
    void *device;
    union nvml_processes list = {.bytes = {0}};
    unsigned count = GPU_SAMPLE_CAPACITY;
    struct nvml_utilization rates = {0};
    if (nvml->device(index, &device) != 0 || nvml->processes(device, &count, &list) != 0)
        return;
    if (count > 0 && nvml->utilization(device, &rates) != 0)
        rates.gpu = 0;
    bool are_longer = has_longer_entries(&list, count);
    for (unsigned i = 0; i < count; i++) {
        const struct nvml_process *process = are_longer ? &list.longer[i].process : &list.usual[i];
        unsigned long long mib = process->bytes >> MIB_SHIFT;
        gpu_sample_add(sample,
                       (struct gpu_client){(pid_t)process->pid, mib < INT32_MAX ? (uint32_t)mib : 0,
                                           (uint16_t)index, (uint16_t)rates.gpu});
    }
}

/* KFD knows a client by its id on the host. In a container that id is another process's. */
static bool has_hosts_process_ids(struct arena *arena, const char *root)
{
    char name[sizeof HOST_PID_NAMESPACE + 1] = "";
    return readlink(path_join(arena, root, "proc/self/ns/pid"), name, sizeof name - 1) > 0 &&
           str_equal(name, HOST_PID_NAMESPACE);
}

/* Each client has a folder, with a file of bytes for each GPU. The time in which an AMD GPU is busy
 * says little, since it runs several clients' kernels at once. */
bool gpu_meter_ask_kfd(const char *root, struct gpu_sample *sample)
{
    struct arena scratch = {0};
    const char *clients = path_join(&scratch, root, "sys/class/kfd/kfd/proc");
    bool can_tell = fs_exists(clients) && has_hosts_process_ids(&scratch, root);
    const str_list files = can_tell ? fs_glob(&scratch, clients, "*/vram_*") : (str_list){0};
    VEC_EACH (path, &files) {
        unsigned long long bytes = strtoull(str_or(fs_read_or_null(&scratch, *path), ""), NULL, 10);
        if (bytes >> MIB_SHIFT > 0)
            gpu_sample_add(sample, (struct gpu_client){.pid = number_leading(
                                                           path_base(path_parent(&scratch, *path))),
                                                       .memory = (uint32_t)(bytes >> MIB_SHIFT),
                                                       .gpu = KFD_GPU});
    }
    arena_free(&scratch);
    return can_tell;
}

/* It ends when rtest does, since then the write fails. Its clock does not stop with rtest's. */
static _Noreturn void measure(int fd)
{
    const struct nvml nvml = open_nvml();
    for (;; clock_sleep(INTERVAL)) {
        struct gpu_sample sample = {.time = clock_now() + clock_paused()};
        for (unsigned index = 0; index < nvml.devices; index++)
            ask_nvml(&nvml, index, &sample);
        bool has_gpu = gpu_meter_ask_kfd("/", &sample) || nvml.devices > 0;
        if (!has_gpu || write(fd, &sample, sizeof sample) < 0)
            _exit(0);
    }
}

void gpu_meter_start(struct gpu_meter *meter)
{
    int ends[2];
    if (meter->pid != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return;
    *meter = (struct gpu_meter){helper_fork("gpu-meter", ends[1]), ends[0]};
    if (meter->pid == 0)
        measure(ends[1]);
    close(ends[1]);
    fcntl(meter->fd, F_SETFL, O_NONBLOCK);
}

static void close_pipe(struct gpu_meter *meter)
{
    if (meter->pid != 0 && meter->fd >= 0)
        close(meter->fd);
    meter->fd = -1;
}

void gpu_meter_stop(struct gpu_meter *meter)
{
    helper_dismiss(meter->pid);
    close_pipe(meter);
    meter->pid = 0;
}

bool gpu_meter_read(struct gpu_meter *meter, struct gpu_sample *sample)
{
    ssize_t size = meter->pid != 0 && meter->fd >= 0 ? read(meter->fd, sample, sizeof *sample) : -1;
    if (size == 0)
        close_pipe(meter);
    if (size != (ssize_t)sizeof *sample)
        return false;
    sample->time -= clock_paused();
    return true;
}
