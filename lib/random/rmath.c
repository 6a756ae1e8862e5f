// What Rmath gets in place of the C library's functions that print or write to a global. The
// Makefile renames its references to these. It renames `exit` to a symbol that nothing defines, so
// using a part of Rmath that could end the process is an error at link time.
#include <math.h>
#include <stdio.h>

int rmath_printf(int flag, const char *format, ...);
int rmath_fprintf(FILE *file, int flag, const char *format, ...);
double rmath_lgamma(double x);

FILE *const rmath_stderr = NULL;

int rmath_printf(int flag, const char *format, ...) {
  (void)flag, (void)format;
  return 0;
}

int rmath_fprintf(FILE *file, int flag, const char *format, ...) {
  (void)file;
  return rmath_printf(flag, format);
}

// `lgamma` stores the sign in `signgam`, which threads would race for.
double rmath_lgamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}
