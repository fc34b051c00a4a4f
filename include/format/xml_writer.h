/* Writes indented XML. Whatever bytes the values hold, the document is well-formed. */
#ifndef RTEST_FORMAT_XML_WRITER_H
#define RTEST_FORMAT_XML_WRITER_H

#include "os/writer.h"

struct xml_writer;

struct xml_writer *xml_writer_open(struct writer *out);
/* Ends the open elements. `out` stays open. */
void xml_writer_close(struct xml_writer *xml);

void xml_start(struct xml_writer *xml, const char *name);
void xml_end(struct xml_writer *xml);
/* These three write nothing for NULL. */
void xml_write_attribute(struct xml_writer *xml, const char *name, const char *value);
void xml_write_text(struct xml_writer *xml, const char *text);
void xml_write_element(struct xml_writer *xml, const char *name, const char *text);
void xml_write_number(struct xml_writer *xml, const char *name, double value, int decimals);

#endif
