#include <stdarg.h>
#include <stdio.h>

void log_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

void note_bad(int number)
{
    log_text("bad %d\n", number);
}
