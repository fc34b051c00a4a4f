#include "import/sccache.h"

/* Over all languages, whatever sccache calls them. */
static size_t sum(const cJSON *counts)
{
    size_t total = 0;
    const cJSON *count;
    cJSON_ArrayForEach (count, counts)
        total += json_as_count(count);
    return total;
}

static bool has_inner_stages(const cJSON *counts)
{
    static const char *const stages[] = {"CUDA (Device code)", "PTX", "CUBIN"};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (json_count(counts, stages[i]) > 0)
            return true;
    return false;
}

bool sccache_read(const char *path, struct cache_counts *out, struct error *err)
{
    struct arena arena = {0};
    const cJSON *root = json_read_file(&arena, path, err);
    const cJSON *stats = json_get(root, "stats");
    if (stats) {
        const cJSON *hits = json_get(json_get(stats, "cache_hits"), "counts");
        const cJSON *misses = json_get(json_get(stats, "cache_misses"), "counts");
        /* compile_requests does not count nvcc's inner stages, and would hide their misses. */
        size_t requests = has_inner_stages(hits) || has_inner_stages(misses)
                              ? sum(hits) + sum(misses)
                              : json_count(stats, "compile_requests");
        *out = (struct cache_counts){true, sum(hits), requests};
    } else if (root) {
        error_write(err, "%s:1: not sccache's JSON statistics", path);
    }
    arena_free(&arena);
    return stats != NULL;
}
