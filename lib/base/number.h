// Finite numbers as text, with a point as the decimal mark whatever the locale.
#pragma once

typedef struct NumberText {
  char text[32];
} NumberText;

// As by "%.*g", for up to 17 digits.
NumberText number_rounded(double x, int digits);

// With just enough digits to be read back as the same number.
NumberText number_exact(double x);
