/* Guards for the arguments of library functions whose extent only the data tells. */
#ifndef OFL_LIBRARY_H
#define OFL_LIBRARY_H

#include <stdarg.h>
#include <stddef.h>

/* As offload_v2_touch, for flags with OFFLOAD_STRING, OFFLOAD_ONWARD or OFFLOAD_VECTOR. */
void ofl_touch_argument(const void *address, size_t size, unsigned flags, const char *site);

/* Makes the host ready for all that vprintf would touch. */
void ofl_touch_formatted(const char *format, va_list arguments, const char *site);

/* The same for getenv, and for the functions that set the time zone from it. */
void ofl_touch_environment(const char *site);

#endif
