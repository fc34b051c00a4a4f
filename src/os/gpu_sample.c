#include "os/gpu_sample.h"

void gpu_sample_add(struct gpu_sample *sample, struct gpu_client client)
{
    if (sample->count < GPU_SAMPLE_CAPACITY)
        sample->clients[sample->count++] = client;
}

bool gpu_sample_use(const struct gpu_sample *sample, const struct process *const *owners,
                    const struct process *process, struct gpu_use *out)
{
    uint64_t shared_gpus = 0; /* one bit each */
    for (size_t i = 0; i < sample->count; i++)
        shared_gpus |= (uint64_t)!owners[i] << sample->clients[i].gpu % 64;
    *out = (struct gpu_use){.time = sample->time, .busy = -1};
    bool is_seen = false;
    for (size_t i = 0; i < sample->count; i++) {
        const struct gpu_client *client = &sample->clients[i];
        if (owners[i] != process)
            continue;
        is_seen = true;
        out->memory += client->memory;
        if (!(shared_gpus >> client->gpu % 64 & 1))
            out->busy = MAX(out->busy, client->busy);
    }
    return is_seen;
}
