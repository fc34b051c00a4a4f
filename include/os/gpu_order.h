/* Asks CUDA's driver how it numbers the GPUs. No tool tells which one it takes for the fastest. */
#ifndef RTEST_OS_GPU_ORDER_H
#define RTEST_OS_GPU_ORDER_H

#include "base/str.h"

/* The UUIDs of all GPUs, whatever CUDA_VISIBLE_DEVICES says. Empty if there is no answer in time.
 */
str_list gpu_order_ask(struct arena *arena, double time_limit);

#endif
