#include "judge/out_of_memory.h"

/* In lower case, since they are sought in text that is made so. */
static const char *const messages[] = {
    /* CUDA's and HIP's own text for the error, which Thrust, CUB and rocPRIM pass on. */
    "out of memory",
    "cudaerrormemoryallocation",
    "hiperrormemoryallocation",
    "hiperroroutofmemory",
    "_error_out_of_memory", /* the driver interfaces */
    "hsa_status_error_out_of_resources",
    "bad_alloc", /* Thrust and RMM */
    "rmm::out_of_memory",
    "cl_mem_object_allocation_failure",
    "cl_out_of_resources",
    /* The libraries: cuBLAS, hipSPARSE, cuFFT, rocRAND, rocBLAS, MIOpen and their kin. */
    "_alloc_failed",
    "_status_allocation_failed",
    "_status_memory_error",
    "miopenstatusallocfailed",
    /* The skips of their tests. */
    "skip: vram",
    "allocate more memory than available",
    "won't fit on device",
    "not enough memory",
    "not enough device memory",
    "insufficient memory",
    "insufficient device memory",
};

static bool shows_in(const rule_list *rules, const char *text)
{
    if (str_is_empty(text))
        return false;
    struct arena scratch = {0};
    const char *lower = str_lower(&scratch, text);
    bool shows = false;
    for (size_t i = 0; i < COUNT_OF(messages) && !shows; i++)
        shows = strstr(lower, messages[i]) != NULL;
    arena_free(&scratch);
    VEC_EACH (rule, rules)
        shows = shows || ((*rule)->kind == RULE_OUT_OF_MEMORY &&
                          regex_search_string((*rule)->message, text) == REGEX_MATCH);
    return shows;
}

bool out_of_memory_shows(const rule_list *rules, const struct outcome *outcome)
{
    bool may_show = !outcome->sanitizer_report &&
                    (outcome->status == STATUS_FAILED || outcome->status == STATUS_CRASHED ||
                     (outcome->status == STATUS_SKIPPED && !outcome->planned));
    return may_show && (shows_in(rules, outcome->message) || shows_in(rules, outcome->output));
}
