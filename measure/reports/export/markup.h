/* Writing XML through libxml2. Text is made visible first. A writer belongs to one thread; errors of the output show
 * on its stream. */
#ifndef MEASURE_REPORTS_EXPORT_MARKUP_H
#define MEASURE_REPORTS_EXPORT_MARKUP_H

#include <libxml/xmlwriter.h>
#include <stdint.h>
#include <stdio.h>

/* Opens the root element. */
xmlTextWriter *markup_begin(FILE *out, const char *root);

/* Closes what is open and frees the writer; the stream stays open. */
void markup_end(xmlTextWriter *writer);

void markup_open(xmlTextWriter *writer, const char *element);
void markup_close(xmlTextWriter *writer);

/* A whole element that holds only text. */
void markup_element(xmlTextWriter *writer, const char *element, const char *text);

/* Attributes of the element that was opened last. */
void markup_text(xmlTextWriter *writer, const char *attribute, const char *text);
void markup_count(xmlTextWriter *writer, const char *attribute, uint64_t count);
void markup_number(xmlTextWriter *writer, const char *attribute, double number);

#endif
