#include "import/sccache.h"

static size_t sum(const cJSON *stats, const char *outcome, const char *const *kinds, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += json_count(json_get(json_get(stats, outcome), "counts"), kinds[i]);
    return total;
}

bool sccache_read(const char *path, struct cache_counts *out, struct error *err)
{
    static const char *const outer[] = {"C/C++", "CUDA"};
    static const char *const inner[] = {"CUDA (Device code)", "PTX", "CUBIN"};
    struct arena arena = {0};
    const cJSON *root = json_read_file(&arena, path, err);
    const cJSON *stats = json_get(root, "stats");
    if (stats) {
        size_t inner_hits = sum(stats, "cache_hits", inner, COUNT_OF(inner));
        size_t inner_misses = sum(stats, "cache_misses", inner, COUNT_OF(inner));
        size_t hits = sum(stats, "cache_hits", outer, COUNT_OF(outer)) + inner_hits;
        /* compile_requests does not count nvcc's inner stages, and would hide their misses. */
        size_t requests =
            inner_hits + inner_misses > 0
                ? hits + inner_misses + sum(stats, "cache_misses", outer, COUNT_OF(outer))
                : json_count(stats, "compile_requests");
        *out = (struct cache_counts){true, hits, requests};
    } else if (root) {
        error_write(err, "%s:1: not sccache's JSON statistics", path);
    }
    arena_free(&arena);
    return stats != NULL;
}
