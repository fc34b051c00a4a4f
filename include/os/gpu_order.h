/* Asks CUDA's driver how it numbers the GPUs. No tool tells which one it takes for the fastest. */
#ifndef RTEST_OS_GPU_ORDER_H
#define RTEST_OS_GPU_ORDER_H

#include "os/gpu_query.h"

/* The UUIDs of all GPUs, whatever CUDA_VISIBLE_DEVICES says. Empty if there is no answer in time.
 * A helper process asks, since the driver starts threads, and can hang on a broken GPU. */
str_list gpu_order_ask(struct arena *arena, struct gpu_driver *driver);

#endif
