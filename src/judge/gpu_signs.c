#include "judge/gpu_signs.h"

/* In any letter case. None has a character that a regex would take for an operator. */
static const char *memory_messages[] = {
    /* CUDA's and HIP's own text for the error, which Thrust, CUB and rocPRIM pass on. */
    "out of memory",
    "cudaerrormemoryallocation",
    "hiperrormemoryallocation",
    "hiperroroutofmemory",
    "_error_out_of_memory", /* the driver interfaces */
    "hsa_status_error_out_of_resources",
    "rmm::out_of_memory",
    "failed pal memory allocation", /* AMD's runtime on Windows */
    "cl_mem_object_allocation_failure",
    "cl_out_of_resources",
    /* The libraries: cuBLAS, hipSPARSE, cuFFT, rocRAND, rocBLAS, MIOpen and their kin. */
    "_alloc_failed",
    "_status_allocation_failed",
    "_status_memory_error",
    "miopenstatusallocfailed",
    "memory not available to allocate", /* RPP, MIGraphX and older MIOpen */
    "memory space failed to allocate",  /* Kokkos */
    /* What their tests say when they skip or fail. */
    "raw data too large for device", /* rocFFT and hipFFT, like the next two */
    "work buffer allocation failed",
    "failed to allocate work buffer",
    "unable to allocate memory of gpu memory", /* RCCL */
    "skip: vram",
    "allocate more memory than available",
    "won't fit on device",
    "not enough memory",
    "not enough device memory",
    "insufficient memory",
    "insufficient device memory",
};

static const char *const fault_messages[] = {
    "illegal memory access",
    "illegal instruction",
    "misaligned address",
    "unspecified launch failure",
    "invalid program counter",
    "hardware stack error",
    "device-side assert",
    "cudaErrorIllegal",
    "cudaErrorMisalignedAddress",
    "cudaErrorLaunchFailure",
    "cudaErrorAssert",
    "CUDA_ERROR_ILLEGAL",
    "CUDA_ERROR_MISALIGNED_ADDRESS",
    "CUDA_ERROR_LAUNCH_FAILED",
    "hipErrorIllegalAddress",
    "hipErrorLaunchFailure",
    "hipErrorAssert",
};

/* The words of AMD's runtime. HIP's own are above, since HIP also runs on NVIDIA's GPUs. */
static const char *const amd_fault_messages[] = {
    "Memory access fault by GPU",
    "HW Exception by GPU",
    "HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION",
    "HSA_STATUS_ERROR_MEMORY_FAULT",
    "HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION",
    "HSA_STATUS_ERROR_EXCEPTION",
    /* On Windows, where it prints them under AMD_LOG_LEVEL=1. The number is that of a page fault.
     */
    "PAL failed to submit CMD! result:-87",
    "PAL wait for a fence failed",
};

static const char *const hang_messages[] = {
    "GPU Hang",                            /* AMD's runtime, after "HW Exception by GPU" */
    "PAL failed to submit CMD! result:-7", /* the same on Windows, once that has reset the GPU */
    "hipErrorLaunchTimeOut",
    "cudaErrorLaunchTimeout",
    "CUDA_ERROR_LAUNCH_TIMEOUT",
    "the launch timed out and was terminated",
    "GPU is lost", /* NVML */
    "GPU requires reset",
};

struct memory_signs memory_signs_create(struct arena *arena, const rule_list *rules)
{
    const str_list known = {memory_messages, COUNT_OF(memory_messages), 0};
    struct memory_signs signs = {0};
    struct error unused;
    VEC_PUSH(arena, &signs.regexes,
             regex_compile(arena, str_join(arena, &known, "|"), REGEX_CASELESS_BYTES, &unused));
    VEC_EACH (rule, rules)
        if ((*rule)->kind == RULE_OUT_OF_MEMORY)
            VEC_PUSH(arena, &signs.regexes, (*rule)->message);
    return signs;
}

bool memory_signs_are_in(const struct memory_signs *signs, const char *text, size_t length)
{
    VEC_EACH (regex, &signs->regexes)
        if (length > 0 && regex_search(*regex, text, length, NULL) == REGEX_MATCH)
            return true;
    return false;
}

static bool has_sign(const struct memory_signs *signs, const char *text)
{
    return text && memory_signs_are_in(signs, text, strlen(text));
}

bool memory_signs_explain(const struct memory_signs *signs, const struct outcome *outcome,
                          bool has_printed_sign)
{
    enum status status = outcome->status;
    bool may_be_early = status == STATUS_PASSED || status == STATUS_FAILED ||
                        status == STATUS_CRASHED || (status == STATUS_SKIPPED && !outcome->planned);
    return may_be_early && !outcome->sanitizer_report &&
           (has_printed_sign || has_sign(signs, outcome->message) ||
            has_sign(signs, outcome->output)) &&
           !(status_is_failure(status) && gpu_fault_shows(outcome));
}

static bool says_any(const struct outcome *outcome, const char *const *messages, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(str_or(outcome->message, ""), messages[i]) ||
            strstr(str_or(outcome->output, ""), messages[i]))
            return true;
    return false;
}

bool gpu_fault_shows(const struct outcome *outcome)
{
    return says_any(outcome, fault_messages, COUNT_OF(fault_messages)) ||
           gpu_fault_is_amds(outcome);
}

bool gpu_hang_shows(const struct outcome *outcome)
{
    return says_any(outcome, hang_messages, COUNT_OF(hang_messages));
}

bool gpu_fault_is_amds(const struct outcome *outcome)
{
    return says_any(outcome, amd_fault_messages, COUNT_OF(amd_fault_messages));
}
