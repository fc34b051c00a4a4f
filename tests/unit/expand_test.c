#include "unit.h"

#include "testset/expand.h"

/* The expansion, or the error's message. */
static const char *expand(struct arena *arena, const char *text, const char *value)
{
    variable_list variables = {0};
    VEC_PUSH(arena, &variables, (struct variable){.name = "A", .value = value});
    struct expansion expansion;
    struct error err;
    return expand_variables(arena, text, &variables, &expansion, &err)
               ? expansion.text
               : str_copy(arena, err.message);
}

static void braces_pair_up_as_in_python(void **state)
{
    static const char *const lone[] = {"{", "}", "{A", "{A}}", "{{A}", "{A{A}}", "{{{"};
    assert_string_equal(expand(*state, "{A}{A}", "{A}"), "{A}{A}");
    assert_string_equal(expand(*state, "{{A}}{{{A}}}{{{{}}}}", "x"), "{A}{x}{{}}");
    for (size_t i = 0; i < COUNT_OF(lone); i++)
        assert_true(str_starts(expand(*state, lone[i], "x"), "a lone"));
    assert_true(str_starts(expand(*state, "{}", "x"), "unknown variable {}"));
    assert_true(str_starts(expand(*state, "{ A }", "x"), "unknown variable { A }"));
}

static void an_expansion_has_a_limit(void **state)
{
    char *value = arena_alloc(*state, EXPANSION_LIMIT + 1);
    memset(value, 'x', EXPANSION_LIMIT);
    assert_int_equal(strlen(expand(*state, "{A}", value)), EXPANSION_LIMIT);
    assert_non_null(strstr(expand(*state, "{A}y", value), "larger than the limit"));
}

int run_expand_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(braces_pair_up_as_in_python),
        UNIT_TEST(an_expansion_has_a_limit),
    };
    return cmocka_run_group_tests_name("expand", tests, NULL, NULL);
}
