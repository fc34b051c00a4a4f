#include "run/own_order.h"

static const char *name_of(const struct program_run *program, size_t index)
{
    return program->catalog.cases.items[index].name;
}

static bool runs_here(const struct program_run *program, size_t index)
{
    return program->records.items[index].state != CASE_UNWANTED &&
           (!program->catalog.cases.items[index].disabled ||
            program->program->request.runs_disabled);
}

index_list own_order_up_to(struct program_run *program, size_t last)
{
    const char *test = program->program->kind == PROGRAM_DISCOVERED
                           ? program_test_of(program->program, name_of(program, last))
                           : NULL;
    bool is_alone =
        test &&
        program_names_of(program->program, &program->catalog.cases.items[last]).is_whole_test;
    index_list cases = {0};
    for (size_t i = is_alone ? last : 0; i < program->records.count && i <= last; i++) {
        const struct case_record *record = &program->records.items[i];
        bool is_fatal = record->state == CASE_DONE &&
                        (record->status == STATUS_CRASHED || record->status == STATUS_TIMEOUT);
        if (runs_here(program, i) && !is_fatal &&
            (!test || str_equal(test, program_test_of(program->program, name_of(program, i)))))
            VEC_PUSH(&program->arena, &cases, i);
    }
    return cases;
}

size_t own_order_position(struct program_run *program, size_t index)
{
    size_t **counts = &program->arrangement.predecessors;
    size_t listed = program->selection->listing.catalog.cases.count;
    if (!*counts) {
        *counts = ARENA_ARRAY(&program->arena, size_t, listed + 1);
        for (size_t i = 0; i < listed; i++)
            (*counts)[i + 1] = (*counts)[i] + runs_here(program, i);
    }
    return (*counts)[MIN(index, listed)];
}

bool own_order_was_kept(struct program_run *program, size_t index)
{
    const struct failed_attempts *attempts = program->records.items[index].failures;
    if (program->program->kind != PROGRAM_DISCOVERED)
        return attempts->last.order == own_order_position(program, index) + 1;
    return attempts->last.order == 1 && own_order_up_to(program, index).count == 1;
}
