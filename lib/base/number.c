#include "base/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From here on, a double no longer holds every whole number.
static const double INEXACT_INTEGERS = 0x1p53;

// The C locale is built in, so this cannot fail.
static locale_t enter_c_locale(void) { return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)); }
static void leave_c_locale(locale_t hosts) { freelocale(uselocale(hosts)); }

static NumberText format(double x, int fewest_digits, int most_digits) {
  NumberText number;
  locale_t hosts = enter_c_locale();
  for (int digits = fewest_digits; digits <= most_digits; digits++) {
    snprintf(number.text, sizeof number.text, "%.*g", digits, x);
    if (digits == most_digits || strtod(number.text, NULL) == x) break;
  }
  leave_c_locale(hosts);
  return number;
}

NumberText number_rounded(double x, int digits) { return format(x, digits, digits); }

NumberText number_exact(double x) {
  NumberText number;
  if (x == trunc(x) && fabs(x) < INEXACT_INTEGERS) {
    snprintf(number.text, sizeof number.text, "%lld", (long long)x);
    return number;
  }
  number = format(x, DBL_DIG, DBL_DECIMAL_DIG);
  // Readers take a longer run of bare digits for an exact integer or an identifier.
  if (!strpbrk(number.text, ".e")) memcpy(strchr(number.text, '\0'), ".0", sizeof ".0");
  return number;
}

NumberText number_format(double x, int digits) {
  if (isnan(x)) return (NumberText){"NaN"};
  return x == trunc(x) && fabs(x) < INEXACT_INTEGERS ? number_exact(x) : number_rounded(x, digits);
}

double number_parse(const char *text, char **end) {
  locale_t hosts = enter_c_locale();
  double x = strtod(text, end);
  leave_c_locale(hosts);
  return x;
}
