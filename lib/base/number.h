// Numbers as text, with a point as the decimal mark whatever the locale.
#pragma once

typedef struct NumberText {
  char text[32];
} NumberText;

// As by "%.*g", for up to 17 digits.
NumberText number_rounded(double x, int digits);

// With just enough digits to be read back as the same number.
NumberText number_exact(double x);

// For people: at most `digits` significant digits, but all of a whole number; or inf, -inf or NaN.
NumberText number_format(double x, int digits);

enum { NUMBER_USUAL_DIGITS = 7 };
static inline NumberText number_text(double x) { return number_format(x, NUMBER_USUAL_DIGITS); }

// `strtod` in the C locale.
double number_parse(const char *text, char **end);
