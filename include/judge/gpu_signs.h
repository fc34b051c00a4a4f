/* The messages by which a test shows that GPU memory ran out, that a kernel faulted, or that a GPU
 * hung. */
#ifndef RTEST_JUDGE_GPU_SIGNS_H
#define RTEST_JUDGE_GPU_SIGNS_H

#include "framework/outcome.h"
#include "testset/rules.h"

/* The regexes for a lack of memory. Zeroed, it finds none. */
struct memory_signs {
    VEC(const struct regex *) regexes;
};

/* Those that rtest knows, and the <out-of-memory> entries among the rules. */
struct memory_signs memory_signs_create(struct arena *arena, const rule_list *rules);

bool memory_signs_are_in(const struct memory_signs *signs, const char *text, size_t length);

/* Whether the outcome may be no more than a lack of memory. `has_printed_sign` says that the
 * process's output showed one during that case. A timeout, a sanitizer's report and a GPU fault are
 * never put down to memory: after a fault, Thrust says "std::bad_alloc" for every allocation. */
bool memory_signs_explain(const struct memory_signs *signs, const struct outcome *outcome,
                          bool has_printed_sign);

/* Whether its message or its output names a fault, such as an illegal memory access. */
bool gpu_fault_shows(const struct outcome *outcome);
/* Whether it names one in the words of AMD's runtime. */
bool gpu_fault_is_amds(const struct outcome *outcome);

/* Whether it has the driver's word that the GPU hung. The GPU may have been reset since. */
bool gpu_hang_shows(const struct outcome *outcome);

#endif
