#include "framework/catch2/observer.h"

#include <stdlib.h>

#include "base/number.h"
#include "model/case_tags.h"

const char *catch2_expected_failure(const char *tags)
{
    if (case_tags_match(tags, "!shouldfail"))
        return "Catch2's [!shouldfail]";
    return case_tags_match(tags, "!mayfail") ? "Catch2's [!mayfail]" : NULL;
}

static bool is_true(struct xml_observer *xml, const struct xml_tag *tag, const char *name)
{
    return str_equal(xml_observer_attribute(xml, tag, name), "true");
}

/* The elements that are a remark by themselves, unless an expression holds them. */
static enum remark_kind kind_of(const char *name)
{
    if (str_equal(name, "Failure") || str_equal(name, "Exception") ||
        str_equal(name, "FatalErrorCondition"))
        return REMARK_FAILURE;
    return str_equal(name, "Skip")      ? REMARK_SKIP
           : str_equal(name, "Warning") ? REMARK_WARNING
                                        : REMARK_NONE;
}

/* A case that skips only some of its sections has tested something. */
static void read_verdict(struct catch2_observer *self, const struct xml_tag *tag)
{
    struct xml_observer *xml = &self->xml;
    struct outcome *open = &xml->open;
    const char *reason = catch2_expected_failure(open->tags);
    const char *duration = xml_observer_attribute(xml, tag, "durationInSeconds");
    open->seconds = number_leading_seconds(duration);
    open->is_untimed = !duration;
    open->status = STATUS_PASSED;
    if (!is_true(xml, tag, "success")) {
        open->status = STATUS_FAILED;
        if (!open->message && case_tags_match(open->tags, "!shouldfail"))
            open->message = "passed, although it has [!shouldfail]";
    } else if (reason && open->message) {
        open->status = STATUS_KNOWN_FAILURE;
        open->reason = reason;
    } else if (number_leading(str_or(xml_observer_attribute(xml, tag, "skips"), "")) > 0) {
        open->counts_as_skip = true;
        open->status = self->has_unskipped_section ? STATUS_PASSED : STATUS_SKIPPED;
    }
}

static void on_start(void *context, const char *name, const struct xml_tag *tag)
{
    struct catch2_observer *self = context;
    struct xml_observer *xml = &self->xml;
    buffer_truncate(&xml->text, 0);
    if (str_equal(name, "Catch")) {
        xml->has_no_console = true;
    } else if (str_equal(name, "Catch2TestRun")) {
        xml->base.seed =
            (uint32_t)strtoul(str_or(xml_observer_attribute(xml, tag, "rng-seed"), ""), NULL, 10);
    } else if (str_equal(name, "TestCase")) {
        xml_observer_open_case(xml, tag, "");
        self->in_expression = self->has_unskipped_section = false;
        buffer_truncate(&self->infos, 0);
    } else if (str_equal(name, "OverallResult") && !xml->has_crashed) {
        read_verdict(self, tag);
    } else if (str_equal(name, "Section")) {
        VEC_PUSH(&xml->case_arena, &xml->sections,
                 str_or(xml_observer_attribute(xml, tag, "name"), ""));
    } else if (str_equal(name, "OverallResults")) {
        self->has_unskipped_section |= !is_true(xml, tag, "skipped");
    } else if (str_equal(name, "Expression")) {
        xml_observer_open_remark(xml, tag);
        buffer_add(&xml->remark, str_or(xml_observer_attribute(xml, tag, "type"), ""));
        self->in_expression = true;
        self->expression = is_true(xml, tag, "success") ? REMARK_NONE : REMARK_FAILURE;
    } else if (kind_of(name) != REMARK_NONE && !self->in_expression) {
        xml_observer_open_remark(xml, tag);
    }
}

static void close_remark(struct catch2_observer *self, enum remark_kind kind)
{
    self->in_expression = false;
    if (kind != REMARK_WARNING) {
        buffer_add(&self->xml.remark, self->infos.data);
        buffer_truncate(&self->infos, 0);
    }
    xml_observer_close_remark(&self->xml, kind);
}

static void on_end(void *context, const char *name)
{
    struct catch2_observer *self = context;
    struct xml_observer *xml = &self->xml;
    enum remark_kind kind = kind_of(name);
    if (str_equal(name, "TestCase")) {
        xml_observer_close_case(xml);
    } else if (str_equal(name, "Section")) {
        xml->sections.count -= xml->sections.count > 0;
    } else if (str_equal(name, "StdOut") || str_equal(name, "StdErr")) {
        xml_observer_add_output(xml);
    } else if (str_equal(name, "Info")) {
        xml_observer_add_text(xml, &self->infos, "\nwith message:\n  ", "");
    } else if (str_equal(name, "Original") && !strstr(xml->text.data, "{Unknown expression")) {
        xml_observer_add_text(xml, &xml->remark, "( ", " )");
    } else if (str_equal(name, "Expanded") && !strstr(xml->text.data, "{Unknown expression")) {
        xml_observer_add_text(xml, &xml->remark, "\nwith expansion:\n  ", "");
    } else if (str_equal(name, "Expression")) {
        close_remark(self, self->expression);
    } else if (kind != REMARK_NONE) {
        xml->has_crashed |= str_equal(name, "FatalErrorCondition");
        xml_observer_add_text(
            xml, &xml->remark,
            str_equal(name, "Exception") ? "\ndue to unexpected exception with message:\n  " : "\n",
            "");
        if (!self->in_expression)
            close_remark(self, kind);
    }
}

struct observer *catch2_observe(struct arena *arena)
{
    static const struct report_syntax syntax = {{on_start, xml_observer_read_text, on_end},
                                                "TestCase",
                                                "<OverallResult ",
                                                xml_observer_resume};
    struct catch2_observer *self = ARENA_NEW(arena, struct catch2_observer);
    xml_observer_init(&self->xml, arena, &syntax);
    self->infos = buffer_new(arena);
    self->heading = buffer_new(arena);
    self->place = buffer_new(arena);
    self->section = buffer_new(arena);
    return &self->xml.base;
}
