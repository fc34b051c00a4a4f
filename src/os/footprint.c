#include "os/watch.h"

struct footprint *footprint_copy(struct arena *arena, const struct footprint *footprint)
{
    struct footprint *copy = ARENA_NEW(arena, struct footprint);
    copy->has_written = footprint->has_written;
    copy->has_changed_input = footprint->has_changed_input;
    copy->doubt = str_copy(arena, footprint->doubt);
    VEC_EACH (input, &footprint->inputs) {
        VEC_PUSH(arena, &copy->inputs, *input);
        VEC_LAST(&copy->inputs)->path = str_copy(arena, input->path);
    }
    return copy;
}
