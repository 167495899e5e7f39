/* Names for formats that cannot hold every character. Thread-safe; the caller frees the result. */
#ifndef MEASURE_REPORTS_EXPORT_VISIBLE_H
#define MEASURE_REPORTS_EXPORT_VISIBLE_H

/* A copy in valid UTF-8 on one line. A control character becomes its picture, such as U+241B for escape; what has no
 * picture, or is not allowed in XML, becomes U+FFFD. */
char *visible_text(const char *text);

#endif
