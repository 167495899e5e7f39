#include "measure/reports/export/markup.h"

#include "measure/reports/digits.h"
#include "measure/reports/export/visible.h"

#include <glib.h>

/* Claims success, so that a full disk is reported once, by the command, and not by libxml2 as well. */
static int write_bytes(void *out, const char *bytes, int length)
{
    fwrite(bytes, 1, (size_t)length, out);
    return length;
}

xmlTextWriter *markup_begin(FILE *out, const char *root)
{
    xmlTextWriter *writer = xmlNewTextWriter(xmlOutputBufferCreateIO(write_bytes, NULL, out, NULL));
    xmlTextWriterSetIndent(writer, 1);
    xmlTextWriterStartDocument(writer, NULL, "UTF-8", NULL);
    markup_open(writer, root);
    return writer;
}

void markup_end(xmlTextWriter *writer)
{
    xmlTextWriterEndDocument(writer);
    xmlFreeTextWriter(writer);
}

void markup_open(xmlTextWriter *writer, const char *element)
{
    xmlTextWriterStartElement(writer, BAD_CAST element);
}

void markup_close(xmlTextWriter *writer)
{
    xmlTextWriterEndElement(writer);
}

void markup_element(xmlTextWriter *writer, const char *element, const char *text)
{
    g_autofree char *visible = visible_text(text);
    xmlTextWriterWriteElement(writer, BAD_CAST element, BAD_CAST visible);
}

void markup_text(xmlTextWriter *writer, const char *attribute, const char *text)
{
    g_autofree char *visible = visible_text(text);
    xmlTextWriterWriteAttribute(writer, BAD_CAST attribute, BAD_CAST visible);
}

void markup_count(xmlTextWriter *writer, const char *attribute, uint64_t count)
{
    char digits[DIGITS_SIZE];
    *digits_count(digits, count) = '\0';
    xmlTextWriterWriteAttribute(writer, BAD_CAST attribute, BAD_CAST digits);
}

void markup_number(xmlTextWriter *writer, const char *attribute, double number)
{
    char digits[DIGITS_SIZE];
    *digits_seconds(digits, number) = '\0';
    xmlTextWriterWriteAttribute(writer, BAD_CAST attribute, BAD_CAST digits);
}
