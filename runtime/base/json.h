/* Text in JSON. */
#ifndef OFL_JSON_H
#define OFL_JSON_H

#include <stdio.h>

/* Writes the text in quotes.  A byte that is not valid UTF-8 becomes U+FFFD. */
void ofl_write_json_string(FILE *out, const char *text);

#endif
