/* TODO: what the port still lacks. This file goes once it is empty. */
#include "os/gpu_order.h"

str_list gpu_order_ask(struct arena *arena, double time_limit)
{
    (void)arena, (void)time_limit;
    return (str_list){0};
}
