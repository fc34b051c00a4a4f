#include "framework/doctest/observer.h"

#include "base/number.h"
#include "framework/doctest/options.h"

static bool is_true(struct xml_observer *xml, const struct xml_tag *tag, const char *name)
{
    return str_equal(xml_observer_attribute(xml, tag, name), "true");
}

static void open_case(struct doctest_observer *self, const struct xml_tag *tag)
{
    struct xml_observer *xml = &self->xml;
    if (is_true(xml, tag, "skipped")) {
        xml_observer_skip_case(xml, tag, self->suite.data, DOCTEST_SKIP);
        return;
    }
    xml_observer_open_case(xml, tag, self->suite.data);
    self->in_remark = false;
    self->time_limit = xml_observer_attribute(xml, tag, "timeout");
    self->excuse = is_true(xml, tag, "should_fail") ? DOCTEST_SHOULD_FAIL
                   : is_true(xml, tag, "may_fail")  ? DOCTEST_MAY_FAIL
                                                    : NULL;
}

/* What a decorator fails has no remark of its own. */
static const char *explain_failure(const struct doctest_observer *self, struct arena *arena,
                                   const char *expected_failures)
{
    const struct outcome *open = &self->xml.open;
    if (self->time_limit && open->seconds > number_leading_seconds(self->time_limit))
        return str_format(arena, "ran past its timeout() of %s s", self->time_limit);
    if (expected_failures)
        return str_format(arena, "did not fail exactly %s times, as expected_failures() demands",
                          expected_failures);
    return str_equal(self->excuse, DOCTEST_SHOULD_FAIL) ? "passed, although it has should_fail()"
                                                        : "";
}

static void read_verdict(struct doctest_observer *self, const struct xml_tag *tag)
{
    struct xml_observer *xml = &self->xml;
    struct outcome *open = &xml->open;
    const char *expected_failures = xml_observer_attribute(xml, tag, "expected_failures");
    const char *excuse = expected_failures ? DOCTEST_EXPECTED_FAILURES : self->excuse;
    /* Before 2.4.7, the report does not say. */
    bool has_passed = xml_observer_attribute(xml, tag, "test_case_success")
                          ? is_true(xml, tag, "test_case_success")
                          : !open->message || excuse;
    const char *duration = xml_observer_attribute(xml, tag, "duration");
    open->seconds = number_leading_seconds(duration);
    open->is_untimed = !duration;
    open->reason = has_passed && open->message ? excuse : NULL;
    open->status = !has_passed    ? STATUS_FAILED
                   : open->reason ? STATUS_KNOWN_FAILURE
                                  : STATUS_PASSED;
    if (!has_passed)
        outcome_add_message(&xml->case_arena, open, NULL, 0,
                            explain_failure(self, &xml->case_arena, expected_failures));
}

static void open_remark(struct doctest_observer *self, const char *name, const struct xml_tag *tag)
{
    struct xml_observer *xml = &self->xml;
    const char *type = str_or(xml_observer_attribute(xml, tag, "type"), "");
    xml_observer_open_remark(xml, tag);
    self->in_remark = true;
    self->remark = is_true(xml, tag, "success") ? REMARK_NONE
                   : str_starts(type, "WARN")   ? REMARK_WARNING
                                                : REMARK_FAILURE;
    buffer_add(&xml->remark, str_equal(name, "Expression") ? type : "");
}

static void on_start(void *context, const char *name, const struct xml_tag *tag)
{
    struct doctest_observer *self = context;
    struct xml_observer *xml = &self->xml;
    buffer_truncate(&xml->text, 0);
    if (str_equal(name, "TestSuite")) {
        buffer_truncate(&self->suite, 0);
        buffer_add(&self->suite, str_or(xml_observer_attribute(xml, tag, "name"), ""));
    } else if (str_equal(name, "TestCase")) {
        open_case(self, tag);
    } else if (str_equal(name, "SubCase")) {
        VEC_PUSH(&xml->case_arena, &xml->sections,
                 str_or(xml_observer_attribute(xml, tag, "name"), ""));
    } else if (str_equal(name, "Expression") || str_equal(name, "Message")) {
        open_remark(self, name, tag);
    } else if (str_equal(name, "Exception") && !self->in_remark) {
        xml_observer_open_remark(xml, tag);
        xml->has_crashed = is_true(xml, tag, "crash");
    } else if (str_equal(name, "OverallResultsAsserts") && xml->base.open_case &&
               !xml->has_crashed) {
        read_verdict(self, tag);
    }
}

static void on_end(void *context, const char *name)
{
    struct doctest_observer *self = context;
    struct xml_observer *xml = &self->xml;
    if (str_equal(name, "TestCase")) {
        xml_observer_close_case(xml);
    } else if (str_equal(name, "SubCase")) {
        xml->sections.count -= xml->sections.count > 0;
    } else if (str_equal(name, "Original")) {
        xml_observer_add_text(xml, &xml->remark, "( ", " ) is NOT correct!");
    } else if (str_equal(name, "Expanded")) {
        xml_observer_add_text(xml, &xml->remark, "\n  values: ", "");
    } else if (str_equal(name, "Info")) {
        xml_observer_add_text(xml, &xml->remark, "\n  logged: ", "");
    } else if (str_equal(name, "Text")) {
        xml_observer_add_text(xml, &xml->remark, "", "");
    } else if (str_equal(name, "Exception")) {
        xml_observer_add_text(xml, &xml->remark, xml->has_crashed ? "" : "\nTHREW exception: ", "");
        if (!self->in_remark)
            xml_observer_close_remark(xml, REMARK_FAILURE);
    } else if (str_equal(name, "Expression") || str_equal(name, "Message")) {
        self->in_remark = false;
        xml_observer_close_remark(xml, self->remark);
    }
}

struct observer *doctest_observe(struct arena *arena)
{
    static const struct report_syntax syntax = {{on_start, xml_observer_read_text, on_end},
                                                "TestCase",
                                                "<OverallResultsAsserts ",
                                                xml_observer_resume};
    struct doctest_observer *self = ARENA_NEW(arena, struct doctest_observer);
    xml_observer_init(&self->xml, arena, &syntax);
    self->xml.has_no_console = true;
    self->suite = buffer_new(arena);
    self->subcase = buffer_new(arena);
    return &self->xml.base;
}

struct conclusion doctest_conclude(struct observer *observer, const char *report)
{
    const struct launch *launch = observer->expected.launch;
    const str_list *argv = launch ? &launch->argv : &(str_list){0};
    struct xml_observer *xml = (struct xml_observer *)observer;
    return xml_observer_conclude(xml, report, doctest_reporter_kind(xml->arena, argv),
                                 doctest_report_file(argv));
}
