#include "select/listing.h"
#include "format/glob.h"

void listing_add_known_cases(struct listing *listing, const struct program *program, bool as_one)
{
    struct catalog *catalog = &listing->catalog;
    VEC_EACH (entry, &program->discovered)
        if (glob_is_literal(entry->case_name) &&
            catalog_find(catalog, entry->case_name) == CATALOG_NONE)
            catalog_add(catalog, (struct test_case){.name = entry->case_name});
    if (as_one && catalog->cases.count == 0) {
        catalog_add(catalog, (struct test_case){
                                 .name = str_or(program_test_of(program, NULL), program->name)});
        listing->is_stand_in = true;
    }
}
