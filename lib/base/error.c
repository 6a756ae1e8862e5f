#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(Error *error, Span span, const char *format, ...) {
  error->kind = ERROR_FAILED;
  error->span = span;
  error->note[0] = error->help[0] = '\0';
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void error_format_help(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->help, sizeof error->help, format, arguments);
  va_end(arguments);
}

void error_format_note(Error *error, const char *format, ...) {
  size_t used = strlen(error->note);
  if (used > 0 && used + 1 < sizeof error->note) error->note[used++] = '\n';
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->note + used, sizeof error->note - used, format, arguments);
  va_end(arguments);
}
